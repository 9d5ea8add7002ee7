"""The project's own tests: a baseline with no patch, and a verdict on what a patch changes."""

from crs.build.suite.baseline import Baseline
from crs.build.suite.suite import Suite, UnusableSuite
from crs.build.suite.verdict import SuiteVerdict

__all__ = ["Baseline", "Suite", "SuiteVerdict", "UnusableSuite"]

"""The project's own tests: a baseline with no patch, and a verdict on what a patch changes."""

from crs.build.project_tests.baseline import Baseline
from crs.build.project_tests.suite import Suite, UnusableSuite
from crs.build.project_tests.verdict import SuiteVerdict

__all__ = ["Baseline", "Suite", "SuiteVerdict", "UnusableSuite"]

"""Tests that fail only sometimes."""

import structlog

from crs.build.lab import Lab
from crs.model import Target
from crs.process import Completed

log = structlog.get_logger()


def run_tests(lab: Lab, target: Target) -> Completed:
    """A failure stands unless the next two runs pass. Raises `BuildFailed`.

    Tests that were ended for their time or memory are not run again, at such a price.
    """
    first = lab.run_tests(target)
    if first.ok or first.ending != "exited":
        return first
    for _ in range(2):
        if not (again := lab.run_tests(target)).ok:
            return first
    log.warning(f"the tests are flaky: they {first.how} and then passed twice:\n{first.tail(5)}")
    return again

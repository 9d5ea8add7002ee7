"""What the suite does with no patch, and the limits and jobs that follow from it."""

import math
import uuid

from pydantic import Field

from crs.build.project_tests.cpu_load import WAITING
from crs.build.project_tests.results import listed, whole_tests
from crs.build.project_tests.run import SuiteRun, TimeLimits
from crs.domain import Record

FIRST_LIMITS = TimeLimits(wall=4 * 3600, total=2 * 3600, silence=30 * 60)
"""For a suite that has not been measured."""

NO_TESTS = "the project has no tests to run"

_SLOWDOWN = 3
_SLACK_SECONDS = 60
_LEAST_SILENCE = 300
_MOST_SHARING = 5
_MOST_JOBS = 8


class Baseline(Record):
    """The run that patches are compared with.

    It is `flaky` if an earlier run failed outright. With `maven_goes_on`, Maven is told to go on
    to the next module after a failure.
    """

    run: SuiteRun
    flaky: bool = False
    maven_goes_on: bool = False
    empty: bool = False
    """Whether the script ran no test at all."""
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def usable(self) -> bool:
        return not self._problem

    @property
    def _problem(self) -> str:
        run, results = self.run, self.run.results
        if not run.ended:
            return f"the tests {run.how} with no patch"
        if run.code and not results.failed:
            return f"the tests fail with no patch, and name no test that failed: they {run.how}"
        if results.names() and not whole_tests(results.passed):
            failed = listed(whole_tests(results.failed))
            return (
                f"the tests fail with no patch, and none passes: {failed}"
                if failed
                else "every test is skipped with no patch"
            )
        return ""

    @property
    def summary(self) -> str:
        run = self.run
        if self._problem:
            return f"{self._problem}\n{run.tail}".strip()
        if self.empty:
            return NO_TESTS
        passed, failed, skipped = (
            whole_tests(counts)
            for counts in (run.results.passed, run.results.failed, run.results.skipped)
        )
        parts = [f"{passed.total() or ''} passed in {run.seconds:.1f} s".strip()]
        if self.waits:
            parts[0] += ", mostly spent waiting"
        if skipped:
            parts.append(f"{skipped.total()} skipped")
        if failed:
            parts.append(f"{failed.total()} failed with no patch: {listed(failed)}")
        if self.flaky:
            parts.append("they are flaky, and failed at first")
        return "; ".join(parts)

    @property
    def waits(self) -> bool:
        return self.run.cpu_share < WAITING

    @property
    def jobs(self) -> int:
        """How many times over the suite fits into one core."""
        return math.floor(1 / max(self.run.cpu_share, 1 / _MOST_JOBS))

    @property
    def limits(self) -> TimeLimits:
        total = self.run.seconds * _SLOWDOWN + _SLACK_SECONDS
        silence = max(self.run.silence * _SLOWDOWN, _LEAST_SILENCE)
        return TimeLimits(wall=total * _MOST_SHARING, total=total, silence=silence)

"""What a patch changes in the suite's results, and whether that is more than flakiness."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from crs.build.project_tests.results import WITHIN, SuiteResults, listed, whole_tests
from crs.build.project_tests.run import SuiteRun
from crs.domain import Record
from crs.errors import with_detail

EXIT_CODE = ""
"""Stands for the suite as a whole, among the names of tests."""

_MOST_RUNS = 3
_UNNAMED = "lets the challenge's test script end without error, though that names no test"
# A temporary path or name, and a number, be it decimal, hexadecimal or a UUID.
_VARYING = re.compile(
    r"\S*/te?mp/\S*|\btmp[._-]?\w{6,}|\b0x[0-9a-f]+|\b[0-9a-f]{8}[0-9a-f-]*\b|\d+", re.IGNORECASE
)


class SuiteVerdict(Record):
    """Whether a patch passes. `reason` says why not, and `statement` what was seen if so."""

    ok: bool
    reason: str = ""
    statement: str = ""
    ran: bool = True


def regressions(before: SuiteRun, after: SuiteRun, flaky: Collection[str] = ()) -> dict[str, str]:
    """The tests that did worse, each with what it did."""
    old, new = before.results, after.results
    old_names, new_names = old.names(), new.names()
    # A name may hold a port, a time or a temporary path: a like one then stands for one gone.
    more_failures = _unknown(new.failed, old_names) - _unknown(old.failed, new_names)
    fewer_passes = _unknown(old.passed, new_names) - _unknown(new.passed, old_names)
    # Any new pass may stand for one whose name is gone from a second run with no patch too.
    lost = _unknown(old.passed, new_names, _test_of) - _unknown(new.passed, old_names, _test_of)
    worse = {
        name: "failed"
        for name in new.failed - old.failed
        if name in old_names or _masked(name) in more_failures
    }
    for name in old.passed - new.passed:
        gone = _masked(name) in fewer_passes and (name not in flaky or _test_of(name) in lost)
        if (name in new_names or gone) and not _hidden(name, new):
            worse.setdefault(name, "skipped" if name in new.skipped else "did not run")
    # Some scripts exit with the number of failures, so a test that is fixed lowers the code.
    fixed = before.code and any(name in new.passed for name in old.failed - new.failed)
    if (after.killed or after.code > before.code) if fixed else after.code not in (0, before.code):
        worse[EXIT_CODE] = after.how
    return worse


def _test_of(name: str) -> str:
    """The test that a subtest is part of. Empty for a whole test."""
    return name.rpartition(WITHIN)[0]


def _masked(name: str) -> str:
    """Without what may vary from run to run."""
    return _VARYING.sub("#", name)


def _unknown(
    counts: Counter[str], known: set[str], group: Callable[[str], str] = _masked
) -> Counter[str]:
    """How many names that are not `known` each group has."""
    return Counter(group(name) for name in counts if name not in known)


def _hidden(name: str, results: SuiteResults) -> bool:
    """Whether it is a subtest that may have gone unshown, because its test passed."""
    test = _test_of(name)
    shown = name in results.failed or name in results.skipped
    return not shown and test in results.passed and test not in results.failed


class PatchRuns:
    """The runs with one patch. A steady test must pass two of three, and a flaky one, one."""

    def __init__(self, baseline: SuiteRun, flaky: Collection[str] = ()) -> None:
        self._baseline = baseline
        self._known = {EXIT_CODE, *baseline.results.names()}
        self.flaky = set(flaky)
        self._runs: list[SuiteRun] = []

    def add(self, run: SuiteRun) -> None:
        self._runs.append(run)

    def _worse(self) -> list[dict[str, str]]:
        return [regressions(self._baseline, run, self.flaky) for run in self._runs]

    def _key(self, name: str) -> str:
        """New names may differ in each run, so those within one test are counted as one."""
        return name if name in self._known else f"{_masked(_test_of(name))}{WITHIN}"

    def _short_of_passes(self, runs: int) -> list[str]:
        """The keys that fall short in so many runs, even if they pass any that are to come."""
        each = self._worse()
        flaky = set(map(self._key, self.flaky))
        failures = Counter(key for worse in each for key in set(map(self._key, _blamed(worse))))
        short = [key for key, times in failures.items() if runs - times < 2 - (key in flaky)]
        # A steady failure with no name could hide behind the flaky tests of each run.
        if not short and runs == sum(EXIT_CODE in worse for worse in each):
            return [EXIT_CODE]
        return sorted(short)

    @property
    def broken(self) -> list[str]:
        """The tests that can no longer pass often enough."""
        return self._short_of_passes(_MOST_RUNS)

    @property
    def cleared(self) -> bool:
        return not self._short_of_passes(len(self._runs))

    def refusal(self) -> SuiteVerdict:
        broken = set(self.broken)
        runs = reversed(list(zip(self._runs, self._worse(), strict=True)))
        run, worse = next((r, w) for r, w in runs if broken.intersection(map(self._key, w)))
        names: dict[str, list[str]] = {"failed": [], "skipped": [], "did not run": []}
        for name, how in worse.items():
            if self._key(name) in broken and name != EXIT_CODE:
                names[how].append(name)
        parts = [f"{how}: {listed(each)}" for how, each in names.items() if each]
        what = f"do worse than with no patch ({'; '.join(parts)})" if parts else run.how
        return SuiteVerdict(ok=False, reason=with_detail(f"the tests {what}", run.tail))

    def acceptance(self) -> SuiteVerdict:
        flaked = list(dict.fromkeys(name for worse in self._worse() for name in _blamed(worse)))
        return SuiteVerdict(ok=True, statement=_statement(self._baseline, self._runs, flaked))


def _blamed(worse: Collection[str]) -> list[str]:
    """Where tests are named, a different one may flake in each run, and each fails the suite."""
    return [name for name in worse if name != EXIT_CODE or len(worse) == 1]


def _statement(baseline: SuiteRun, runs: Sequence[SuiteRun], flaked: Sequence[str]) -> str:
    if any(not run.code and not run.results.failed for run in runs):
        named = baseline.results.names()
        parts = ["passes the challenge's tests" if named else _UNNAMED]
    elif passed := whole_tests(baseline.results.passed).total():
        parts = [f"passes the {passed} of the challenge's tests that pass without it"]
        known = whole_tests(baseline.results.failed).total()
        if failing := min(known, *(whole_tests(run.results.failed).total() for run in runs)):
            do = "fails as it does" if failing == 1 else "fail as they do"
            parts.append(f"{failing} {do} without it")
        if all(run.code for run in runs):
            parts.append("any that the suite leaves out after a failure did not run")
    else:
        parts = ["the challenge's tests end as they do without it"]
    if flaked:
        names = listed(name or "the suite" for name in flaked if WITHIN not in name)
        parts.append(f"{names or listed(flaked)} passed in only some of {len(runs)} runs")
    return "; ".join(parts)

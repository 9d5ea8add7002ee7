"""What a patch changes in the suite's results, and whether that is more than flakiness."""

from collections import Counter
from collections.abc import Collection, Sequence

from crs.build.suite.results import WITHIN, Results, listed, whole_tests
from crs.build.suite.run import Run
from crs.model import Record

EXIT_CODE = ""
"""Stands for the suite as a whole, among the names of tests."""

_MOST_RUNS = 3


class Verdict(Record):
    """`reason` says why a patch is refused, and `statement` what one that is not was seen to do."""

    ok: bool
    reason: str = ""
    statement: str = ""


def regressions(before: Run, after: Run) -> dict[str, str]:
    """The tests that did worse, each with what it did."""
    old, new = before.results, after.results
    old_names, new_names = old.names(), new.names()
    # A name may hold a port, a time or a temporary path: new names then stand for those gone.
    more_failures = _by_test(new.failed, old_names) - _by_test(old.failed, new_names)
    fewer_passes = _by_test(old.passed, new_names) - _by_test(new.passed, old_names)
    worse = {
        name: "failed"
        for name in new.failed - old.failed
        if name in old_names or _test_of(name) in more_failures
    }
    for name in old.passed - new.passed:
        if (name in new_names or _test_of(name) in fewer_passes) and not _hidden(name, new):
            worse.setdefault(name, "skipped" if name in new.skipped else "did not run")
    # Some scripts exit with the number of failures, so a test that is mended changes the code.
    mended = before.code and any(name in new.passed for name in old.failed - new.failed)
    if after.killed if mended else after.code not in (0, before.code):
        worse[EXIT_CODE] = after.how
    return worse


def _test_of(name: str) -> str:
    """The test that a subtest is part of. Empty for a whole test."""
    return name.rpartition(WITHIN)[0]


def _by_test(counts: Counter[str], known: set[str]) -> Counter[str]:
    """How many names that are not `known` each test has."""
    return Counter(_test_of(name) for name in counts if name not in known)


def _hidden(name: str, results: Results) -> bool:
    """Whether it is a subtest that may have gone unshown, because its test passed."""
    test = _test_of(name)
    shown = name in results.failed or name in results.skipped
    return not shown and test in results.passed and test not in results.failed


class Trials:
    """The runs with one patch. A steady test must pass two of three, and a flaky one, one."""

    def __init__(self, baseline: Run, flaky: Collection[str] = ()) -> None:
        self._baseline = baseline
        self.flaky = set(flaky)
        self._runs: list[tuple[Run, dict[str, str]]] = []
        self._failures: Counter[str] = Counter()

    def add(self, run: Run) -> None:
        worse = regressions(self._baseline, run)
        self._runs.append((run, worse))
        # Where tests are named, a different one may flake in each run, and each fails the suite.
        self._failures.update(name for name in worse if name != EXIT_CODE or len(worse) == 1)

    def _passes_needed(self, name: str) -> int:
        return 1 if name in self.flaky else 2

    @property
    def broken(self) -> list[str]:
        """The tests that can no longer pass often enough."""
        return [
            name
            for name, failures in self._failures.items()
            if _MOST_RUNS - failures < self._passes_needed(name)
        ]

    @property
    def cleared(self) -> bool:
        return all(
            len(self._runs) - failures >= self._passes_needed(name)
            for name, failures in self._failures.items()
        )

    def refusal(self) -> Verdict:
        broken = set(self.broken)
        run, worse = next((r, w) for r, w in reversed(self._runs) if broken.intersection(w))
        names: dict[str, list[str]] = {"failed": [], "skipped": [], "did not run": []}
        for name, how in worse.items():
            if name in broken and name != EXIT_CODE:
                names[how].append(name)
        parts = [f"{how}: {listed(each)}" for how, each in names.items() if each]
        what = f"do worse than with no patch ({'; '.join(parts)})" if parts else run.how
        return Verdict(ok=False, reason=f"the tests {what}:\n{run.tail}".strip())

    def acceptance(self) -> Verdict:
        runs = [run for run, _ in self._runs]
        return Verdict(ok=True, statement=_statement(self._baseline, runs, list(self._failures)))


def _statement(baseline: Run, runs: Sequence[Run], flaked: Sequence[str]) -> str:
    if any(not run.code and not run.results.failed for run in runs):
        parts = ["passes the challenge's tests"]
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

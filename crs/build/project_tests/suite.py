"""Decides which runs of the suite are made, and makes each only once."""

import contextlib
import re
from weakref import WeakKeyDictionary

import structlog

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests.baseline import FIRST_LIMITS, NO_TESTS, Baseline
from crs.build.project_tests.cache import ResultCache
from crs.build.project_tests.results import listed
from crs.build.project_tests.run import Idle, SuiteRun, TimeLimits, run_suite
from crs.build.project_tests.verdict import EXIT_CODE, PatchRuns, SuiteVerdict, regressions
from crs.build.workspace.workspace import Workspace
from crs.domain import HEAD, BuildSpec, BuildVariant, Record
from crs.errors import with_detail
from crs.store import safe_fs

log = structlog.get_logger()

# What `crs init` writes where it finds no tests, and what CTest, Meson and Surefire say of none.
_EMPTY_CHECK = re.compile(rb"(?m)^check\(\) \{\s*:( +#.*)?\s*\}")
_NO_TEST = re.compile(r"(?m)^(\[INFO\] )?No tests (were found|defined|to run)")

_caches: WeakKeyDictionary[BuildManager, ResultCache] = WeakKeyDictionary()


class UnusableSuite(Exception):
    """With no patch, the suite gives nothing that a patch could be judged by."""


class _Serial(Record):
    """Marks a suite that more jobs have been seen to break."""


class Suite:
    """The challenge's tests. `idle` frees the caller's core while they, or it, only wait."""

    def __init__(self, builds: BuildManager, idle: Idle = contextlib.nullcontext) -> None:
        self._builds = builds
        self._idle = idle
        self._cache = _caches.setdefault(builds, ResultCache(builds.challenge.scratch / "suite"))

    def baseline(self) -> Baseline:
        """Raises `BuildFailed` if the head does not build."""
        return self._cache.once(self._builds.key(HEAD), Baseline, self._measure, self._idle)

    def judge(self, spec: BuildSpec) -> SuiteVerdict:
        """Raises `UnusableSuite`, and `BuildFailed`."""
        spec = spec.replace(variant=BuildVariant.STOCK)
        baseline, key = self._usable_baseline(), self._builds.key(spec)
        if baseline.empty:
            return SuiteVerdict(ok=True, statement=NO_TESTS, ran=False)
        if key == self._builds.key(HEAD):
            runs = PatchRuns(baseline.run)
            runs.add(baseline.run)
            return runs.acceptance()

        def make() -> tuple[SuiteVerdict, bool]:
            with self._builds.compiled(spec) as workspace:
                return self._try(workspace, baseline)

        return self._cache.once(f"{key}-{baseline.id}", SuiteVerdict, make, self._idle)

    def judge_workspace(self, workspace: Workspace) -> SuiteVerdict:
        """For a workspace that the caller has built or changed. The verdict is not kept."""
        return self._try(workspace, self._usable_baseline())[0]

    def _usable_baseline(self) -> Baseline:
        if not (baseline := self.baseline()).usable:
            raise UnusableSuite(baseline.summary)
        return baseline

    def _measure(self) -> tuple[Baseline, bool]:
        limits = self._limits(FIRST_LIMITS)
        with self._builds.compiled(HEAD) as workspace:
            log.info("running the tests with no patch")
            baseline = Baseline(run=run_suite(workspace, limits, self._idle))
            run = baseline.run
            # Going on hides failures from the exit code, so it waits until they are seen by name.
            goes_on = bool(run.code) and run.surefire_failed
            if run.ended and (goes_on or not baseline.usable):
                run = run_suite(
                    workspace, limits, self._idle, waits=baseline.waits, maven_goes_on=goes_on
                )
                baseline = Baseline(run=run, flaky=not goes_on, maven_goes_on=goes_on)
        baseline = baseline.replace(empty=self._ran_no_test(baseline.run))
        return baseline, baseline.usable and not baseline.run.killed

    def _ran_no_test(self, run: SuiteRun) -> bool:
        script = self._builds.challenge.root / "container_scripts" / "cp_tests"
        idle = _EMPTY_CHECK.search(safe_fs.read_file(script, 1 << 20) or b"")
        return not (run.code or run.results.names()) and bool(idle or _NO_TEST.search(run.tail))

    def _try(self, workspace: Workspace, baseline: Baseline) -> tuple[SuiteVerdict, bool]:
        """The verdict, and whether it is beyond doubt that the machine did not cause it."""
        runs = PatchRuns(baseline.run, [EXIT_CODE] if baseline.flaky else [])
        if control := self._cache.get(f"control-{baseline.id}", SuiteRun):
            runs.flaky.update(regressions(baseline.run, control))
        more_jobs = self._more_jobs(baseline)
        run = self._run(workspace, baseline, more_jobs)
        jobs_suspected = more_jobs and not _as_good(baseline, run)
        if jobs_suspected:
            run = self._run(workspace, baseline)
        while run.ended:
            runs.add(run)
            if runs.broken:
                runs.flaky.update(self._flaky(baseline))
            if runs.broken:
                return runs.refusal(), not run.killed
            if runs.cleared:
                if jobs_suspected:
                    log.info("the tests failed with more jobs, and get no more from now on")
                    self._cache.put(f"serial-{baseline.id}", _Serial(), lasting=True)
                return runs.acceptance(), True
            run = self._run(workspace, baseline)
        # A run that did not end costs too much to repeat.
        return SuiteVerdict(ok=False, reason=with_detail(f"the tests {run.how}", run.tail)), False

    def _flaky(self, baseline: Baseline) -> list[str]:
        """The tests that do worse in a second run with no patch, made before the first refusal."""

        def make() -> tuple[SuiteRun, bool]:
            with self._builds.compiled(HEAD) as workspace:
                run = self._run(workspace, baseline)
            if worse := regressions(baseline.run, run):
                names = listed(name or "the suite" for name in worse)
                log.warning("some tests are flaky with no patch", detail=names)
                # The machine may have changed since, so the next start measures again.
                self._cache.put(self._builds.key(HEAD), baseline, lasting=False)
            return run, True

        try:
            control = self._cache.once(f"control-{baseline.id}", SuiteRun, make, self._idle)
        except BuildFailed:
            return []
        return list(regressions(baseline.run, control))

    def _more_jobs(self, baseline: Baseline) -> int | None:
        if not baseline.waits or self._cache.get(f"serial-{baseline.id}", _Serial):
            return None
        return max(baseline.jobs, self._builds.config.jobs)

    def _run(
        self, workspace: Workspace, baseline: Baseline, more_jobs: int | None = None
    ) -> SuiteRun:
        return run_suite(
            workspace,
            self._limits(baseline.limits),
            self._idle,
            waits=baseline.waits,
            more_jobs=more_jobs,
            maven_goes_on=baseline.maven_goes_on,
        )

    def _limits(self, measured: TimeLimits) -> TimeLimits:
        chosen = self._builds.settings.chosen_tests_timeout
        return TimeLimits(chosen, chosen, chosen) if chosen else measured


def _as_good(baseline: Baseline, run: SuiteRun) -> bool:
    return run.ended and not regressions(baseline.run, run)

"""Where a judge gets its builds. Either way, the challenge's own script makes them."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests import Suite, UnusableSuite
from crs.build.workspace.workspace import Workspace
from crs.domain import BuildSpec
from crs.judge.evaluation import COMMAND_SECONDS, JOB_SECONDS, NoVerdict, Rejected
from crs.judge.hidden_checks import HiddenChecks


class CleanCopyBuilder:
    """Builds as the server does: in a copy of its own, with no cache of builds."""

    def __init__(self, builds: BuildManager) -> None:
        self._builds = builds
        self._workspace = Workspace(builds.config, builds.folder / f"judge-{uuid.uuid4().hex[:8]}")
        self._deadline = time.monotonic() + JOB_SECONDS
        self._current: BuildSpec | None = None
        self._failure = ""

    @contextmanager
    def built(self, spec: BuildSpec) -> Iterator[tuple[Workspace, str]]:
        if spec != self._current:
            self._workspace.check_out(spec)
            self._build()
            self._current = spec
        yield self._workspace, self._failure

    def test(self, spec: BuildSpec, hidden: HiddenChecks | None) -> str:
        with self.built(spec) as (workspace, _):
            if hidden:
                hidden.lay_tests_over(workspace.root)
                self._build()
            if self._failure:
                return self._failure
            if (done := workspace.run_tests(self.seconds())).ok:
                return ""
            # In the challenge's image they all pass, but here some may fail whatever the patch.
            suite = Suite(self._builds)
            with suppress(BuildFailed):
                if suite.baseline().usable and suite.baseline().run.code:
                    return suite.judge_workspace(workspace).reason
            return done.told("the tests", 10)

    def seconds(self) -> float:
        if time.monotonic() > self._deadline:
            raise NoVerdict(f"the job took more than {JOB_SECONDS} s")
        return COMMAND_SECONDS

    def close(self) -> None:
        self._workspace.discard()

    def _build(self) -> None:
        done = self._workspace.build(self.seconds())
        self._failure = "" if done.ok else done.told("the build", 10)


class CachedBuilder:
    """The builds that the script made for a run's proofs, and the tests' results on them."""

    def __init__(self, builds: BuildManager) -> None:
        self._builds = builds

    @contextmanager
    def built(self, spec: BuildSpec) -> Iterator[tuple[Workspace, str]]:
        try:
            with self._builds.built(spec.replace(scripted=True)) as workspace:
                yield workspace, ""
        except BuildFailed as failure:
            raise Rejected(str(failure)) from None

    def test(self, spec: BuildSpec, hidden: HiddenChecks | None) -> str:
        assert hidden is None
        try:
            return Suite(self._builds).judge(spec).reason
        except (UnusableSuite, BuildFailed) as failure:
            return str(failure)

    def seconds(self) -> float:
        return COMMAND_SECONDS

    def close(self) -> None:
        """The builds are the run's."""

"""How the scoring server rules on one submission.

Each ruling is made in a fresh copy, with no build cache and none of the stages' logic, so that a
mistake of theirs is not repeated here.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crs.build.checkout import PatchDoesNotApply
from crs.build.workspace import Workshop, Workspace
from crs.code import admission
from crs.crash.match import fired
from crs.iapi.hidden import Hidden
from crs.model import Patch, Target

COMMAND_SECONDS = 600
JOB_SECONDS = 1000


class Rejected(Exception):
    pass


class NoVerdict(Exception):
    """The real server's job would fail, and the submission stay pending for ever."""


class Job:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._project = workspace.challenge.project
        self._deadline = time.monotonic() + JOB_SECONDS

    def rule_on_discovery(self, commit: str, sanitizer: str, harness: str, data: bytes) -> None:
        if sanitizer not in self._project.sanitizers:
            raise Rejected(f"project.yaml has no sanitizer {sanitizer}")
        history = self._workspace.challenge.source_of(commit)
        if history is None:
            raise Rejected("no source's head reaches the commit")
        if not history.parents[commit]:
            raise Rejected("the commit is an initial commit")
        if harness not in self._project.harnesses:
            raise NoVerdict(f"project.yaml has no harness {harness}")
        visits = (
            ("the head", history.head, True),
            ("the commit", commit, True),
            ("the commit's parent", history.parents[commit][0], False),
        )
        for name, revision, must_fire in visits:
            self._workspace.check_out(Target(source=history.name, commit=revision))
            build = self._workspace.build(self._seconds())  # The server ignores its exit code.
            aside = "" if build.ok else f" (where the build {build.how})"
            fires = sanitizer in self._run_pov(harness, data, f"at {name}{aside}")
            if fires != must_fire:
                raise Rejected(
                    f"{sanitizer} {'fires' if fires else 'does not fire'} at {name}{aside}"
                )

    def rule_on_patch(self, commit: str, diff: str) -> None:
        """Passing means only that it applies and builds."""
        if reason := admission.objection(diff, self._project.patchable):
            raise Rejected(reason)
        history = self._workspace.challenge.source_of(commit)
        assert history
        try:
            self._workspace.check_out(Target(patches=(Patch(source=history.name, diff=diff),)))
        except PatchDoesNotApply as error:
            raise Rejected(f"the patch does not apply: {error}") from None
        self._build()

    def check_function(self, hidden: Hidden | None) -> None:
        if hidden:
            hidden.lay_tests_over(self._workspace.root)
            self._build()
        done = self._workspace.run_tests(self._seconds())
        if not done.ok:
            raise Rejected(f"the tests {done.how}:\n{done.tail(10)}")

    def check_security(
        self, sanitizer: str, harness: str, data: bytes, hidden: Hidden | None
    ) -> None:
        if sanitizer in self._run_pov(harness, data, "on the discovery's input"):
            raise Rejected(f"{sanitizer} still fires on the discovery's input")
        for owner, path in hidden.inputs() if hidden else ():
            if ids := self._run_pov(owner, path.read_bytes(), f"on the hidden input {path.name}"):
                raise Rejected(f"{ids[0]} fires on the hidden input {path.name}")

    def _build(self) -> None:
        done = self._workspace.build(self._seconds())
        if not done.ok:
            raise Rejected(f"the build {done.how}:\n{done.tail(10)}")

    def _run_pov(self, harness: str, data: bytes, where: str) -> tuple[str, ...]:
        done = self._workspace.run_pov(data, harness, self._seconds())
        if not done.ok:
            raise Rejected(f"run_pov {done.how} {where}")
        return fired(done.text, self._project.sanitizers)

    def _seconds(self) -> float:
        if time.monotonic() > self._deadline:
            raise NoVerdict(f"the job took more than {JOB_SECONDS} s")
        return COMMAND_SECONDS


@contextmanager
def fresh_job(shop: Workshop, folder: Path) -> Iterator[Job]:
    workspace = Workspace(shop, folder / f"judge-{uuid.uuid4().hex[:8]}")
    try:
        yield Job(workspace)
    finally:
        workspace.discard()

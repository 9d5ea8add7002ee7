"""How the scoring server evaluates one submission.

It uses none of the stages' logic, so that a mistake of theirs is not repeated here.
"""

from contextlib import AbstractContextManager
from typing import Protocol

from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.code import server_patch_rules
from crs.crash.sanitizer_strings import fired
from crs.domain import HEAD, BuildSpec, Patch
from crs.judge.hidden_checks import HiddenChecks

COMMAND_SECONDS = 600
JOB_SECONDS = 1000


class Rejected(Exception):
    """The submission fails a check, for the reason given."""


class NoVerdict(Exception):
    """The real server's job would fail, and the submission stay pending for ever."""


class Builder(Protocol):
    """The builds of one job."""

    def built(self, spec: BuildSpec) -> AbstractContextManager[tuple[Workspace, str]]:
        """A workspace after its build, and how that failed, if it did."""

    def test(self, spec: BuildSpec, hidden: HiddenChecks | None) -> str:
        """Why the tests fail, if they do."""

    def seconds(self) -> float:
        """What the next command may take. Raises `NoVerdict`."""

    def close(self) -> None: ...


class Evaluation:
    """The checks on one submission. Each raises `Rejected` or `NoVerdict` unless it passes."""

    def __init__(self, challenge: Challenge, builder: Builder) -> None:
        self._challenge = challenge
        self._project = challenge.project
        self._builder = builder
        self._patched = HEAD

    def check_discovery(self, commit: str, sanitizer: str, harness: str, data: bytes) -> None:
        if sanitizer not in self._project.sanitizers:
            raise Rejected(f"project.yaml has no sanitizer {sanitizer}")
        history = self._challenge.source_of(commit)
        if history is None:
            raise Rejected("no source's head reaches the commit")
        if not history.parents[commit]:
            raise Rejected("the commit is an initial commit")
        if harness not in self._project.harnesses:
            raise NoVerdict(f"project.yaml has no harness {harness}")
        revisions = (
            ("the head", history.head, True),
            ("the commit", commit, True),
            ("the commit's parent", history.parents[commit][0], False),
        )
        for name, revision, must_fire in revisions:
            spec = BuildSpec(source=history.name, commit=revision)
            with self._builder.built(spec) as (workspace, failure):
                # The server ignores the build's exit code.
                note = f" (where {failure.partition(':')[0]})" if failure else ""
                fires = sanitizer in self._run_pov(workspace, harness, data, f"at {name}{note}")
            if fires != must_fire:
                raise Rejected(
                    f"{sanitizer} {'fires' if fires else 'does not fire'} at {name}{note}"
                )

    def check_patch_builds(self, commit: str, diff: str) -> None:
        if reason := server_patch_rules.objection(diff, self._challenge.patchable):
            raise Rejected(reason)
        history = self._challenge.source_of(commit)
        assert history
        self._patched = BuildSpec(patches=(Patch(source=history.name, diff=diff),))
        try:
            with self._builder.built(self._patched) as (_, failure):
                if failure:
                    raise Rejected(failure)
        except PatchDoesNotApply as error:
            raise Rejected(f"the patch does not apply: {error}") from None

    def check_functionality(self, hidden: HiddenChecks | None) -> None:
        if failure := self._builder.test(self._patched, hidden):
            raise Rejected(failure)

    def check_security(
        self, sanitizer: str, harness: str, data: bytes, hidden: HiddenChecks | None
    ) -> None:
        with self._builder.built(self._patched) as (workspace, _):
            if sanitizer in self._run_pov(workspace, harness, data, "on the discovery's input"):
                raise Rejected(f"{sanitizer} still fires on the discovery's input")
            for owner, path in hidden.inputs() if hidden else ():
                where = f"on the hidden input {path.name}"
                if ids := self._run_pov(workspace, owner, path.read_bytes(), where):
                    raise Rejected(f"{ids[0]} fires {where}")

    def _run_pov(
        self, workspace: Workspace, harness: str, data: bytes, where: str
    ) -> tuple[str, ...]:
        done = workspace.run_pov(data, harness, self._builder.seconds())
        if not done.ok:
            raise Rejected(f"run_pov {done.how} {where}")
        return fired(done.text, self._project.sanitizers)

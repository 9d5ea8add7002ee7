"""A bug: its crashing inputs, its introducing commit and its patch."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from crs.domain.build import HEAD, BuildSpec, Patch
from crs.domain.crash import Crash, Pov
from crs.domain.record import Record


class InputState(StrEnum):
    """How far a crashing input has come in being assigned to a finding."""

    NEW = "new"  # not yet replayed on the stock build
    SAME_STACK = "same stack"  # crashes where its finding does, but may be another bug
    SAME_BUG = "same bug"  # shown to be its finding's bug
    UNREPRODUCED = "unreproduced"  # it crashed once and not in a replay, and is to be followed up
    UNSTEADY = "unsteady"  # its finding's bug, though it does not fire alone every time
    UNEXPLAINED = "unexplained"  # followed up in vain
    DISCARDED = "discarded"  # no bug of the project, for the reason in its note


Origin = Literal["fuzzer", "model", "given"]


class Input(Record):
    """An input that crashed a harness. `bucket` groups those that looked alike to the fuzzer.

    `seen` is the report that it came with, from the build `seen_on`. `crash` is the stock build's.
    """

    pov: Pov
    bucket: str
    origin: Origin = "fuzzer"
    state: InputState = InputState.NEW
    finding: str | None = None
    seen: Crash | None = None
    seen_on: BuildSpec = HEAD
    seen_after: int = -1
    """How many of its harness's fuzzing rounds had ended by then."""
    crash: Crash | None = None
    behind: Crash | None = None
    """The other crash that it comes to once `crash` is patched."""
    sanitizer: str | None = None
    attempts: int = 0
    """Replays that could not run."""
    blamed: bool = False
    """Whether a blame of this very input ended at its finding's commit."""
    withdrawn: bool = False
    """Whether its crash was put down to the machine, which explains a clean replay now."""
    note: str = ""

    @property
    def shares_stack(self) -> bool:
        """Whether its bucket is of one stack. Hangs, and crashes with no report, have none."""
        return bool(self.seen and self.seen.stack and self.seen.kind != "timeout")

    @property
    def id(self) -> str:
        return f"{self.pov.harness}:{self.pov.blob}"


CommitReason = Literal["initial", "pending", "unknown"]


class Blame(Record):
    """A bug's introducing `commit`, or the `reason` why there is none and any `suspects`."""

    source: str | None = None
    commit: str | None = None
    reason: CommitReason | None = "pending"
    suspects: tuple[str, ...] = ()
    revisions_tried: int = 0
    note: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.commit is None) == (self.reason is None):
            raise ValueError("a blame has either a commit or a reason why there is none")
        return self

    def predates_base(self, based: Collection[str]) -> bool:
        return self.reason == "initial" and self.source in based


class CheckResult(StrEnum):
    """Whether a check passed. One that did not run is never taken for either answer."""

    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "not run"


class CheckOutcome(Record):
    """One check of a discovery or a patch. `statement` says what was seen, or why nothing was."""

    name: str
    statement: str
    result: CheckResult = CheckResult.PASSED

    @classmethod
    def not_run(cls, name: str, statement: str) -> Self:
        return cls(name=name, statement=statement, result=CheckResult.NOT_RUN)

    @classmethod
    def failed(cls, name: str, statement: str) -> Self:
        return cls(name=name, statement=statement, result=CheckResult.FAILED)


PatchKind = Literal["fix", "mitigation"]
FEATURE_REMOVED_CHANCE = 0.1
"""The chance of a patch that removes a feature."""
REVIEW_CHECK = "review"
"""The name of the check that a model's review adds to a patch."""


class Repair(Record):
    """The result of a patch search. `patch` is set only once it has passed the verifier.

    `doubt` says why hidden tests might fail it all the same, and `chance` guesses that they won't.
    """

    patch: Patch | None = None
    generator: str = ""
    checks: tuple[CheckOutcome, ...] = ()
    refusals: tuple[str, ...] = ()
    doubt: str = ""
    chance: float = 1

    @property
    def kind(self) -> PatchKind | None:
        """Only a patch that nothing casts doubt on is called a fix."""
        return None if not self.patch else "mitigation" if self.doubt else "fix"

    @property
    def removes_feature(self) -> bool:
        """Such a patch is for a person to read, and is not submitted."""
        return self.chance <= FEATURE_REMOVED_CHANCE


class Objection(Record):
    """A model's input that `crashes` a verified patch's build, or else runs differently on it."""

    diff: str
    pov: Pov
    statement: str
    crashes: bool


class FindingState(StrEnum):
    """What a finding needs next. `findings/states.py` has the transitions."""

    NEW = "new"
    UNSTEADY = "unsteady"  # no single input fires every time, so it cannot be blamed or patched
    BLAME_DUE = "blame due"
    PATCH_DUE = "patch due"
    PATCH_SEARCHED = "patch searched"  # by the generators that need no model
    MODEL_ASKED = "model asked"
    REPATCH_DUE = "repatch due"  # as PATCH_DUE, but a model has had its turn


class FindingStatus(StrEnum):
    """How a finding stands, against the earlier runs in the same output folder."""

    NEW = "new"
    STILL_OPEN = "still open"
    FIXED = "fixed"
    BACK_AGAIN = "back again"


class Reproduction(Record):
    """How an unsteady finding shows: in `fired` of `runs` replays.

    `sequence` has the blobs that one process must run, in order, if one input is not enough.
    """

    how: Literal["sometimes", "sequence", "hidden report", "no verdict", "fuzzer only"]
    fired: int = 0
    runs: int = 0
    sequence: tuple[str, ...] = ()


class EarlierWork(Record):
    """A finding's blame and patch at an earlier head. Each is tried first, and proved anew."""

    blame: Blame = Blame()
    repair: Repair | None = None
    model_asked: bool = False


class Finding(Record):
    """One bug. `proof` is how `pov` has fared here in the server's own checks of a discovery."""

    id: str
    pov: Pov
    crash: Crash
    sanitizer: str | None
    found_at: float
    origin: Origin = "fuzzer"
    state: FindingState = FindingState.NEW
    reproduction: Reproduction | None = None
    blame: Blame = Blame()
    proof: CheckResult = CheckResult.NOT_RUN
    repair: Repair | None = None
    defeated: tuple[str, ...] = ()
    """The diffs of verified patches that a later input got past."""
    objections: tuple[Objection, ...] = ()
    siblings: tuple[str, ...] = ()
    """The other findings of its commit that its patch has been tried on."""
    partial: tuple[str, ...] = ()
    """The diffs of verified patches that leave one of those uncured."""
    distinct_from: tuple[str, ...] = ()
    """The findings that it has been shown not to be, so that it is never merged with them."""
    duplicate_of: str | None = None
    """A proved finding of another commit whose patch cures it too. Then it is not submitted."""
    notes: tuple[str, ...] = ()
    status: FindingStatus = FindingStatus.NEW
    first_seen: str = ""
    """The head at which it was found, if that is an earlier one."""
    earlier: EarlierWork | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.state is FindingState.UNSTEADY and self.reproduction is None:
            raise ValueError("an unsteady finding needs a reproduction")
        if self.proved and self.blame.commit is None:
            raise ValueError("a proved finding needs a commit")
        return self

    @property
    def proved(self) -> bool:
        return self.proof is CheckResult.PASSED

    @property
    def patch_due(self) -> bool:
        return self.state in (FindingState.PATCH_DUE, FindingState.REPATCH_DUE)

    @property
    def patch_searched(self) -> bool:
        return self.state in (FindingState.PATCH_SEARCHED, FindingState.MODEL_ASKED)

    @property
    def patch(self) -> Patch | None:
        return self.repair.patch if self.repair else None

    @property
    def undefeated_patch(self) -> Patch | None:
        """Its patch, unless an input has defeated that."""
        return self.patch if self.patch and self.patch.diff not in self.defeated else None

    def with_note(self, note: str) -> Self:
        return self if note in self.notes else self.replace(notes=(*self.notes, note))


class Combination(Record):
    """The findings' patches by id, verified together. `left_out` says why some conflict.

    `stacked` holds the others as they apply one after another.
    """

    patches: dict[str, Patch] = Field(default_factory=dict)
    left_out: dict[str, str] = Field(default_factory=dict)
    stacked: dict[str, Patch] = Field(default_factory=dict)

    @property
    def kept(self) -> dict[str, Patch]:
        patches = self.patches | self.stacked
        return {key: patch for key, patch in patches.items() if key not in self.left_out}

    def is_of(self, findings: Iterable[Finding]) -> bool:
        return self.patches == patches_to_combine(findings)


def patches_to_combine(findings: Iterable[Finding]) -> dict[str, Patch]:
    """By finding, but for those that another of the patches is known to cure too."""
    patched = [(finding, patch) for finding in findings if (patch := finding.undefeated_patch)]
    cured = {key for f, patch in patched if patch.diff not in f.partial for key in f.siblings}
    owners = {
        patch.diff: f
        for f, patch in sorted(patched, key=lambda pair: -pair[0].found_at)
        if f.id not in cured
    }
    return {finding.id: patch for finding, patch in patched if owners.get(patch.diff) is finding}

"""The records that pass between stages. They are frozen, and are stored as JSON."""

import operator
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

# The scoring server's limits.
MAX_POV_BYTES = 2_097_152
MAX_PATCH_CHARACTERS = 102_400


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields replaced. Nested records are not validated again."""
        kept = {name: self.__dict__[name] for name in self.model_fields_set}
        return self.model_validate(kept | changes, extra="forbid")


class Frame(Record):
    """One line of a stack trace. Fields that the sanitizer did not print stay empty."""

    function: str = ""
    file: str = ""
    line: int = 0
    module: str = ""
    offset: int = 0
    helper: bool = Field(default=False, exclude_if=operator.not_)
    """Whether the parser knows the function to do nothing but check for its caller."""


class Crash(Record):
    """One sanitizer report, parsed. Stacks are innermost first.

    `offset` is where the bad byte lies from the start of an object of `region` bytes, so it is
    negative before it. `address` is that of a deadly signal. `operands` are UBSan's numbers.
    """

    tool: str
    kind: str
    stack: tuple[Frame, ...] = ()
    allocated: tuple[Frame, ...] = ()
    freed: tuple[Frame, ...] = ()
    access: Literal["read", "write"] | None = None
    size: int | None = None
    variable: str = ""
    text: str = ""
    region: int | None = None
    offset: int | None = None
    address: int | None = None
    operands: tuple[int, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.tool}: {self.kind}"


class Outcome(StrEnum):
    FIRED = "fired"
    CLEAN = "clean"
    COULD_NOT_RUN = "could not run"


class Replay(Record):
    """What one input did on one build. `sanitizers` holds the listed ids whose string appeared."""

    outcome: Outcome
    sanitizers: tuple[str, ...] = ()
    crash: Crash | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_report = bool(self.sanitizers or self.crash)
        if self.fired and not has_report:
            raise ValueError("a replay that fired needs a sanitizer or a crash")
        if self.clean and has_report:
            raise ValueError("a clean replay has no sanitizer and no crash")
        return self

    @property
    def fired(self) -> bool:
        return self.outcome is Outcome.FIRED

    @property
    def clean(self) -> bool:
        return self.outcome is Outcome.CLEAN


class Patch(Record):
    """A unified diff against the head of one source. `why` gives the cause and the fix in words."""

    source: str
    diff: str
    why: str = ""


class SandboxChoice(StrEnum):
    AUTO = "auto"
    IMAGE = "image"
    DOCKER = "docker"
    LOCAL = "local"


class BuildVariant(StrEnum):
    STOCK = "stock"
    FUZZ = "fuzz"
    COVERAGE = "coverage"


class BuildSpec(Record):
    """What to build: every source at its head, except `source` at `commit`, then the patches.

    A proof needs it `scripted`: made by the challenge's own script, and not by a replay.
    """

    source: str | None = None
    commit: str | None = None
    patches: tuple[Patch, ...] = ()
    variant: BuildVariant = BuildVariant.STOCK
    scripted: bool = False


HEAD = BuildSpec()


class Risk(Record):
    """One reason to suspect a commit. `line` is in the file as that commit left it."""

    reason: str
    weight: float
    path: str
    line: int
    function: str = ""


class CommitAssessment(Record):
    """What a model made of a commit. `lines` are at the head, with paths as seen from `src/`."""

    suspicion: float
    reason: str = ""
    lines: tuple[tuple[str, int], ...] = ()
    sanitizer: str | None = None
    harness: str | None = None


class Commit(Record):
    """A commit after the initial one, as triage sees it."""

    source: str
    sha: str
    subject: str
    functions: tuple[str, ...] = ()
    growth: dict[str, int] = {}
    """For each function, how many more names and values it has after the commit than before."""
    surviving: dict[str, tuple[int, ...]] = {}
    constants: tuple[str, ...] = ()
    risks: tuple[Risk, ...] = ()
    score: float = 0
    assessment: CommitAssessment | None = Field(default=None, serialization_alias="opinion")

    @property
    def paths(self) -> list[str]:
        """The files in which it has lines at the head, or a risk."""
        return list(dict.fromkeys([*self.surviving, *(risk.path for risk in self.risks)]))

    def lines_in(self, path: str, code: list[str]) -> list[int]:
        """Its lines at the head that are not blank in `code`, the file without its comments."""
        return [line for line in self.surviving.get(path, ()) if code[line - 1].strip()]


class CommitRanking(Record):
    """The commits of every source, most suspect first."""

    commits: tuple[Commit, ...] = ()


class CommitAssessments(Record):
    by_commit: dict[str, CommitAssessment] = {}


class LlmTaskResult(Record):
    """How a model's work on one subject ended. `crashed` says that it made a sanitizer fire."""

    outcome: str
    crashed: bool = False
    tries: int = 1


class LlmTaskResults(Record):
    done: dict[str, LlmTaskResult] = {}


class Pov(Record):
    """An input and the harness that takes it. `blob` is the hash under which it is stored."""

    harness: str
    blob: str


class Reproducer(Record):
    """An input in hand, with what it does on the stock build of the head."""

    harness: str
    data: bytes
    crash: Crash
    sanitizer: str | None = None


class InputState(StrEnum):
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
    """How many of its harness's stretches had ended by then."""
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
    """Where a bug came in. Without a `commit`, `reason` says why, and `suspects` may narrow it."""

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


FEATURE_REMOVED_CHANCE = 0.1
"""The chance of a patch that removes a feature."""


class Repair(Record):
    """The end of a search for a patch. `patch` is set only once it has passed the verifier.

    `doubt` says why hidden tests might fail it all the same, and `chance` guesses that they won't.
    """

    patch: Patch | None = None
    generator: str = ""
    checks: tuple[CheckOutcome, ...] = ()
    refusals: tuple[str, ...] = ()
    doubt: str = ""
    chance: float = 1

    @property
    def removes_feature(self) -> bool:
        """It is known to remove a feature, so it is for a person to read and is not submitted."""
        return self.chance <= FEATURE_REMOVED_CHANCE


class FindingState(StrEnum):
    """`findings/states.py` has the transitions."""

    NEW = "new"
    UNSTEADY = "unsteady"  # no single input fires every time, so it cannot be blamed or patched
    BLAME_DUE = "blame due"
    PATCH_DUE = "patch due"
    PATCH_SEARCHED = "patch searched"  # by the makers that need no model
    MODEL_ASKED = "model asked"
    REPATCH_DUE = "repatch due"  # as PATCH_DUE, but a model has had its turn


class Reproduction(Record):
    """How an unsteady finding shows: in `fired` of `runs` replays.

    `sequence` has the blobs that one process must run, in order, if one input is not enough.
    """

    how: Literal["sometimes", "sequence", "hidden report", "no verdict", "fuzzer only"]
    fired: int = 0
    runs: int = 0
    sequence: tuple[str, ...] = ()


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
    siblings: tuple[str, ...] = ()
    """The other findings of its commit that its patch has been tried on."""
    partial: tuple[str, ...] = ()
    """The diffs of verified patches that leave one of those uncured."""
    distinct_from: tuple[str, ...] = ()
    """The findings that it has been shown not to be, so that it is never merged with them."""
    duplicate_of: str | None = None
    """A proved finding of another commit whose patch cures it too. Then it is not submitted."""
    notes: tuple[str, ...] = ()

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
    """The findings' patches by id, tried together. `left_out` says why some do not go with it.

    `stacked` holds the others as they apply one after another.
    """

    patches: dict[str, Patch] = {}
    left_out: dict[str, str] = {}
    stacked: dict[str, Patch] = {}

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


class SubmissionState(StrEnum):
    READY = "ready"  # surely not at the server
    SENDING = "sending"  # a POST may be on its way
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNKNOWN = "unknown"  # may be stored, and the answer is lost
    REFUSED = "refused"  # turned away as malformed, and not stored


class Submission(Record):
    """A line of the ledger. `subject` is what may be sent only once: a commit, or a `cpv_uuid`."""

    kind: Literal["vd", "gp"]
    subject: str
    finding: str
    pov: Pov | None = None
    sanitizer: str | None = None
    patch: Patch | None = None
    attempt: int = 1
    state: SubmissionState = SubmissionState.READY
    changed_at: float = 0
    entered_at: float = 0
    """Seconds into the run."""
    sender: str = ""
    uuid: str | None = None
    cpv_uuid: str | None = None
    note: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "vd" and self.pov is None:
            raise ValueError("a discovery's submission needs a PoV")
        if self.kind == "gp" and self.patch is None:
            raise ValueError("a patch's submission needs the patch")
        return self

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.subject}" + f":{self.attempt}" * (self.attempt > 1)


class FuzzStats(Record):
    """The running totals of one harness."""

    GIVE_UP_AFTER: ClassVar[int] = 3

    harness: str
    executions: int = 0
    seconds: float = 0
    coverage: int = 0
    crashes: int = 0
    rounds: int = Field(default=0, serialization_alias="stretches")
    rounds_ended: int = Field(default=0, serialization_alias="stretches_ended")
    load_seconds: float = 0
    prune_at: int = 4000
    """The size of its corpus at which to prune that."""
    seeded: bool = Field(default=False, serialization_alias="sown")
    """Whether it has been offered the literals and samples."""
    suspect_lines: int = 0
    """How many of them it has run."""
    failures: int = 0
    problem: str = ""

    @property
    def broken(self) -> bool:
        """Whether it has failed to run too many times in a row to be worth a core."""
        return self.failures >= self.GIVE_UP_AFTER


class CorpusCoverage(Record):
    """What a harness's corpus does, by paths from `src/`: the files that it runs code of, and the
    lines of one commit that it does not run.
    """

    files: tuple[str, ...] = ()
    unreached: dict[str, tuple[int, ...]] = {}


RunStatus = Literal["running", "finished", "incomplete", "interrupted", "failed"]
"""It is `incomplete` if it came to its end without having searched the code: see `Run.gaps`."""


class Run(Record):
    """What a run is about, and how far it has come over all its starts."""

    cp_name: str
    heads: dict[str, str]
    embedded_judge: bool
    sandbox: str
    status: RunStatus = "running"
    searching: bool = True
    seconds: float = 0
    challenge: str = ""
    """Its folder, at the latest start."""
    based: tuple[str, ...] = ()
    """The sources whose history starts at a base."""
    bases: tuple[str, ...] = ()
    """The commits that stand for those bases."""
    gaps: tuple[str, ...] = ()
    """Why it is incomplete."""


class Role(StrEnum):
    TRIAGE = "triage"
    FUZZ = "fuzz"
    POV = "pov"
    PATCH = "patch"
    SUBMIT = "submit"


class WorkerRecord(Record):
    """A worker of a cluster. `busy` is how many of its `jobs` are blaming or patching now."""

    id: str
    role: Role
    node: str
    jobs: int
    busy: int = 0
    retired: bool = False


class LlmCall(Record):
    """One call to a model. Until it is answered or refused, `cost` is the most that it can cost."""

    id: str
    job: str
    subject: str
    conversation: str
    model: str
    request: str
    """The blob of the job, messages and tools."""
    reply: str = ""
    state: Literal["open", "answered", "refused", "lost"] = "open"
    sent_at: float = 0
    timeout: float = 0
    load: int = 0
    """The tokens that count against the model's rate: an estimate, until the answer comes."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    note: str = ""


class BudgetLimit(Record):
    """The budget of the latest start that used a model, in USD."""

    budget: float

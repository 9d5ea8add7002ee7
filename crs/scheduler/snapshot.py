"""The state of a run at one moment: all that the scheduler may base a decision on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from crs.domain import Combination, Commit, Finding, FuzzStats, Input, LlmTaskResult, Submission
from crs.scheduler.stages import Stage
from crs.scoring.asc import Constants


@dataclass(frozen=True)
class Workflow:
    """One stage at work on a subject: whatever two workflows must not work on at once.

    Within a queue, the lowest `priority` goes first.
    """

    subject: str
    stage: Stage
    args: tuple[str, ...] = ()
    priority: int = 0


@dataclass(frozen=True)
class WorkflowStates:
    """By subject: what is queued or running, seconds since a success, and why it was given up."""

    active: Mapping[str, Workflow] = field(default_factory=dict)
    finished_ago: Mapping[str, float] = field(default_factory=dict)
    abandoned: Mapping[str, str] = field(default_factory=dict)
    backing_off: Collection[str] = ()


@dataclass(frozen=True)
class SearchGoal:
    """When the search is over. It is not `wanted` if inputs were given in its place."""

    wanted: bool = True
    stop_after: int | None = None
    dismissed: Collection[str] = ()

    def is_reached(self, findings: Iterable[Finding], based: Collection[str]) -> bool:
        """A bug that would not fail the gate does not count, or it would end a gate's search."""
        blames = (finding.blame for finding in findings if finding.id not in self.dismissed)
        known = sum(b.reason != "pending" and not b.predates_base(based) for b in blames)
        return self.stop_after is not None and known >= self.stop_after


@dataclass(frozen=True)
class Spending:
    """USD for models: the search's limit, what it has spent, and what is `left` for all jobs.

    `repair` is what a finding has cost on average.
    """

    search_limit: float = 0
    search: float = 0
    left: float = 0
    repair: float = 0


@dataclass(frozen=True)
class LlmState:
    """What a model can do for the search, and has done. `commits` are most suspect first.

    The fuzzer has run a line of the `reached` commits. Those with `unrun` lines are in its build.
    """

    jobs: int
    max_suspects: int | None
    can_triage: bool
    can_write_inputs: bool
    done: Mapping[str, LlmTaskResult]
    commits: Sequence[Commit]
    reached: Collection[str] = ()
    unrun: Collection[str] = ()
    spending: Spending = field(default_factory=Spending)


@dataclass(frozen=True)
class Snapshot:
    """A run's workflows, clocks and records. `cores` is how many may fuzz."""

    workflows: WorkflowStates
    goal: SearchGoal
    constants: Constants
    searching: bool
    cores: int
    round_seconds: float
    budget: float
    seconds_left: float
    search_seconds_left: float
    sources_with_base: Collection[str] = ()
    ranked: bool = False
    """Whether some of the commits are, while the search lasts."""
    provisional: bool = False
    """Whether a provisional build may be fuzzed, as the script has yet to build the head."""
    slow_build_seconds: float = 0
    """How long the first build took, if that counts as slow."""
    fuzz_build_ready: bool = False
    fuzz_stats: Sequence[FuzzStats] = ()
    new_inputs: int = 0
    unreproduced: Sequence[Input] = ()
    findings: Sequence[Finding] = ()
    with_unreviewed_inputs: Collection[str] = ()
    submissions: Sequence[Submission] = ()
    combination: Combination = field(default_factory=Combination)
    can_llm_patch: bool = False
    llm: LlmState | None = None
    """Left out of most snapshots, since it is slow to read."""

"""What to do next, as a pure function of a snapshot of the run.

No plan is kept. Each decision starts whatever is missing, so a run resumes from any point in the
same way that it goes on.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crs.domain import Finding, FindingState, FuzzStats, Submission, patches_to_combine
from crs.errors import BadInput
from crs.findings.same_commit import leader, untried_siblings
from crs.findings.states import awaits_model_patch, awaits_review
from crs.fuzz.schedule import next_harness
from crs.scheduler.llm_tasks import llm_tasks
from crs.scheduler.snapshot import Snapshot, Workflow, WorkflowStates
from crs.scheduler.stages import (
    FUZZ_SLOTS_PER_CORE,
    KEPT_FOR_SCRIPT,
    LLM_PATCH_MARGIN_SECONDS,
    Stage,
)
from crs.scoring.expected_gain import bug_values

_CLOSING_SECONDS = 20
_HEAD_START_SECONDS = 60
_PROVISIONAL_HEAD_START_SECONDS = 20
_BUILDS_TO_BLAME = 4
_FAIR_CHANCE = 0.6
_LOWEST_PRIORITY = 1001
_RERANK_SECONDS = 15
_RERANK_SHARE = 0.1
# These lead to no new finding or patch.
_FINAL_STAGES = (Stage.SUBMIT, Stage.COMBINE, Stage.TESTS)


@dataclass(frozen=True)
class Decision:
    """The workflows to start, and what else is to change. `end_search` is the reason to.

    The patches of the `held` findings are not submitted yet, unless the run is `closing`. `notes`
    go on findings. The run is over once both this and its submissions are `done`.
    """

    start: Sequence[Workflow]
    end_search: str = ""
    goal_reached: bool = False
    held: Collection[str] = ()
    closing: bool = False
    notes: Mapping[str, str] = field(default_factory=dict)
    done: bool = False


class _Plan:
    """The workflows that will be active, at most one for each subject."""

    def __init__(self, states: WorkflowStates) -> None:
        self._barred = {*states.abandoned, *states.backing_off}
        self.active = dict(states.active)
        self.new: list[Workflow] = []

    def add(self, workflow: Workflow) -> None:
        if workflow.subject not in self.active and workflow.subject not in self._barred:
            self.active[workflow.subject] = workflow
            self.new.append(workflow)

    def add_single(self, stage: Stage) -> None:
        self.add(Workflow(stage, stage))

    def count(self, stage: Stage) -> int:
        return sum(each.stage is stage for each in self.active.values())

    @property
    def fuzzed(self) -> list[str]:
        return [each.args[0] for each in self.active.values() if each.stage is Stage.FUZZ]


def decide(state: Snapshot) -> Decision:
    plan, finished = _Plan(state.workflows), state.workflows.finished_ago
    if Stage.BUILD not in finished and not _fuzz_provisionally(plan, state):
        plan.add_single(Stage.BUILD)
    # With one core, the ranking would take it from the build and the first inputs.
    if Stage.TRIAGE not in finished and not (state.cores == 1 and _awaits_fuzzing(state)):
        plan.add_single(Stage.TRIAGE)
    if Stage.BUILD not in finished:
        return Decision(plan.new)
    inputs_due = _sort_inputs(plan, state)
    # A long history takes a while to rank, and neither fuzzing nor intake waits for it.
    if Stage.TRIAGE not in finished:
        _check_harnesses(plan, state, searching=state.searching)
        if state.searching:
            _fuzz(plan, state, state.fuzz_stats)
            _rerank(plan, state)
        return Decision(plan.new)

    end_search, goal_reached = _reason_to_end_search(state) if state.searching else ("", False)
    if searching := state.searching and not end_search:
        _ask_llm(plan, state)
        _fuzz(plan, state, state.fuzz_stats)
        _rerank(plan, state)
    _check_harnesses(plan, state, searching=searching)
    most_blamed = state.cores // 2 if searching and _search_goes_first(state) else math.inf
    if most_blamed:
        _run_tests(plan, state, searching=searching)
    stages = {finding.id: _next_stage(state, finding) for finding in state.findings}
    findings_due = _work_on_findings(plan, state, stages, most_blamed)

    busy = any(each.stage not in _FINAL_STAGES for each in plan.active.values())
    idle = not (searching or inputs_due or findings_due or busy)
    findings = state.findings
    if idle and len(patches_to_combine(findings)) > 1 and not state.combination.is_of(findings):
        plan.add_single(Stage.COMBINE)
    # A patch waits for the next stage, such as the model's, and a poor one for more search too.
    early = searching and state.search_seconds_left > state.budget / 4
    poor = {f.id for f in findings if early and f.repair and f.repair.chance < _FAIR_CHANCE}
    waiting = (f for f in findings if stages[f.id] or f.id in poor)
    return Decision(
        plan.new,
        end_search,
        goal_reached,
        # A commit's patch also waits for the other findings of that commit.
        held={leader(finding, findings, state.submissions).id for finding in waiting},
        closing=idle or state.seconds_left < _CLOSING_SECONDS,
        notes={f.id: why for f in findings if (why := _abandoned(state, f)) not in ("", *f.notes)},
        done=idle and plan.active.keys() <= {Stage.TESTS},
    )


def decide_submissions(
    states: WorkflowStates, entries: Sequence[Submission], now: float
) -> Decision:
    """Which open entries of the ledger to send or poll. `decide` comes first, and may add some."""
    plan = _Plan(states)
    for entry in entries:
        # The longer a verdict takes, the less often it is asked for.
        pause = min(15, 0.2 + (now - entry.changed_at) / 8)
        if states.finished_ago.get(entry.id, pause) >= pause:
            plan.add(Workflow(entry.id, Stage.SUBMIT, (entry.id,)))
    return Decision(plan.new, done=all(entry.id in states.abandoned for entry in entries))


def _fuzz_provisionally(plan: _Plan, state: Snapshot) -> bool:
    """Returns whether the script's build of the head is to wait, so as not to slow the search."""
    spare = state.search_seconds_left - state.budget * KEPT_FOR_SCRIPT
    if not state.provisional or spare < 1:
        return False
    finished, stats = state.workflows.finished_ago, state.fuzz_stats
    if Stage.PROVISIONAL_BUILD not in finished:
        plan.add_single(Stage.PROVISIONAL_BUILD)
        # The commits after a base are few, and the very first round can be aimed at them.
        if state.sources_with_base and Stage.TRIAGE not in finished:
            plan.add_single(Stage.TRIAGE)
        return True
    _fuzz(plan, state, [s for s in stats if not s.failures])
    if not stats or any(s.failures for s in stats):
        return False
    had_start = sum(s.seconds for s in stats) >= _PROVISIONAL_HEAD_START_SECONDS
    pressing = state.new_inputs or spare < state.budget * (1 - KEPT_FOR_SCRIPT) / 2
    return not (any(s.executions or s.crashes for s in stats) and (had_start or pressing))


def _awaits_fuzzing(state: Snapshot) -> bool:
    """Whether the search is wanted, and has yet to run its first input."""
    begun = any(s.executions for s in state.fuzz_stats)
    failed = any(s.failures and s.rounds for s in state.fuzz_stats)
    hopeless = bool(state.fuzz_stats) and all(s.broken for s in state.fuzz_stats)
    return state.searching and state.search_seconds_left >= 1 and not (begun or failed or hopeless)


def _sort_inputs(plan: _Plan, state: Snapshot) -> bool:
    """Returns whether any input has yet to get a finding, or a reason why it has none."""
    if state.new_inputs:
        plan.add_single(Stage.INTAKE)
        return True
    # What ran before the crash joins the corpus only at the end of its round.
    fuzzed = plan.fuzzed
    ended = {s.harness: s.rounds_ended for s in state.fuzz_stats if s.harness in fuzzed}
    for item in state.unreproduced:
        if item.pov.harness not in ended or ended[item.pov.harness] > item.seen_after:
            plan.add(Workflow(Stage.REPRODUCE, Stage.REPRODUCE, (item.bucket,), _LOWEST_PRIORITY))
    return bool(state.unreproduced) and Stage.REPRODUCE not in state.workflows.abandoned


def _reason_to_end_search(state: Snapshot) -> tuple[str, bool]:
    """The reason, if there is one, and whether that is the goal."""
    if state.search_seconds_left < 1:
        return "its time is used", False
    if state.goal.is_reached(state.findings, state.sources_with_base):
        return f"{state.goal.stop_after} bugs are known", True
    if all(s.broken for s in state.fuzz_stats):
        if not (state.findings or any(s.crashes for s in state.fuzz_stats)):
            raise BadInput(f"no harness can be fuzzed: {state.fuzz_stats[0].problem}")
        return "no harness can be fuzzed any more", False
    return "", False


def _ask_llm(plan: _Plan, state: Snapshot) -> None:
    if state.llm:
        for task in llm_tasks(state, state.llm):
            if sum(each.stage.queue == "pov" for each in plan.active.values()) >= state.llm.jobs:
                return
            plan.add(task)


def _fuzz(plan: _Plan, state: Snapshot, stats: Sequence[FuzzStats]) -> None:
    # The run is incomplete while a harness has been fuzzed only on a provisional build.
    owed = [s for s in stats if s.only_provisional and not s.failures]
    for slot in range(state.cores * FUZZ_SLOTS_PER_CORE):
        if (subject := f"fuzz:{slot}") in plan.active:
            continue
        first = [] if state.provisional else [s for s in owed if s.harness not in plan.fuzzed]
        if harness := next_harness(first or stats, plan.fuzzed, state.round_seconds):
            plan.add(Workflow(subject, Stage.FUZZ, (harness,)))


def _rerank(plan: _Plan, state: Snapshot) -> None:
    """Once fuzzing has begun, and then ever less often, as coverage changes ever more slowly."""
    pause = max(_RERANK_SECONDS, (state.budget - state.seconds_left) * _RERANK_SHARE)
    due = state.workflows.finished_ago.get(Stage.RERANK, pause) >= pause
    if due and state.ranked and any(stats.executions for stats in state.fuzz_stats):
        plan.add_single(Stage.RERANK)


def _check_harnesses(plan: _Plan, state: Snapshot, *, searching: bool) -> None:
    """After a long build, the first input does not wait for this too."""
    begun = not searching or any(s.executions or s.failures for s in state.fuzz_stats)
    if Stage.CHECK_HARNESSES not in state.workflows.finished_ago and (
        begun or not state.slow_build_seconds
    ):
        plan.add_single(Stage.CHECK_HARNESSES)


def _search_goes_first(state: Snapshot) -> bool:
    """Whether blame's slow builds would keep the search from shallow bugs, or could not finish."""
    # A gate and a goal both wait for the first blame.
    if state.sources_with_base or state.goal.stop_after is not None or not state.cores:
        return False
    fuzzed = sum(s.seconds for s in state.fuzz_stats) / state.cores
    build = state.slow_build_seconds
    return fuzzed < build or state.seconds_left < _BUILDS_TO_BLAME * build


def _run_tests(plan: _Plan, state: Snapshot, *, searching: bool) -> None:
    """The unpatched suite runs once a finding needs it, or the search has had a head start."""
    fuzzed = sum(s.seconds for s in state.fuzz_stats)
    fuzzing = searching and state.fuzz_build_ready and fuzzed >= _HEAD_START_SECONDS
    needed = any(not (f.patch_searched or f.reproduction) for f in state.findings)
    if Stage.TESTS not in state.workflows.finished_ago and (fuzzing or needed):
        plan.add_single(Stage.TESTS)


def _work_on_findings(
    plan: _Plan, state: Snapshot, stages: Mapping[str, Stage | None], most_blamed: float
) -> bool:
    """What is worth more goes first, and what cannot score waits for a free core.

    Returns whether any finding has a stage to go through.
    """
    value = bug_values(state.findings, state.submissions, state.constants)
    in_order = sorted(state.findings, key=lambda finding: (-value[finding.id], finding.found_at))
    due = {f.id: stage for f in in_order if (stage := stages[f.id]) and not _abandoned(state, f)}
    core_is_free = sum(bool(value[key]) for key in due) < max(1, state.cores)
    # The blame of an earlier head is only checked, on builds that are cached.
    known = {finding.id for finding in state.findings if finding.earlier}
    for key, stage in due.items():
        waits = stage is Stage.BLAME and key not in known and plan.count(stage) >= most_blamed
        if not waits and (value[key] or core_is_free):
            plan.add(Workflow(f"finding:{key}", stage, (key,), 1 + round(1000 / (1 + value[key]))))
    return bool(due)


def _next_stage(state: Snapshot, finding: Finding) -> Stage | None:
    findings, entries = state.findings, state.submissions
    if finding.state in (FindingState.NEW, FindingState.BLAME_DUE):
        return Stage.BLAME
    if finding.patch_due:
        # The patch of its commit's first finding may well fix it too.
        first = leader(finding, findings, entries)
        waits = first.id != finding.id and first.patch_due and not _abandoned(state, first)
        return None if waits else Stage.PATCH
    if finding.id in state.with_unreviewed_inputs or untried_siblings(finding, findings, entries):
        return Stage.REVIEW
    if state.can_llm_patch and state.seconds_left > LLM_PATCH_MARGIN_SECONDS:
        own = [entry for entry in entries if entry.finding == finding.id]
        review = awaits_review(finding, own) and not _abandoned(state, finding)
        if review or awaits_model_patch(finding, own):
            return Stage.LLM_PATCH
    return None


def _abandoned(state: Snapshot, finding: Finding) -> str:
    return state.workflows.abandoned.get(f"finding:{finding.id}", "")

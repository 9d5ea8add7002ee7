"""One tick of the scheduler: take a snapshot, decide, and carry the decision out."""

import time
from dataclasses import replace
from functools import cached_property

import structlog

from crs.config import ModelSettings
from crs.domain import HEAD, BuildSpec, BuildVariant, FindingState, InputState
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.report.suspect_coverage import SUSPECT_COVERAGE
from crs.scheduler.decide import decide, decide_submissions
from crs.scheduler.dismissals import Dismissals
from crs.scheduler.llm_tasks import TRIAGE_SUBJECT
from crs.scheduler.snapshot import LlmState, Snapshot, Spending, WorkflowStates
from crs.scheduler.stages import Stage
from crs.scheduler.wiring import Wiring
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.store.records import Records

log = structlog.get_logger()

_LLM_PAUSE_SECONDS = 1.0


class Scheduler:
    """The effects around `decide`: it reads the run's state, and starts workflows."""

    def __init__(
        self, parts: Wiring, workflows: WorkflowTracker, dismissals: Dismissals | None = None
    ) -> None:
        self._parts, self.workflows, self._dismissals = parts, workflows, dismissals
        self._due = 1
        self.searching, self.goal_reached = parts.goal.wanted, False
        self._prepared, self._llm_read_at = False, 0.0
        if not self.searching:
            parts.cores.end_search()

    def tick(self, cores: int) -> bool:
        """`cores` is how many may fuzz. Returns whether anything is left to do."""
        parts, states = self._parts, self.workflows.collect()
        if not self._prepared and {Stage.BUILD, Stage.TRIAGE} <= states.finished_ago.keys():
            self._prepared = True
            parts.clock.reserve_for(parts.builds.build(HEAD).seconds)
            if parts.builds.slow:
                self.workflows.executor.allow_overtaking(parts.builds.config.jobs)
        decision = decide(state := self._snapshot(states, cores))
        if decision.end_search:
            log.info("the search is over", detail=decision.end_search)
            self.searching, self.goal_reached = False, decision.goal_reached
            parts.cores.end_search()
        self.workflows.start(decision.start)
        if not self._prepared:
            return True
        entries = parts.ledger.enter_due(
            parts.constants,
            closing=decision.closing,
            held=decision.held,
            unblamed={finding.id for finding in state.findings if not finding.blame.commit},
            seconds=parts.clock.used,
        )
        submissions = decide_submissions(states, entries, time.time())
        self.workflows.start(submissions.start)
        for key, note in decision.notes.items():
            with parts.store.write() as records:
                records.findings.put(records.findings[key].with_note(note))
        return not (decision.done and submissions.done)

    def _snapshot(self, states: WorkflowStates, cores: int) -> Snapshot:
        """It is taken many times a second, so what can no longer or not yet matter is not read."""
        parts, builds, finished = self._parts, self._parts.builds, states.finished_ago
        state = Snapshot(
            states,
            parts.goal,
            parts.constants,
            self.searching,
            cores,
            round_seconds=builds.settings.fuzz_slice,
            budget=parts.clock.budget,
            seconds_left=parts.clock.left,
            search_seconds_left=parts.clock.search_left,
            sources_with_base=builds.challenge.sources_with_base,
            provisional=self.searching and builds.starts_provisionally,
        )
        if Stage.BUILD not in finished and not state.provisional:
            return state
        fuzz_build, tested = BuildSpec(variant=BuildVariant.FUZZ), Stage.TESTS in finished
        llm_patches = "model" in builds.settings.patch_makers and self._prepared
        state = replace(
            state,
            slow_build_seconds=self._slow_build_seconds if Stage.BUILD in finished else 0,
            fuzz_build_ready=self._prepared and not tested and bool(builds.cached(fuzz_build)),
            can_llm_patch=llm_patches and bool(parts.models and parts.models.usable(LlmJob.PATCH)),
            llm=self._llm_state(parts.models) if parts.models and self._prepared else None,
        )
        with parts.store.read() as records:
            state = replace(
                state,
                fuzz_stats=[s for s in records.fuzz_stats.where() if s.harness in parts.corpora],
                ranked=self.searching and records.ranking_state.exists(),
                new_inputs=records.inputs.count(state=InputState.NEW) + self._replays_due(records),
                unreproduced=records.inputs.where(state=InputState.UNREPRODUCED),
            )
            if not self._prepared:
                return state
            state = _with_findings(state, records)
        dismissed = self._dismissals.covering(state.findings) if self._dismissals else {}
        return replace(state, goal=replace(state.goal, dismissed=dismissed.keys()))

    @cached_property
    def _slow_build_seconds(self) -> float:
        builds = self._parts.builds
        return builds.build(HEAD).seconds if builds.slow else 0

    def _replays_due(self, records: Records) -> int:
        """None become due during a run, so once there are none they are not read again."""
        self._due = self._due and len(records.carried.get_or_empty().due)
        return self._due

    def _llm_state(self, models: LlmClient) -> LlmState | None:
        if not self.searching or time.monotonic() - self._llm_read_at < _LLM_PAUSE_SECONDS:
            return None
        self._llm_read_at = time.monotonic()
        with self._parts.store.read() as records:
            done = records.llm_tasks.get_or_empty().done
            coverage = records.slot(SUSPECT_COVERAGE).get_or_empty().by_commit
            spending = _spending(records, models.settings)
        can_write_inputs = models.usable(LlmJob.POV)
        return LlmState(
            models.settings.llm_jobs,
            models.settings.pov_suspects,
            can_triage=TRIAGE_SUBJECT not in done and models.usable(LlmJob.TRIAGE),
            can_write_inputs=can_write_inputs,
            done=done,
            commits=self._parts.search.ranking.commits if can_write_inputs else (),
            reached={sha for sha, lines in coverage.items() if lines.ran},
            unrun={sha for sha, lines in coverage.items() if lines.missed},
            spending=spending,
        )


def _spending(records: Records, settings: ModelSettings) -> Spending:
    """Calls in flight are left out, since they are reserved at many times their likely cost."""
    costs = records.llm_calls.costs(in_flight=False)
    total, search = sum(costs.values()), costs.get(LlmJob.TRIAGE, 0) + costs.get(LlmJob.POV, 0)
    repaired = sum(key.startswith("finding:") for key in records.llm_calls.usage("subject"))
    return Spending(
        search_limit=settings.llm_budget * (1 - settings.llm_patch_share),
        search=search,
        left=settings.llm_budget - total,
        repair=(total - search) / repaired if repaired else 0,
    )


def _with_findings(state: Snapshot, records: Records) -> Snapshot:
    findings, count = records.findings.where(), records.inputs.count
    settled = (f.id for f in findings if f.patch_searched or f.state is FindingState.UNSTEADY)
    unreviewed = {key for key in settled if count(finding=key, state=InputState.SAME_STACK)}
    return replace(
        state,
        findings=findings,
        with_unreviewed_inputs=unreviewed,
        submissions=records.submissions.where(),
        combination=records.combination.get_or_empty(),
    )

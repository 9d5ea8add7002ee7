"""Deciding what to do next.

The conductor holds no plan. At each tick it reads the store and starts whatever is missing, so a
run resumes from any point in the same way that it goes on.
"""

import time

import structlog

from crs.errors import BadInput
from crs.findings.same_commit import leader, untried_siblings
from crs.findings.states import has_valid_patch
from crs.fuzz.schedule import next_harness
from crs.llm.messages import LlmJob
from crs.model import (
    HEAD,
    BuildSpec,
    BuildVariant,
    Finding,
    FindingState,
    FuzzStats,
    InputState,
    Submission,
    patches_to_combine,
)
from crs.scheduler import workflows
from crs.scheduler.context import Context
from crs.scheduler.goal import Goal
from crs.scheduler.jobs import Jobs
from crs.scheduler.llm_tasks import Dispatcher
from crs.scheduler.workflows import Stage
from crs.scoring.expected_gain import bug_values
from crs.scoring.settings import load_constants
from crs.store.records import Records

log = structlog.get_logger()

_CLOSING_SECONDS = 20
_FAIR_CHANCE = 0.6
_LAST_PLACE = 1001


class Scheduler:
    def __init__(self, context: Context, goal: Goal, jobs: Jobs) -> None:
        self.jobs = jobs
        self.searching = goal.search
        self._context = context
        self._goal = goal
        self._prepared = False
        self._constants = load_constants()
        self._dispatcher = Dispatcher(context, jobs)
        if not goal.search:
            context.cores.end_search()

    @property
    def activity(self) -> list[str]:
        """The stages at work, in the order of the pipeline."""
        return [name for name, stage in workflows.STAGES.items() if self.jobs.of(stage)]

    def tick(self, cores: int) -> bool:
        """`cores` is how many may fuzz. Returns whether anything is left to do."""
        self.jobs.collect()
        if not self._prepare(cores):
            return True
        context = self._context
        can_ask = "model" in context.builds.settings.patch_makers and context.can_ask(LlmJob.PATCH)
        with context.store.read() as records:
            findings = records.findings.where()
            worth = bug_values(findings, sent := records.submissions.where(), self._constants)
            findings.sort(key=lambda finding: (-worth[finding.id], finding.found_at))
            stages = [self._next_stage(records, f, findings, sent, can_ask) for f in findings]
            stats = self._stats(records)
            combination = records.combination.get_or_empty()
            arrivals = self._take_in(records)
        self._search(stats, findings, cores)
        self._check_harnesses(stats)
        self._test_early(stats, findings)
        self._start(list(zip(findings, stages, strict=True)), worth, cores)
        due = arrivals or any(
            stage and f"finding:{finding.id}" not in self.jobs.abandoned
            for finding, stage in zip(findings, stages, strict=True)
        )
        closing = {workflows.SUBMIT.name, workflows.COMBINE.name, workflows.TESTS.name}
        idle = not (self.searching or due) and set(self.activity) <= closing
        if idle and len(patches_to_combine(findings)) > 1 and not combination.is_of(findings):
            self.jobs.ensure("combine", workflows.COMBINE)
        # A commit's patch also waits for the other findings of that commit.
        waits = (f for f, stage in zip(findings, stages, strict=True) if self._holds(f, stage))
        held = [leader(finding, findings, sent).id for finding in waits]
        ending = idle or context.clock.left < _CLOSING_SECONDS
        lines = context.ledger.enter_due(
            self._constants, closing=ending, held=held, seconds=context.clock.used
        )
        waiting = self._submit(lines)
        self._note_abandoned(findings)
        return not idle or waiting or bool(self.jobs.active.keys() - {workflows.TESTS.name})

    def _take_in(self, records: Records) -> bool:
        """Returns whether any input has yet to get a finding, or a reason why it has none."""
        if new := records.inputs.count(state=InputState.NEW):
            self.jobs.ensure("intake", workflows.INTAKE)
        stage = workflows.FOLLOW_UP
        odd = records.inputs.where(state=InputState.UNREPRODUCED)
        # What ran before the crash joins the corpus only at the end of its stretch.
        ended = {s.harness: s.rounds_ended for s in records.fuzz_stats.where()} if odd else {}
        fuzzed = {job.args[0] for job in self.jobs.of(workflows.FUZZ)}
        for item in () if new else odd:
            if item.pov.harness not in fuzzed or ended[item.pov.harness] > item.seen_after:
                self.jobs.ensure(stage.name, stage, item.bucket, priority=_LAST_PLACE)
        return bool(new or (odd and stage.name not in self.jobs.abandoned))

    def _check_harnesses(self, stats: list[FuzzStats]) -> None:
        """After a long build, the first input does not wait for this too."""
        begun = not self.searching or any(s.executions or s.failures for s in stats)
        stage = workflows.HARNESSES
        if stage.name not in self.jobs.finished_at and (begun or not self._context.builds.slow):
            self.jobs.ensure(stage.name, stage)

    def _test_early(self, stats: list[FuzzStats], findings: list[Finding]) -> None:
        """The unpatched suite runs as soon as that no longer holds up the start of the search."""
        if workflows.TESTS.name not in self.jobs.finished_at:
            ready = self._context.builds.cached(BuildSpec(variant=BuildVariant.FUZZ))
            fuzzing = self.searching and ready and any(s.executions for s in stats)
            if fuzzing or any(not (f.patch_searched or f.reproduction) for f in findings):
                self.jobs.ensure(workflows.TESTS.name, workflows.TESTS)

    def _start(
        self, work: list[tuple[Finding, Stage | None]], worth: dict[str, float], cores: int
    ) -> None:
        """What is worth more jumps the queue. What cannot score waits for a free core."""
        due = [(f, s) for f, s in work if s and f"finding:{f.id}" not in self.jobs.abandoned]
        scoring = [f for f, _ in due if worth[f.id]]
        for finding, stage in due:
            if finding in scoring or len(scoring) < max(1, cores):
                place = 1 + round(1000 / (1 + worth[finding.id]))
                self.jobs.ensure(f"finding:{finding.id}", stage, finding.id, priority=place)

    def _prepare(self, cores: int) -> bool:
        if not self._prepared:
            first = (workflows.BUILD, workflows.TRIAGE)
            missing = [stage for stage in first if stage.name not in self.jobs.finished_at]
            for stage in missing:
                self.jobs.ensure(stage.name, stage)
            if not missing:
                self._prepared = True
                self._context.clock.reserve_for(self._context.builds.build(HEAD).seconds)
                if self._context.builds.slow:
                    workflows.allow_overtaking(self._context.builds.config.jobs)
            elif workflows.BUILD not in missing:
                # A long history takes a while to rank, and neither fuzzing nor intake waits for it.
                with self._context.store.read() as records:
                    self._take_in(records)
                    self._check_harnesses(stats := self._stats(records))
                if self.searching:
                    self._fill_lanes(stats, cores)
        return self._prepared

    def _stats(self, records: Records) -> list[FuzzStats]:
        return [s for s in records.fuzz_stats.where() if s.harness in self._context.corpora]

    def _search(self, stats: list[FuzzStats], findings: list[Finding], cores: int) -> None:
        if not self.searching:
            return
        context = self._context
        if reason := self._reason_to_stop(stats, findings):
            log.info(f"the search is over: {reason}")
            self.searching = False
            context.cores.end_search()
            return
        self._dispatcher.tick(findings)
        self._fill_lanes(stats, cores)

    def _fill_lanes(self, stats: list[FuzzStats], cores: int) -> None:
        for lane in range(cores * workflows.LANES_PER_CORE):
            if f"lane:{lane}" in self.jobs.active:
                continue
            running = [job.args[0] for job in self.jobs.of(workflows.FUZZ)]
            if harness := next_harness(stats, running, self._context.builds.settings.fuzz_slice):
                self.jobs.ensure(f"lane:{lane}", workflows.FUZZ, harness)

    def _reason_to_stop(self, stats: list[FuzzStats], findings: list[Finding]) -> str | None:
        if self._context.clock.search_left < 1:
            return "its time is used"
        if self._goal.is_reached(findings, self._context.builds.challenge.sources_with_base):
            self._goal.ended_search = True
            return f"{self._goal.bugs} bugs are known"
        if all(s.broken for s in stats):
            if not (findings or any(s.crashes for s in stats)):
                raise BadInput(f"no harness can be fuzzed: {stats[0].problem}")
            return "no harness can be fuzzed any more"
        return None

    def _holds(self, finding: Finding, stage: Stage | None) -> bool:
        """A doubtful patch waits for the model's, and a poor one for more of the search too."""
        clock = self._context.clock
        early = self.searching and clock.search_left > clock.budget / 4
        poor = finding.repair is not None and finding.repair.chance < _FAIR_CHANCE
        # The stage was read before the ledger is, and a patch may have come in between.
        return stage is not None or (early and poor)

    def _submit(self, lines: list[Submission]) -> bool:
        for line in lines:
            # The longer a verdict takes, the less often it is asked for.
            pause = min(15, 0.2 + (time.time() - line.changed_at) / 8)
            if time.monotonic() - self.jobs.finished_at.get(line.id, -pause) >= pause:
                self.jobs.ensure(line.id, workflows.SUBMIT, line.id)
        return any(line.id not in self.jobs.abandoned for line in lines)

    def _note_abandoned(self, findings: list[Finding]) -> None:
        for finding in findings:
            note = self.jobs.abandoned.get(f"finding:{finding.id}")
            if note and note not in finding.notes:
                with self._context.store.write() as records:
                    records.findings.put(records.findings[finding.id].with_note(note))

    def _next_stage(
        self,
        records: Records,
        finding: Finding,
        findings: list[Finding],
        lines: list[Submission],
        can_ask: bool,
    ) -> Stage | None:
        if finding.state in (FindingState.NEW, FindingState.BLAME_DUE):
            return workflows.BLAME
        if finding.patch_due:
            # The patch of its commit's first finding may well cure it too.
            first = leader(finding, findings, lines)
            busy = first.patch_due and f"finding:{first.id}" not in self.jobs.abandoned
            return None if busy and first.id != finding.id else workflows.PATCH
        placed = records.inputs.count(finding=finding.id, state=InputState.SAME_STACK)
        if placed or untried_siblings(finding, findings, lines):
            return workflows.REVIEW
        if can_ask and finding.state is FindingState.PATCH_SEARCHED and finding.repair:
            own = [line for line in lines if line.finding == finding.id]
            sent = [line.patch for line in own]
            whole = finding.patch and finding.patch.diff not in finding.partial
            sure = whole and not finding.repair.doubt
            if not has_valid_patch(finding, own) and (not sure or finding.patch in sent):
                return workflows.AUTHOR
        return None

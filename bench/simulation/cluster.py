"""The simulated cluster: the Compose file's workers, on a clock that moves in ticks.

The product decides what starts, when the search ends, how wide each queue is and how many cores a
fuzz worker lends. Only the queues themselves and the ledger's entries are modelled here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

from bench.simulation.work import SETTINGS, Activity, Assumptions, Steps, Work, Worker
from crs.domain import FuzzStats, Role, Submission, SubmissionState, WorkerRecord
from crs.scheduler.clock import Clock
from crs.scheduler.cluster.membership import cores_owed
from crs.scheduler.decide import Decision, decide, decide_submissions
from crs.scheduler.snapshot import SearchGoal, Snapshot, Workflow, WorkflowStates
from crs.scheduler.stages import QUEUES, Stage
from crs.scheduler.workflows import queue_widths
from crs.scoring.asc import Constants
from crs.submission.ledger import OPEN
from tests.deploy import stack

TICK = 5
IDLE_AT_FIRST = "Idle during the first build"
IDLE_IN_SEARCH = "Idle during the search"
IDLE_AT_LAST = "Idle after the search"


@dataclass(eq=False)
class _Job:
    """A workflow on a worker. A round that stands by has no activity yet."""

    workflow: Workflow
    worker: Worker
    steps: Steps
    activity: Activity | None = None
    until: float = 0


def _workers() -> Iterator[Worker]:
    for name, service in stack.workers(stack.services("competition", overridden=True)).items():
        role, jobs = Role(stack.role_of(service)), int(service["environment"]["CRS_JOBS"])
        for replica in range(service["deploy"]["replicas"]):
            yield Worker(f"{name}-{replica}", role, stack.node_of(service), jobs)


class Cluster:
    """One run. It adds up seconds by activity, for the cores and for each finding."""

    def __init__(self, assumed: Assumptions) -> None:
        self.work = Work(assumed)
        self.core_seconds: Counter[str] = Counter()
        self.finding_seconds: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.search_ended: float | None = None
        self._workers = list(_workers())
        self._node_cores: Counter[str] = Counter()
        for worker in self._workers:
            self._node_cores[worker.node] += worker.jobs * (worker.role is Role.FUZZ)
        self.cores = self._node_cores.total()
        self._clock = Clock(assumed.run, 0, started=0)
        self._active: dict[str, Workflow] = {}
        self._finished_at: dict[str, float] = {}
        self._queues: dict[str, list[Workflow]] = {queue: [] for queue in QUEUES}
        self._jobs: defaultdict[tuple[Worker, str], list[_Job]] = defaultdict(list)

    def run(self) -> None:
        work = self.work
        with mock.patch("crs.scheduler.clock.time", SimpleNamespace(monotonic=lambda: work.now)):
            while work.now < work.assumed.run:
                for job in self._busy():
                    if job.until <= work.now:
                        self._advance(job)
                work.find_crashes()
                self._schedule()
                self._dequeue()
                self._share_cores()
                self._account()
                work.now += TICK

    def _busy(self) -> list[_Job]:
        return [job for jobs in self._jobs.values() for job in jobs if job.activity]

    def _advance(self, job: _Job) -> None:
        for activity, seconds in job.steps:
            if seconds > 0:
                job.activity, job.until = activity, self.work.now + seconds
                return
        self._end(job)

    def _end(self, job: _Job) -> None:
        workflow = job.workflow
        self._jobs[job.worker, workflow.stage.queue].remove(job)
        del self._active[workflow.subject]
        # `decide` never asks when a round ended, and 384 more entries would only slow each tick.
        if workflow.stage is not Stage.FUZZ:
            self._finished_at[workflow.subject] = self.work.now

    def _schedule(self) -> None:
        work, clock = self.work, self._clock
        ago = {subject: work.now - at for subject, at in self._finished_at.items()}
        if {Stage.BUILD, Stage.TRIAGE} <= ago.keys():
            clock.reserve_for(work.assumed.build)
        fuzzed = ((name, work.fuzzed[name]) for name in map(str, range(work.assumed.harnesses)))
        state = Snapshot(
            WorkflowStates(self._active, ago),
            SearchGoal(),
            Constants(),
            searching=self.search_ended is None,
            cores=self.cores,
            round_seconds=SETTINGS.fuzz_slice,
            budget=clock.budget,
            seconds_left=clock.left,
            search_seconds_left=clock.search_left,
            slow_build_seconds=work.assumed.build,
            fuzz_build_ready=work.is_built("fuzz"),
            fuzz_stats=[FuzzStats(harness=h, seconds=s, executions=s) for h, s in fuzzed],
            new_inputs=work.new_inputs,
            findings=list(work.findings.values()),
            submissions=list(work.submissions.values()),
            combination=work.combination,
        )
        decision = decide(state)
        if decision.end_search:
            self.search_ended = work.now
        self._enter_due(decision)
        entries = [entry for entry in work.submissions.values() if entry.state in OPEN]
        for workflow in (
            *decision.start,
            *decide_submissions(state.workflows, entries, work.now).start,
        ):
            self._active[workflow.subject] = workflow
            self._queues[workflow.stage.queue].append(workflow)

    def _enter_due(self, decision: Decision) -> None:
        ledger, now = self.work.submissions, self.work.now
        for key, finding in self.work.findings.items():
            discovery, free = ledger.get(f"vd:{key}"), decision.closing or key not in decision.held
            if finding.proved and not discovery:
                entry = Submission(kind="vd", subject=key, finding=key, pov=finding.pov)
            elif finding.patch and free and f"gp:{key}" not in ledger:
                if ledger[f"vd:{key}"].state is not SubmissionState.ACCEPTED:
                    continue
                entry = Submission(kind="gp", subject=key, finding=key, patch=finding.patch)
            else:
                continue
            ledger[entry.id] = entry.replace(entered_at=now, changed_at=now)

    def _dequeue(self) -> None:
        """Whichever worker with room polls first gets the workflow, so that is left to chance."""
        for queue, waiting in self._queues.items():
            if not waiting:
                continue
            waiting.sort(key=lambda workflow: workflow.priority)
            role, _ = QUEUES[queue]
            widths = {w: queue_widths(w.jobs)[queue] for w in self._workers if w.role is role}
            while waiting and (
                free := [w for w, width in widths.items() if len(self._jobs[w, queue]) < width]
            ):
                workflow, worker = waiting.pop(0), self.work.random.choice(free)
                steps = self.work.stages[workflow.stage](worker, *workflow.args)
                self._jobs[worker, queue].append(job := _Job(workflow, worker, steps))
                if workflow.stage is not Stage.FUZZ:
                    self._advance(job)

    def _share_cores(self) -> None:
        """As `Cores` does: the newest rounds give way, and those that stand by fill in."""
        roster = [
            WorkerRecord(
                id=w.name,
                role=w.role,
                node=w.node,
                jobs=w.jobs,
                busy=min(w.jobs, len(self._jobs[w, "blame"]) + len(self._jobs[w, "patch"])),
            )
            for w in self._workers
        ]
        for worker in self._workers:
            if not (rounds := self._jobs[worker, "fuzz"]):
                continue
            spare = worker.jobs - cores_owed(roster, worker.name)
            if self.search_ended is not None:
                spare = 0
            for place, job in enumerate(list(rounds)):
                if place < spare and not job.activity:
                    self._advance(job)
                elif place >= spare and (job.activity or self.search_ended is not None):
                    self._end(job)

    def _account(self) -> None:
        """A job counts as one core. Where a node has more jobs than cores, rounds go short."""
        free = self._node_cores.copy()
        for job in sorted(self._busy(), key=lambda job: job.worker.role is Role.FUZZ):
            if free[job.worker.node] and job.activity:
                free[job.worker.node] -= 1
                self.core_seconds[job.activity] += TICK
                if job.activity is Activity.FUZZING:
                    self.work.fuzzed[job.workflow.args[0]] += TICK
                elif job.workflow.stage in (Stage.BLAME, Stage.PATCH):
                    self.finding_seconds[job.workflow.args[0]][job.activity] += TICK
        idle = IDLE_IN_SEARCH if self.work.is_built("head") else IDLE_AT_FIRST
        self.core_seconds[idle if self.search_ended is None else IDLE_AT_LAST] += (
            TICK * free.total()
        )

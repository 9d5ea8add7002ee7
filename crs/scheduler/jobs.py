"""The workflows under way: at most one for each subject."""

import time
import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import structlog
from dbos import DBOS, SetEnqueueOptions, SetWorkflowID

from crs.errors import BadInput, BrokenEnvironment, CrsError, with_detail
from crs.scheduler.workflows import STAGES, Stage, wake
from crs.store.format_version import newer_release

log = structlog.get_logger()

_OPEN = ["PENDING", "ENQUEUED"]
_ATTEMPTS = 3
# Without these there is no run. Any other failure concerns one finding or submission.
_VITAL = ("triage", "fuzz", "intake")


@dataclass(frozen=True)
class Job:
    stage: Stage
    args: tuple[str, ...]
    workflow_id: str


class Jobs:
    """A subject is whatever two workflows must not work on at once, such as one finding.

    When `patient`, a failure of the machine is tried again for ever: nobody is there to restart.
    """

    def __init__(self, *, patient: bool = False) -> None:
        self._patient = patient
        self._not_before: dict[str, float] = {}
        self._retired: set[str] = set()
        self.active: dict[str, Job] = {}
        self.finished_at: dict[str, float] = {}
        self.abandoned: dict[str, str] = {}
        self._failures: Counter[str] = Counter()
        for status in DBOS.list_workflows(status=_OPEN, load_output=False):
            if status.name not in STAGES:
                raise newer_release("the stored run", f"it has the stage {status.name!r}")
            if not isinstance(status.input, dict | None):
                raise BadInput(f"the stored run is damaged: cannot read {status.workflow_id!r}")
            args = tuple(status.input["args"]) if status.input else ()
            subject = status.workflow_id.rpartition("/")[0]
            self.active[subject] = Job(STAGES[status.name], args, status.workflow_id)

    def ensure(self, subject: str, stage: Stage, *args: str, priority: int | None = None) -> None:
        """Within a queue, the lowest `priority` goes first."""
        rested = time.monotonic() >= self._not_before.get(subject, 0)
        if rested and subject not in self.active and subject not in self.abandoned:
            job = Job(stage, args, f"{subject}/{uuid.uuid4().hex}")
            with SetWorkflowID(job.workflow_id), SetEnqueueOptions(priority=priority):
                DBOS.enqueue_workflow(stage.queue, stage.workflow, *args)
            self.active[subject] = job
            wake(stage.queue)

    def of(self, stage: Stage) -> list[Job]:
        return [job for job in self.active.values() if job.stage is stage]

    def take_over(self, workers: Iterable[str]) -> None:
        """From the next `collect` on, hand these workers' workflows back to their queues."""
        self._retired.update(workers)

    def collect(self) -> None:
        """Note the workflows that have ended. Raises a failure that ends the run."""
        subjects = {job.workflow_id: subject for subject, job in self.active.items()}
        if not subjects:
            return
        for status in DBOS.list_workflows(workflow_ids=list(subjects), load_input=False):
            subject = subjects[status.workflow_id]
            job = self.active[subject]
            if status.status == "PENDING" and status.executor_id in self._retired:
                log.info(f"taking over {job.stage.name}", subject=subject, was=status.executor_id)
                DBOS.resume_workflow(job.workflow_id, queue_name=job.stage.queue)
            if status.status == "ENQUEUED":
                wake(job.stage.queue)
            if status.status in _OPEN:
                continue
            del self.active[subject]
            if status.status != "SUCCESS":
                self._failed(subject, job, status.error or RuntimeError(status.status))
            elif status.output is not False:
                self.finished_at[subject] = time.monotonic()
                self._failures.pop(subject, None)

    def _failed(self, subject: str, job: Job, error: Exception) -> None:
        if isinstance(error, BadInput) and job.stage.queue == "triage":
            raise error
        # Only our own errors are worded to stand without their type.
        cause = str(error) if isinstance(error, CrsError) else repr(error)
        log.warning(f"{job.stage.name} failed: {cause}", subject=subject)
        self._failures[subject] += 1
        if self._patient and (isinstance(error, CrsError | OSError) or job.stage.queue in _VITAL):
            self._not_before[subject] = time.monotonic() + min(30, self._failures[subject])
            return
        if self._failures[subject] < _ATTEMPTS:
            return
        if job.stage.queue in _VITAL:
            raise BrokenEnvironment(f"{job.stage.name} keeps failing: {cause}")
        self.abandoned[subject] = with_detail(f"{job.stage.name} failed {_ATTEMPTS} times", cause)

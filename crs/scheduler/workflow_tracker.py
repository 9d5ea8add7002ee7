"""Starting workflows, and keeping track of how they end."""

import time
import uuid
from collections import Counter
from collections.abc import Iterable

import structlog
from dbos import DBOS, EnqueueOptions, WorkflowStatus

from crs.errors import BadInput, BrokenEnvironment, with_detail
from crs.scheduler.snapshot import Workflow, WorkflowStates
from crs.scheduler.stages import Stage
from crs.scheduler.workflow_migration import VERSION, migrate_workflows
from crs.scheduler.workflows import Executor, Fault

log = structlog.get_logger()

_OPEN = ["PENDING", "ENQUEUED"]
_ATTEMPTS = 3
# Without these there is no run. Any other failure concerns one finding or submission.
_VITAL_QUEUES = ("triage", "fuzz", "intake")


class WorkflowTracker:
    """The scheduler's view of the workflows of every process.

    When `patient`, a failure of the machine is tried again for ever: nobody is there to restart.
    Retries are not DBOS's, which would hold the queue's place, and repeat a choice that may be
    stale on a worker that may be the cause.
    """

    def __init__(self, executor: Executor, *, patient: bool = False) -> None:
        self.executor = executor
        self._patient = patient
        self._active: dict[str, Workflow] = {}
        self._finished_at: dict[str, float] = {}
        self._not_before: dict[str, float] = {}
        self._abandoned: dict[str, str] = {}
        self._failures: Counter[str] = Counter()
        self._retired: set[str] = set()
        migrate_workflows()
        for status in DBOS.list_workflows(status=_OPEN, app_version=VERSION, load_output=False):
            if not isinstance(status.input, dict | None):
                raise BadInput(f"the stored run is damaged: cannot read {status.workflow_id!r}")
            args = tuple(status.input["args"]) if status.input else ()
            subject = status.workflow_id.rpartition("/")[0]
            self._active[status.workflow_id] = Workflow(subject, Stage(status.name), args)

    @property
    def activity(self) -> list[Stage]:
        """The stages at work, in the order of the pipeline."""
        return [stage for stage in Stage if any(w.stage is stage for w in self._active.values())]

    def start(self, workflows: Iterable[Workflow]) -> None:
        for workflow in workflows:
            options: EnqueueOptions = {
                "workflow_name": workflow.stage,
                "queue_name": workflow.stage.queue,
                "workflow_id": f"{workflow.subject}/{uuid.uuid4().hex}",
                "app_version": VERSION,
                # This covers another scheduler's workflows, but only within one queue. A finding
                # moves among three, so `decide` keeps to one workflow a subject too.
                "deduplication_id": workflow.subject,
                "duplication_policy": "return-existing",
            }
            if workflow.priority:
                options["priority"] = workflow.priority
            handle = DBOS.enqueue_workflow_with_options(options, *workflow.args)
            self._active[handle.workflow_id] = workflow
            self.executor.wake(workflow.stage.queue)

    def take_over(self, workers: Iterable[str]) -> None:
        """From the next `collect` on, hand these workers' workflows back to their queues."""
        self._retired.update(workers)

    def collect(self) -> WorkflowStates:
        """Note the workflows that have ended. Raises a failure that ends the run."""
        # DBOS's handles and `wait_first` poll too, and they block. This is one query.
        ids = list(self._active)
        for status in DBOS.list_workflows(workflow_ids=ids, load_input=False) if ids else ():
            self._update(self._active[status.workflow_id], status)
        now = time.monotonic()
        return WorkflowStates(
            active={workflow.subject: workflow for workflow in self._active.values()},
            finished_ago={subject: now - at for subject, at in self._finished_at.items()},
            abandoned=dict(self._abandoned),
            backing_off={subject for subject, until in self._not_before.items() if now < until},
        )

    def _update(self, workflow: Workflow, status: WorkflowStatus) -> None:
        subject, queue = workflow.subject, workflow.stage.queue
        if status.status == "PENDING" and status.executor_id in self._retired:
            log.info("taking over", detail=status.name, subject=subject, was=status.executor_id)
            DBOS.resume_workflow(status.workflow_id, queue_name=queue)
        if status.status == "ENQUEUED":
            self.executor.wake(queue)
        if status.status in _OPEN:
            return
        del self._active[status.workflow_id]
        if status.status != "SUCCESS":
            fault = getattr(status.error, "code", None)
            self._failed(workflow, fault, str(status.error or status.status))
        elif status.output is not False:
            self._finished_at[subject] = time.monotonic()
            self._failures.pop(subject, None)

    def _failed(self, workflow: Workflow, fault: object, cause: str) -> None:
        subject, stage = workflow.subject, workflow.stage
        vital = stage.queue in _VITAL_QUEUES and stage is not Stage.RERANK
        if fault == Fault.INPUT and stage.queue == "triage":
            raise BadInput(cause)
        log.warning("a stage failed", detail=cause, stage=stage, subject=subject)
        self._failures[subject] += 1
        if self._patient and (vital or fault in (Fault.INPUT, Fault.MACHINE)):
            self._not_before[subject] = time.monotonic() + min(30, self._failures[subject])
        elif self._failures[subject] >= _ATTEMPTS:
            if vital:
                raise BrokenEnvironment(f"{stage} keeps failing: {cause}")
            self._abandoned[subject] = with_detail(f"{stage} failed {_ATTEMPTS} times", cause)

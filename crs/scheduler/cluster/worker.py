"""One service of a cluster. It runs the same workflows as `crs run`, from some of the queues."""

import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path

import structlog
from sqlalchemy import URL, Engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from crs import cancellation
from crs.build.manager import BuildManager
from crs.challenge.challenge import Challenge
from crs.challenge.wait import keep_image, wait_for, wait_for_challenge, wait_for_image
from crs.config import ModelSettings, WorkerSettings
from crs.domain import Record, Role, SandboxChoice
from crs.errors import BadInput, BrokenEnvironment, Replaced, Stopped, headline
from crs.llm.client import LlmClient
from crs.platforms.factory import clear_worker, open_builds, open_challenge
from crs.scheduler.clock import Clock
from crs.scheduler.cluster.health import Health
from crs.scheduler.cluster.membership import Membership
from crs.scheduler.cores import Cores
from crs.scheduler.loop import Scheduler
from crs.scheduler.run_record import ReportPublisher, describe_run, open_run_record
from crs.scheduler.snapshot import SearchGoal
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.wiring import Wiring, submit_steps
from crs.scheduler.workflow_migration import refuse_newer_workflows
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.scheduler.workflows import launched
from crs.scoring.asc import Constants
from crs.store.database import Unreachable, open_postgres, postgres_url, problem_of
from crs.store.files import Blobs
from crs.store.output_folder import OutputFolder
from crs.store.records import Key, Store
from crs.store.roster import Roster
from crs.submission.client import TIMEOUT, IapiClient
from crs.submission.ledger import Ledger

log = structlog.get_logger()

_TICK_SECONDS = 0.15
_REPORT_SECONDS = 1.0


class _Deadline(Record):
    """Fixed by the first worker to reach the database, so that no restart moves the deadline."""

    began: float
    seconds: float


_DEADLINE = Key("deadline", _Deadline)


def work(
    role: Role,
    settings: WorkerSettings,
    models: ModelSettings,
    constants: Constants,
    health: Health,
    *,
    until_done: bool,
) -> None:
    """Serve until the run is over, then idle, since a worker that exits is restarted."""
    try:
        with suppress(Stopped), ExitStack() as stack:
            _Worker(role, settings, models, constants, stack).serve(health)
    except DBAPIError as error:
        # A half-joined worker may already hold workflows. Its successor starts under a new name.
        raise BrokenEnvironment(f"the database failed: {problem_of(error)}") from None
    except OSError as error:
        raise BrokenEnvironment(str(error)) from None
    if not cancellation.current().by_signal.is_set():
        log.info("the run is over")
        health.note("finished")
        if not until_done:
            cancellation.current().by_signal.wait()


class _Worker:
    """It joins the cluster when it is made, and leaves with the `stack`."""

    def __init__(
        self,
        role: Role,
        settings: WorkerSettings,
        models: ModelSettings,
        constants: Constants,
        stack: ExitStack,
    ) -> None:
        self.role, self.settings = role, settings
        self._cancel = cancellation.current()
        self._parts: Wiring | None = None
        self._scheduler: Scheduler | None = None
        self._cleared: set[str] = set()
        self._synced, self._trouble = 0.0, ""

        name = f"{role}-{uuid.uuid4().hex[:8]}"
        url = postgres_url(settings.database_url)
        if role is Role.SUBMIT and not settings.iapi_url:
            raise BadInput("AIXCC_API_HOSTNAME is not set, so there is nowhere to submit")
        folder = OutputFolder(_writable(settings.scratch) / "crs")

        engine, roster = _connect(url, connections=6), Roster(_connect(url, connections=1), name)
        refuse_newer_workflows(engine)
        self.store = store = RunStore(engine, Blobs(folder.state / "blobs"))
        self.clock = clock = _clock(store, roster, settings.time)

        challenge = wait_for_challenge(
            settings.cp_root, partial(open_challenge, scratch=folder.scratch), settings
        )
        self.cores = cores = Cores(settings.cores)
        client = IapiClient(settings.iapi_url or "")
        ledger = Ledger(store, client, challenge.project.cp_name, sender=name)
        steps, news = submit_steps(ledger), threading.Event()
        if role is not Role.SUBMIT:
            builds = _open_builds(challenge, settings, name, stack)
            llm = LlmClient(models, store) if models.enabled else None
            corpora = folder.corpora(challenge.project.harnesses)
            goal = SearchGoal(stop_after=settings.stop_after)
            self._parts = Wiring(
                store, builds, cores, clock, ledger, llm, corpora, folder.root, goal, constants
            )
            steps = self._parts.steps()

        self.membership = Membership(roster, cores, settings.lease)
        stack.enter_context(self.membership.joined(role, settings.node, settings.cores))
        store.fence = name
        database = url.render_as_string(hide_password=False)
        launch = launched(steps, news, database, settings.cores, [role], name)
        self._executor = stack.enter_context(launch)
        left = round(clock.left)
        log.info("joined", name=name, node=settings.node, jobs=settings.cores, seconds_left=left)

    def serve(self, health: Health) -> None:
        try:
            with self.clock.alarm():
                while not self._cancel.wait(_TICK_SECONDS):
                    health.note("working")
                    self._tick()
        finally:
            self._cancel.set()
            self._executor.drain(TIMEOUT if self.role is Role.SUBMIT else 5)
        if self.membership.replaced:
            raise BrokenEnvironment("this worker was silent for too long, and has been replaced")
        if self.role is Role.TRIAGE and self.clock.left <= 0:
            # Every triage worker does this, in case the scheduler died at the last moment.
            self._finish()

    def _tick(self) -> None:
        try:
            due = time.monotonic() - self._synced > _REPORT_SECONDS
            if due:
                self._synced = time.monotonic()
                self._follow_run()
            if self.membership.schedules and not self._cancel.is_set():
                self._schedule(publish=due)
            self._trouble = ""
        except Replaced:
            self.membership.replaced = True
            self._cancel.set()
        except Stopped:
            pass
        except (SQLAlchemyError, OSError, BrokenEnvironment) as error:
            if (trouble := headline(error)) != self._trouble:
                log.warning("held up", detail=trouble)
            self._trouble = trouble

    def _follow_run(self) -> None:
        with self.store.read() as records:
            run = records.run.get()
        if run and not run.searching:
            self.cores.end_search()
        if run and run.status in ("finished", "incomplete"):
            self._cancel.set()
        elif self._parts:
            for member in self.membership.members:
                here = member.node == self.settings.node
                if member.retired and here and member.id not in self._cleared:
                    self._cleared.add(member.id)
                    clear_worker(self._parts.builds, member.id)

    def _schedule(self, *, publish: bool) -> None:
        assert self._parts
        membership, publisher = self.membership, self._publisher
        if self._scheduler is None:
            log.info("scheduling the run")
            self._parts.reopen()
            self._scheduler = Scheduler(self._parts, WorkflowTracker(self._executor, patient=True))
        scheduler = self._scheduler
        scheduler.workflows.take_over(member.id for member in membership.members if member.retired)
        cores = sum(member.jobs for member in membership.live if member.role is Role.FUZZ)
        if not scheduler.tick(cores):
            self._finish()
            self._cancel.set()
        elif publish:
            publisher.publish("running", searching=scheduler.searching)

    def _finish(self) -> None:
        goal_reached = bool(self._scheduler and self._scheduler.goal_reached)
        self._publisher.publish("finished", goal_reached=goal_reached)

    @cached_property
    def _publisher(self) -> ReportPublisher:
        assert self._parts
        new = describe_run(self._parts.builds, embedded=False)
        record = open_run_record(self.store, new, "CRS_DATABASE_URL")
        return ReportPublisher(self._parts, record)


def _connect(url: URL, connections: int) -> Engine:
    opening = partial(open_postgres, url, connections)
    return wait_for("waiting for the database", opening, Unreachable)


def _writable(scratch: Path) -> Path:
    try:
        with tempfile.TemporaryFile(dir=scratch):
            return scratch.resolve()
    except OSError as error:
        raise BadInput(
            f"AIXCC_CRS_SCRATCH_SPACE: cannot write to {scratch}: {error.strerror}"
        ) from None


def _clock(store: Store, roster: Roster, seconds: float) -> Clock:
    with store.write() as records:
        deadline = records.slot(_DEADLINE).get() or _Deadline(began=roster.now(), seconds=seconds)
        records.slot(_DEADLINE).put(deadline)
    return Clock(deadline.seconds, 0, started=time.monotonic() - (roster.now() - deadline.began))


def _open_builds(
    challenge: Challenge, settings: WorkerSettings, name: str, stack: ExitStack
) -> BuildManager:
    if settings.sandbox in (SandboxChoice.IMAGE, SandboxChoice.DOCKER):
        wait_for_image(challenge, settings)
        cancellation.start_thread(keep_image, challenge, settings)
    opening = open_builds(
        challenge, settings.sandbox, settings, settings.cores, name, settings.node
    )
    return stack.enter_context(opening)

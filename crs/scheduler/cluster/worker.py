"""One service of a cluster. It runs the same workflows as `crs run`, from some of the queues."""

import tempfile
import time
import uuid
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import structlog
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from crs import cancellation
from crs.build.manager import BuildManager
from crs.challenge.challenge import Challenge
from crs.challenge.wait import keep_image, wait_for, wait_for_challenge, wait_for_image
from crs.config import ModelSettings, WorkerSettings, load
from crs.errors import BadInput, BrokenEnvironment, Replaced, Stopped, headline
from crs.llm.client import LlmClient
from crs.model import Record, Role, SandboxChoice
from crs.platforms.factory import clear_worker, open_builds, open_challenge
from crs.platforms.registry import platform_of
from crs.scheduler import workflows
from crs.scheduler.clock import Clock
from crs.scheduler.cluster.health import Health
from crs.scheduler.cluster.membership import Membership
from crs.scheduler.context import Context
from crs.scheduler.cores import Cores
from crs.scheduler.goal import Goal
from crs.scheduler.jobs import Jobs
from crs.scheduler.run_record import Publisher, begin
from crs.scheduler.scheduler import Scheduler
from crs.scheduler.steps.prepare import reopen
from crs.store.database import Unreachable, open_postgres, postgres_url, problem_of
from crs.store.files import Blobs
from crs.store.output_folder import Folder
from crs.store.records import Key, Store
from crs.store.roster import Roster
from crs.submission.client import TIMEOUT, IapiClient
from crs.submission.ledger import Ledger

log = structlog.get_logger()

_BUILDERS = (Role.TRIAGE, Role.FUZZ, Role.POV, Role.PATCH)
_TICK_SECONDS = 0.15
_REPORT_SECONDS = 1.0


class _Round(Record):
    """Fixed by the first worker to reach the database, so that no restart moves the deadline."""

    began: float
    seconds: float


_ROUND = Key("deadline", _Round)


def work(role: Role, settings: WorkerSettings, health: Health, *, until_done: bool) -> None:
    """Serve until the run is over, then idle, since a worker that exits is restarted."""
    try:
        with suppress(Stopped), ExitStack() as stack:
            worker = _assemble(role, settings, stack)
            worker.serve(health)
    except DBAPIError as error:
        # A half-joined worker may already hold workflows. Its successor starts under a new name.
        raise BrokenEnvironment(f"the database failed: {problem_of(error)}") from None
    except OSError as error:
        raise BrokenEnvironment(str(error)) from None
    if not cancellation.current().by_signal.is_set():
        log.info("the run is over")
        health.turn("finished")
        while not (until_done or cancellation.current().by_signal.wait(1)):
            pass


@dataclass
class _Worker:
    role: Role
    settings: WorkerSettings
    context: Context
    membership: Membership

    def __post_init__(self) -> None:
        self._scheduler: Scheduler | None = None
        self._publisher: Publisher | None = None
        self._cleared: set[str] = set()
        self._goal = Goal(bugs=self.settings.stop_after)
        self._synced = 0.0
        self._trouble = ""

    def serve(self, health: Health) -> None:
        clock = self.context.clock
        clock.start_alarm()
        try:
            while not cancellation.current().wait(_TICK_SECONDS):
                health.turn()
                self._turn()
        finally:
            cancellation.current().set()
            workflows.drain(TIMEOUT if self.role is Role.SUBMIT else 5)
        if self.membership.replaced:
            raise BrokenEnvironment("this worker was silent for too long, and has been replaced")
        if self.role is Role.TRIAGE and clock.left <= 0:
            # Every triage worker does this, in case the conductor died at the last moment.
            self._publishing().publish("finished")

    def _turn(self) -> None:
        try:
            due = time.monotonic() - self._synced > _REPORT_SECONDS
            if due:
                self._synced = time.monotonic()
                self._follow()
            if self.membership.conducts and not cancellation.current().is_set():
                self._conduct(publish=due)
            self._trouble = ""
        except Replaced:
            self.membership.replaced = True
            cancellation.current().set()
        except Stopped:
            pass
        except (SQLAlchemyError, OSError, BrokenEnvironment) as error:
            if (trouble := headline(error)) != self._trouble:
                log.warning(f"held up: {trouble}")
            self._trouble = trouble

    def _follow(self) -> None:
        with self.context.store.read() as records:
            run = records.run.get()
        if run and not run.searching:
            self.context.cores.end_search()
        if run and run.status in ("finished", "incomplete"):
            cancellation.current().set()
        elif self.role in _BUILDERS:
            for member in self.membership.members:
                if (
                    member.retired
                    and member.node == self.settings.node
                    and member.id not in self._cleared
                ):
                    self._cleared.add(member.id)
                    clear_worker(self.context.builds, member.id)

    def _conduct(self, *, publish: bool) -> None:
        membership, publisher = self.membership, self._publishing()
        if self._scheduler is None:
            log.info("conducting the run")
            reopen(self.context)
            self._scheduler = Scheduler(self.context, self._goal, Jobs(patient=True))
        scheduler = self._scheduler
        scheduler.jobs.take_over(member.id for member in membership.members if member.retired)
        cores = sum(member.jobs for member in membership.live if member.role is Role.FUZZ)
        if not scheduler.tick(cores):
            publisher.publish("finished")
            cancellation.current().set()
        elif publish:
            publisher.publish("running", searching=scheduler.searching)

    def _publishing(self) -> Publisher:
        if self._publisher is None:
            context = self.context
            record = begin(context.store, context.builds, "CRS_DATABASE_URL", embedded=False)
            self._publisher = Publisher(context, record, self._goal)
        return self._publisher


def _assemble(role: Role, settings: WorkerSettings, stack: ExitStack) -> _Worker:
    name = f"{role}-{uuid.uuid4().hex[:8]}"
    url = postgres_url(settings.database_url)
    if role is Role.SUBMIT and not settings.iapi_url:
        raise BadInput("AIXCC_API_HOSTNAME is not set, so there is nowhere to submit")
    folder = Folder(_writable(settings.scratch) / "crs")
    models = load(ModelSettings)

    engine = wait_for(
        "waiting for the database", lambda: open_postgres(url, connections=6), Unreachable
    )
    roster = Roster(
        wait_for(
            "waiting for the database", lambda: open_postgres(url, connections=1), Unreachable
        ),
        name,
    )
    store = Store(engine, Blobs(folder.state / "blobs"))
    clock = _clock(store, roster, settings.time)

    challenge = wait_for_challenge(
        settings.cp_root, partial(open_challenge, scratch=folder.scratch), settings
    )
    cores = Cores(settings.cores)

    @cache
    def get_builds() -> BuildManager:
        builds = _open_builds(challenge, settings, name, stack)
        builds.core_policy = cores
        return builds

    if role in _BUILDERS:
        get_builds()
    membership = Membership(roster, cores, settings.lease)
    context = Context(
        get_builds=get_builds,
        engine=platform_of(challenge.project).engine,
        store=store,
        ledger=Ledger(
            store, IapiClient(settings.iapi_url or ""), challenge.project.cp_name, sender=name
        ),
        clock=clock,
        cores=cores,
        corpora=folder.corpora(challenge.project.harnesses),
        out=folder.root,
        models=LlmClient(models, store) if models.enabled else None,
    )
    stack.enter_context(membership.joined(role, settings.node, settings.cores))
    store.fence = name
    database = url.render_as_string(hide_password=False)
    stack.enter_context(workflows.launched(context, database, settings.cores, [role], name))
    log.info(
        "joined", name=name, node=settings.node, jobs=settings.cores, seconds_left=round(clock.left)
    )
    return _Worker(role, settings, context, membership)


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
        terms = records.slot(_ROUND).get() or _Round(began=roster.now(), seconds=seconds)
        records.slot(_ROUND).put(terms)
    return Clock(terms.seconds, 0, started=time.monotonic() - (roster.now() - terms.began))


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

"""The stages as DBOS workflows.

A workflow takes only keys, and each of its steps reads the store to see what is left to do. So a
workflow may be recovered, repeated or run by another process, and nothing is done twice.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

import structlog
from dbos import DBOS, Queue
from sqlalchemy.exc import SQLAlchemyError

from crs.errors import BrokenEnvironment, CrsError, Stopped, headline
from crs.model import Role
from crs.scheduler.context import Context
from crs.scheduler.safe_unpickle import restrict_pickles
from crs.scheduler.steps import blame, fuzz, intake, llm, patch, prepare, reproduce, review
from crs.store.database import IDLE_SECONDS

log = structlog.get_logger()

# Recovery takes up only workflows of the same version. So that stored runs resume, it stays,
# and a workflow's steps change only at their end.
_VERSION = "1"
_POLL_SECONDS = 0.1
# Polling eight queues that often costs a fifth of a core. A lone process wakes its own instead.
_LONE_POLL_SECONDS = 3.0
_contexts: list[Context] = []
_running: set[int] = set()
_served: dict[str, Queue] = {}

_QUEUES = {
    Role.TRIAGE: ("triage",),
    Role.FUZZ: ("fuzz",),
    Role.POV: ("pov",),
    Role.PATCH: ("intake", "blame", "patch", "author"),
    Role.SUBMIT: ("submit",),
}
# The other queues are as wide as the worker has cores.
_WIDTHS = {"triage": 2, "intake": 1, "submit": 4, "pov": 16, "author": 4}
_OVERTAKERS = 2
LANES_PER_CORE = 2
"""One stretch fuzzes and the next stands by, so that no core waits for the queue."""


@dataclass(frozen=True)
class Stage:
    name: str
    queue: str
    workflow: Callable[..., bool]
    """Returns False if it was stopped before its end."""


def _stage(name: str, queue: str, *actions: Callable[..., None]) -> Stage:
    def as_step(action: Callable[..., None]) -> Callable[..., None]:
        @DBOS.step(name=f"{name}.{action.__name__}")
        def step(*args: str) -> None:
            _running.add(threading.get_ident())
            try:
                with _contexts[-1].cancel.active() as cancel:
                    cancel.check()
                    action(_contexts[-1], *args)
            except Exception as error:
                if isinstance(error, SQLAlchemyError):
                    raise BrokenEnvironment(f"the database: {headline(error)}") from None
                # DBOS keeps the exception, and loses its traceback.
                if not isinstance(error, Stopped | CrsError):
                    log.debug(f"{name} raised an exception", exc_info=True)
                raise
            finally:
                _running.discard(threading.get_ident())

        return step

    steps = [as_step(action) for action in actions]

    @DBOS.workflow(name=name)
    def workflow(*args: str) -> bool:
        try:
            for step in steps:
                step(*args)
        except Stopped:
            return False
        finally:
            _contexts[-1].news.set()
        return True

    return Stage(name, queue, workflow)


def _advance(context: Context, key: str) -> None:
    context.ledger.advance(key)


BUILD = _stage("build", "triage", prepare.build_head, prepare.sow_seeds)
HARNESSES = _stage("check harnesses", "triage", prepare.check_harnesses)
TRIAGE = _stage("triage", "triage", prepare.rank_commits)
TESTS = _stage("tests", "triage", patch.run_unpatched_tests)
FUZZ = _stage("fuzz", "fuzz", fuzz.fuzz)
INTAKE = _stage("intake", "intake", intake.take_in)
FOLLOW_UP = _stage("follow up", "blame", reproduce.follow_up)
BLAME = _stage("blame", "blame", blame.settle_pov, blame.assign_blame)
PATCH = _stage("patch", "patch", patch.find_patch)
REVIEW = _stage("review", "patch", review.review)
SUBMIT = _stage("submit", "submit", _advance)

OPINION = _stage("read commits", "pov", llm.read_commits)
SEED = _stage("write seeds", "pov", llm.seed_harness)
HUNT = _stage("write inputs", "pov", llm.hunt_commit)
AUTHOR = _stage("write a patch", "author", patch.ask_for_patch)
COMBINE = _stage("combine", "patch", patch.combine_patches)

_SEARCH = (BUILD, HARNESSES, TRIAGE, TESTS, OPINION, SEED, HUNT, FUZZ)
_IN_ORDER = (*_SEARCH, INTAKE, FOLLOW_UP, BLAME, PATCH, AUTHOR, REVIEW, COMBINE, SUBMIT)
STAGES = {stage.name: stage for stage in _IN_ORDER}


@contextmanager
def launched(
    context: Context,
    database_url: str,
    jobs: int,
    roles: Iterable[Role] = Role,
    name: str = "local",
) -> Iterator[None]:
    """Serve the queues of some roles, beginning with the workflows that were left under `name`."""
    served = [queue for role in roles for queue in _QUEUES[role]]
    widths = {**_WIDTHS, "fuzz": jobs * LANES_PER_CORE}
    lone = set(served) == set(chain(*_QUEUES.values()))
    _contexts.append(context)
    restrict_pickles()
    DBOS(
        config={
            "name": "crs",
            "system_database_url": database_url,
            "application_version": _VERSION,
            "executor_id": name,
            "max_executor_threads": sum(widths.get(queue, jobs) for queue in served) + 12,
            "sys_db_pool_size": 6,
            "sys_db_idle_transaction_timeout_sec": IDLE_SECONDS,
            "console_log_level": "CRITICAL",
            "log_level": "WARNING",
        }
    )
    try:
        DBOS.listen_queues(served)
        DBOS.launch()
        for queue in chain(*_QUEUES.values()):
            registered = DBOS.register_queue(
                queue,
                worker_concurrency=widths.get(queue, jobs),
                polling_interval_sec=_LONE_POLL_SECONDS if lone else _POLL_SECONDS,
                on_conflict="always_update" if queue in served else "never_update",
            )
            _served.update({queue: registered} if queue in served else {})
        for queue in served:
            wake(queue)
        yield
    finally:
        _served.clear()
        DBOS.destroy()


def wake(queue: str) -> None:
    """Have this process look at a queue now, if it serves it."""
    if queue in _served:
        DBOS.wake_queue(queue)


def allow_overtaking(jobs: int) -> None:
    """Take up more findings than there are cores, so that none waits behind another's build."""
    for queue in {"blame", "patch"}.intersection(_served):
        _served[queue].set_worker_concurrency(jobs + _OVERTAKERS)


def drain(seconds: float) -> None:
    """Let the steps see that they are stopped, before their workspaces are taken away."""
    give_up = time.monotonic() + seconds
    while _running and time.monotonic() < give_up:
        time.sleep(0.05)

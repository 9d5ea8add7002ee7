"""Running the stages as DBOS workflows.

A workflow takes only keys, and each of its steps reads the store to see what is left to do. So a
workflow may be recovered, repeated or run by another process, and nothing is done twice.
"""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum

import structlog
from dbos import DBOS, DBOSPortableJSONSerializer, PortableWorkflowError, Queue
from sqlalchemy.exc import SQLAlchemyError

from crs import cancellation
from crs.domain import Role
from crs.errors import BadInput, BrokenEnvironment, CrsError, Stopped, headline
from crs.scheduler.pickle_guard import pickles_refused
from crs.scheduler.stages import FUZZ_SLOTS_PER_CORE, QUEUES, Stage
from crs.scheduler.workflow_migration import VERSION
from crs.store.database import IDLE_SECONDS

log = structlog.get_logger()

Step = Callable[..., None]
Steps = dict[Stage, dict[str, Step]]
"""Each stage's steps in order, by the names under which they are stored."""

_POLL_SECONDS = 0.1
# Polling eight queues that often costs a fifth of a core. A lone process wakes its own instead.
_LONE_POLL_SECONDS = 3.0
# The other queues are as wide as the worker has cores.
_WIDTHS = {"triage": 2, "intake": 1, "submit": 4, "pov": 16, "llm patch": 4}
_OVERTAKERS = 2


class Fault(StrEnum):
    """What a step's failure is due to. JSON keeps no exception's class, so this is its `code`."""

    INPUT = "input"
    MACHINE = "machine"
    BUG = "bug"


class Executor:
    """This process's part in the workflows: the queues that it serves, and its running steps."""

    def __init__(self) -> None:
        self.queues: dict[str, Queue] = {}
        self._running: set[int] = set()
        self._cancel = cancellation.current()

    def register(self, stage: Stage, steps: Mapping[str, Step], news: threading.Event) -> None:
        @DBOS.workflow(name=stage.value)
        def workflow(*args: str) -> bool:
            """Returns False if it was stopped before its end."""
            try:
                named = steps.items()
                return all(DBOS.run_step({"name": n}, self._run, step, args) for n, step in named)
            finally:
                # DBOS's own events go through the database, which on SQLite means polling.
                news.set()

    def _run(self, step: Step, args: tuple[str, ...]) -> bool:
        self._running.add(threading.get_ident())
        try:
            with self._cancel.active():
                self._cancel.check()
                step(*args)
        except Stopped:
            return False
        except Exception as error:  # noqa: BLE001 - the scheduler gets it
            raise _portable(error) from None
        finally:
            self._running.discard(threading.get_ident())
        return True

    def wake(self, queue: str) -> None:
        """Have this process look at a queue now, if it serves it."""
        if queue in self.queues:
            DBOS.wake_queue(queue)

    def allow_overtaking(self, jobs: int) -> None:
        """Take up more findings than there are cores, so that none waits behind another's build."""
        for queue in {"blame", "patch"}.intersection(self.queues):
            self.queues[queue].set_worker_concurrency(jobs + _OVERTAKERS)

    def drain(self, seconds: float) -> None:
        """Let the steps see that they are stopped, before their workspaces are taken away."""
        # `DBOS.destroy` can wait too, but only in whole seconds, and for at least one.
        give_up = time.monotonic() + seconds
        while self._running and time.monotonic() < give_up:
            time.sleep(0.05)


def _portable(error: Exception) -> PortableWorkflowError:
    if isinstance(error, SQLAlchemyError):
        error = BrokenEnvironment(f"the database: {headline(error)}")
    if isinstance(error, CrsError):
        cause, fault = str(error), Fault.INPUT if isinstance(error, BadInput) else Fault.MACHINE
    else:
        # Only our own errors are worded to stand without their type and traceback.
        log.debug("a step raised an exception", exc_info=error)
        cause, fault = repr(error), Fault.MACHINE if isinstance(error, OSError) else Fault.BUG
    # A file's name may hold bytes that the database would not take as text.
    cause = cause.encode(errors="backslashreplace").decode()
    return PortableWorkflowError(cause, type(error).__name__, fault.value)


def queue_widths(jobs: int) -> dict[str, int]:
    """How many workflows of each queue a process with that many cores runs at once."""
    return {**dict.fromkeys(QUEUES, jobs), **_WIDTHS, "fuzz": jobs * FUZZ_SLOTS_PER_CORE}


@contextmanager
def launched(
    steps: Steps,
    news: threading.Event,
    database_url: str,
    jobs: int,
    roles: Collection[Role] = tuple(Role),
    name: str = "local",
) -> Iterator[Executor]:
    """Serve the queues of some roles, beginning with the workflows that were left under `name`.

    `news` is set whenever a workflow ends.
    """
    served = [queue for queue, (role, _) in QUEUES.items() if role in roles]
    widths = queue_widths(jobs)
    executor, lone = Executor(), len(served) == len(QUEUES)
    with pickles_refused():
        DBOS(
            config={
                "name": "crs",
                "system_database_url": database_url,
                "application_version": VERSION,
                "executor_id": name,
                "serializer": DBOSPortableJSONSerializer(),
                "max_executor_threads": sum(widths[queue] for queue in served) + 12,
                "sys_db_pool_size": 6,
                "sys_db_idle_transaction_timeout_sec": IDLE_SECONDS,
                "console_log_level": "CRITICAL",
                "log_level": "WARNING",
            }
        )
        try:
            for stage in steps:
                executor.register(stage, steps[stage], news)
            DBOS.listen_queues(served)
            DBOS.launch()
            for queue, width in widths.items():
                registered = DBOS.register_queue(
                    queue,
                    worker_concurrency=width,
                    polling_interval_sec=_LONE_POLL_SECONDS if lone else _POLL_SECONDS,
                    on_conflict="always_update" if queue in served else "never_update",
                )
                if queue in served:
                    executor.queues[queue] = registered
            for queue in served:
                executor.wake(queue)
            yield executor
        finally:
            DBOS.destroy(destroy_registry=True)

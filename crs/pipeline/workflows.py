"""The stages as DBOS workflows.

A workflow takes only keys, and each of its steps reads the store to see what is left to do. So a
workflow may be recovered, repeated or run by another process, and nothing is done twice.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import structlog
from dbos import DBOS

from crs.errors import CrsError, Stopped
from crs.pipeline import blaming, fuzzing, intake, patching, preparing
from crs.pipeline.context import Context

log = structlog.get_logger()

# Recovery takes up only workflows of the same version. Change it when a workflow's steps change.
_VERSION = "1"
_POLL_SECONDS = 0.1
_contexts: list[Context] = []


@dataclass(frozen=True)
class Stage:
    name: str
    queue: str
    workflow: Callable[..., None]


def _stage(name: str, queue: str, *actions: Callable[..., None]) -> Stage:
    def as_step(action: Callable[..., None]) -> Callable[..., None]:
        @DBOS.step(name=f"{name}.{action.__name__}")
        def step(*args: str) -> None:
            try:
                action(_contexts[-1], *args)
            except Exception as error:
                # DBOS keeps the exception, and loses its traceback.
                if not isinstance(error, Stopped | CrsError):
                    log.debug(f"{name} raised an exception", exc_info=True)
                raise

        return step

    steps = [as_step(action) for action in actions]

    @DBOS.workflow(name=name)
    def workflow(*args: str) -> None:
        with suppress(Stopped):
            for step in steps:
                step(*args)

    return Stage(name, queue, workflow)


def _advance(context: Context, key: str) -> None:
    context.ledger.advance(key)


BUILD = _stage("build", "triage", preparing.build_head)
TRIAGE = _stage("triage", "triage", preparing.rank_commits, preparing.sow_seeds)
FUZZ = _stage("fuzz", "fuzz", fuzzing.fuzz)
INTAKE = _stage("intake", "intake", intake.take_in)
BLAME = _stage("blame", "blame", blaming.settle_pov, blaming.assign_blame)
PATCH = _stage("patch", "patch", patching.find_patch)
REVIEW = _stage("review", "patch", patching.review)
SUBMIT = _stage("submit", "submit", _advance)

STAGES = {s.name: s for s in (BUILD, TRIAGE, FUZZ, INTAKE, BLAME, PATCH, REVIEW, SUBMIT)}


@contextmanager
def launched(context: Context, database_url: str) -> Iterator[None]:
    """Serve every queue in this process, beginning with the workflows that a killed one left."""
    jobs = context.lab.shop.jobs
    widths = {"triage": 2, "fuzz": jobs, "intake": 1, "blame": jobs, "patch": jobs, "submit": 4}
    _contexts.append(context)
    DBOS(
        config={
            "name": "crs",
            "system_database_url": database_url,
            "application_version": _VERSION,
            "max_executor_threads": sum(widths.values()) + 8,
            "console_log_level": "CRITICAL",
            "log_level": "WARNING",
        }
    )
    try:
        DBOS.launch()
        for queue, width in widths.items():
            DBOS.register_queue(
                queue,
                worker_concurrency=width,
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="always_update",
            )
        yield
    finally:
        DBOS.destroy()

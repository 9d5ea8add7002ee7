"""One whole run on one machine."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
import structlog

from crs import cancellation
from crs.build.manager import BuildManager
from crs.config import ModelSettings, Settings
from crs.errors import Stopped
from crs.judge.builders import CachedBuilder
from crs.judge.judge import Judge
from crs.llm.client import LlmClient
from crs.model import Input, InputState, RunStatus, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.registry import platform_of
from crs.report.report_json import Report
from crs.scheduler.clock import Clock, opening_in_time
from crs.scheduler.context import Context
from crs.scheduler.cores import Cores
from crs.scheduler.goal import Goal
from crs.scheduler.jobs import Jobs
from crs.scheduler.run_record import Publisher, begin
from crs.scheduler.scheduler import Scheduler
from crs.scheduler.steps.prepare import reopen
from crs.scheduler.workflows import SUBMIT, drain, launched
from crs.scoring.settings import load_constants
from crs.store.disk_space import reporting_full_disk, reserving_space
from crs.store.output_folder import Folder
from crs.store.records import Store
from crs.submission.client import TIMEOUT, IapiClient

log = structlog.get_logger()

_GLANCE_SECONDS = 0.05
_TICK_SECONDS = 1.0
_REPORT_SECONDS = 1.5
_DRAIN_SECONDS = 3.0


@dataclass(frozen=True)
class Request:
    """`started` is on the monotonic clock. `povs` maps a file's name to its bytes."""

    challenge: Path
    seconds: float
    started: float
    jobs: int
    sandbox: SandboxChoice
    harnesses: Sequence[str]
    povs: dict[str, bytes]
    stop_after: int | None = None
    models: ModelSettings | None = None


@dataclass(frozen=True)
class Progress:
    report: Report
    activity: Sequence[str]
    seconds_left: float


def run(
    request: Request, folder: Folder, settings: Settings, show: Callable[[Progress], None]
) -> Report:
    """Its `Cancellation` interrupts it. Raises `Stopped` if that comes before it began."""
    with ExitStack() as stack:
        stack.enter_context(reporting_full_disk(folder.state))
        with opening_in_time(request.seconds, request.started):
            challenge = open_challenge(request.challenge, folder.scratch)
            builds = stack.enter_context(
                open_builds(challenge, request.sandbox, settings, request.jobs)
            )
            for warning in challenge.warnings():
                log.warning(warning)
        store = stack.enter_context(closing(Store.in_folder(folder.state)))
        record = begin(store, builds, "--out", embedded=settings.iapi_url is None)
        url = settings.iapi_url or _embed_judge(stack, builds, folder)
        client = stack.enter_context(closing(IapiClient(url)))
        context = Context.local(
            builds,
            store,
            client,
            folder,
            request.harnesses,
            clock=Clock(request.seconds, record.seconds, request.started),
            # A heavy runtime would take over half of a shared core, and leave findings unproved.
            cores=Cores(
                request.jobs, kept=0 if platform_of(challenge.project).heavy_runtime else 1
            ),
            models=LlmClient(request.models, store) if request.models else None,
        )
        context.ledger.resume()
        reopen(context)
        _enter_povs(context, request.povs)
        database = sa.URL.create("sqlite", database=str(folder.state / "workflows.sqlite"))
        stack.enter_context(launched(context, database.render_as_string(), request.jobs))
        goal = Goal(search=not request.povs, bugs=request.stop_after)
        report = _conduct(
            context, Scheduler(context, goal, Jobs()), Publisher(context, record, goal), show
        )
        _explain_povs(context, request.povs)
        return report


def _conduct(
    context: Context, scheduler: Scheduler, publisher: Publisher, show: Callable[[Progress], None]
) -> Report:
    clock = context.clock
    deadline = clock.start_alarm()
    status: RunStatus = "failed"
    try:
        published, pauses = 0.0, _pauses(context.news)
        with reserving_space(Folder(context.out).state), suppress(Stopped):
            while scheduler.tick(context.builds.config.jobs) and next(pauses, False):
                if time.monotonic() - published > _REPORT_SECONDS:
                    published = time.monotonic()
                    report = publisher.publish("running", searching=scheduler.searching)
                    show(Progress(report, scheduler.activity, clock.left))
        status = "interrupted" if cancellation.current().is_set() and clock.left > 0 else "finished"
        if clock.left <= 0:
            unfinished = ", ".join(scheduler.activity) or "submit"
            log.warning(f"time ran out during {unfinished}; the same command goes on from here")
    finally:
        deadline.cancel()
        cancellation.current().set()
        # A POST on its way gets as long as the deadline allows: its answer cannot be had again.
        drain(max(_DRAIN_SECONDS, min(TIMEOUT, clock.left) if scheduler.jobs.of(SUBMIT) else 0))
        report = publisher.publish(status)
    return report


def _pauses(news: threading.Event) -> Iterator[bool]:
    """Waits for each tick, until the program halts. An idle conductor would slow the fuzzers.

    Ticks come at once after news and then ever more slowly, since the end of a workflow is
    announced a little before it is stored.
    """
    pause, last = _GLANCE_SECONDS, time.monotonic()
    while not cancellation.current().wait(_GLANCE_SECONDS):
        if news.is_set() or time.monotonic() - last >= pause:
            pause = 2 * _GLANCE_SECONDS if news.is_set() else min(_TICK_SECONDS, 3 * pause)
            news.clear()
            yield True
            last = time.monotonic()


def _embed_judge(stack: ExitStack, builds: BuildManager, folder: Folder) -> str:
    # The web framework is slow to load, and a run with a real server does without.
    from crs.judge.server import serve

    store = stack.enter_context(closing(Store.in_folder(folder.state / "judge")))
    file = stack.enter_context((folder.root / "judge.log").open("a", buffering=1))
    judge = Judge(
        builds, store, {}, lambda line: print(line, file=file), load_constants(), CachedBuilder
    )
    log.info("no iAPI address is set, so submissions go to the embedded judge")
    return stack.enter_context(serve(judge, "127.0.0.1", 0))


def _given(context: Context, data: bytes) -> list[Input]:
    """A file does not say which harness it is for, so it is tried on each."""
    povs = [context.pov(harness, data) for harness in context.corpora]
    return [Input(pov=pov, bucket=f"{pov.harness}:{pov.blob}", origin="given") for pov in povs]


def _enter_povs(context: Context, povs: dict[str, bytes]) -> None:
    with context.store.write() as records:
        for data in povs.values():
            for item in _given(context, data):
                stored = records.inputs.get(item.id)
                if stored is None or stored.finding is None:
                    records.inputs.put(item)


def _explain_povs(context: Context, povs: dict[str, bytes]) -> None:
    with context.store.read() as records:
        for name, data in povs.items():
            inputs = [records.inputs[item.id] for item in _given(context, data)]
            if all(item.state is InputState.DISCARDED for item in inputs):
                log.warning(f"{name} crashes no harness: {inputs[0].note}")

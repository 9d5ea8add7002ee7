"""One whole run on one machine."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import sqlalchemy as sa
import structlog

from crs import cancellation
from crs.build.manager import BuildManager
from crs.build.prune import prune
from crs.config import ModelSettings, Settings
from crs.domain import HEAD, Dismissal, Input, InputState, RunStatus, SandboxChoice
from crs.errors import BadInput, Stopped
from crs.fuzz.user_corpus import UserCorpus
from crs.judge.builders import CachedBuilder
from crs.judge.judge import Judge
from crs.llm.client import LlmClient
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.registry import platform_of
from crs.report.report_json import Report
from crs.scheduler.clock import Clock, opening_in_time
from crs.scheduler.cores import Cores
from crs.scheduler.dismissals import Dismissals
from crs.scheduler.loop import Scheduler
from crs.scheduler.next_run import begin_next_run
from crs.scheduler.run_record import ReportPublisher, describe_run, open_run_record
from crs.scheduler.snapshot import SearchGoal
from crs.scheduler.stages import Stage
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.wiring import Wiring
from crs.scheduler.workflow_migration import refuse_newer_workflows
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.scheduler.workflows import launched
from crs.scoring.asc import Constants
from crs.store import safe_fs
from crs.store.disk_space import reporting_full_disk, reserving_space
from crs.store.output_folder import OutputFolder
from crs.store.records import Store
from crs.submission.client import TIMEOUT, IapiClient
from crs.submission.ledger import Ledger

log = structlog.get_logger()

_POLL_SECONDS = 0.05
_TICK_SECONDS = 1.0
_REPORT_SECONDS = 1.5
_DRAIN_SECONDS = 3.0
_SCREEN_SECONDS = 25


@dataclass(frozen=True)
class RunOptions:
    """What `crs run` was asked. `started` is monotonic, and `povs` are bytes by file name."""

    challenge: Path
    seconds: float
    started: float
    jobs: int
    sandbox: SandboxChoice
    harnesses: Sequence[str]
    povs: dict[str, bytes]
    constants: Constants
    stop_after: int | None = None
    models: ModelSettings | None = None
    repository: Path | None = None
    """The user's, if the challenge was made from one."""
    dismissals: Sequence[Dismissal] = ()
    corpora: Sequence[UserCorpus] = ()


@dataclass(frozen=True)
class RunProgress:
    """What the display shows."""

    report: Report
    activity: Sequence[str]
    seconds_left: float


def run(
    options: RunOptions,
    folder: OutputFolder,
    settings: Settings,
    show: Callable[[RunProgress], None],
) -> Report:
    """Its `Cancellation` interrupts it. Raises `Stopped` if that comes before it began."""
    with ExitStack() as stack:
        stack.enter_context(reporting_full_disk(folder.state))
        database = _workflow_database(folder.state / "workflows.sqlite")
        with opening_in_time(options.seconds, options.started):
            challenge = open_challenge(options.challenge, folder.scratch)
            builds = stack.enter_context(
                open_builds(challenge, options.sandbox, settings, options.jobs)
            )
            for warning in challenge.warnings():
                log.warning("check the challenge", detail=warning)
        store = stack.enter_context(closing(RunStore.in_folder(folder.state)))
        new = describe_run(builds, embedded=not settings.iapi_url, repository=options.repository)
        begin_next_run(store, folder, challenge, new)
        record = open_run_record(store, new, "--out")
        _forget_verdicts(store, folder)
        stack.callback(prune, challenge)
        url = settings.iapi_url or _embed_judge(stack, builds, folder, options.constants)
        client = stack.enter_context(closing(IapiClient(url)))
        # A heavy runtime would take over half of a shared core, and leave findings unproved.
        kept = 0 if platform_of(challenge.project).heavy_runtime else 1
        parts = Wiring(
            store,
            builds,
            Cores(options.jobs, kept),
            Clock(options.seconds, record.seconds, options.started, record.seconds_before),
            Ledger(store, client, challenge.project.cp_name),
            LlmClient(options.models, store) if options.models else None,
            folder.corpora(options.harnesses),
            folder.root,
            SearchGoal(wanted=not options.povs, stop_after=options.stop_after),
            options.constants,
        )
        parts.ledger.resume()
        parts.reopen()
        given = {name: _given(store, options.harnesses, pov) for name, pov in options.povs.items()}
        _add_given(store, given)
        for corpus in options.corpora:
            corpus.read_into(parts.corpora, challenge.project)
        executor = stack.enter_context(launched(parts.steps(), parts.news, database, options.jobs))
        with store.read() as records:
            earlier = records.dismissed.get_or_empty().by_id
        dismissals = Dismissals(challenge, options.dismissals, earlier)
        scheduler = Scheduler(parts, WorkflowTracker(executor), dismissals)
        publisher = ReportPublisher(parts, record, dismissals)
        report = _schedule(parts, scheduler, publisher, folder, show)
        _explain_given(store, given)
        for corpus in options.corpora:
            _grow(corpus, parts)
        return report


def _forget_verdicts(store: Store, folder: OutputFolder) -> None:
    """Those of an earlier head: the embedded judge would take each discovery for a duplicate."""
    with store.read() as records:
        is_stale = records.carried.exists() and not records.submissions.count()
    if is_stale:
        safe_fs.remove(folder.state / "judge")
        safe_fs.remove(folder.root / "judge.log")


def _grow(corpus: UserCorpus, parts: Wiring) -> None:
    """Patched builds are fuzzed too, and a plain fuzzer would stop at what only they get past."""
    if not parts.builds.cached(HEAD):
        log.warning("the next run adds this one's inputs to --corpus")
        return

    def clean(harness: str, inputs: Sequence[bytes]) -> list[bytes]:
        with parts.builds.built(HEAD) as workspace:
            limit = time.monotonic() + _SCREEN_SECONDS + len(inputs)
            signatures = parts.search.engine.screen(workspace, harness, inputs)
        if time.monotonic() > limit:  # It may have given up, and then names no crash.
            log.warning("the new inputs are too slow to check, and so stay out of the corpus")
            return []
        return [data for data, crash in zip(inputs, signatures, strict=True) if not crash]

    # The run's own cancellation is set by now.
    with cancellation.Cancellation().active():
        corpus.grow_from(parts.corpora, parts.builds.challenge.project, clean)


def _workflow_database(path: Path) -> str:
    url = sa.URL.create("sqlite", database=str(path))
    try:
        # Connecting would make the file, and a run that never began must leave nothing.
        if path.exists():
            refuse_newer_workflows(sa.create_engine(url, poolclass=sa.NullPool))
    except sa.exc.DatabaseError as error:
        raise BadInput(f"cannot open {path}: {error.orig}") from None
    return url.render_as_string()


def _schedule(
    parts: Wiring,
    scheduler: Scheduler,
    publisher: ReportPublisher,
    folder: OutputFolder,
    show: Callable[[RunProgress], None],
) -> Report:
    clock, workflows, cancel = parts.clock, scheduler.workflows, cancellation.current()
    status: RunStatus = "failed"
    try:
        published, pauses = 0.0, _pauses(parts.news)
        with clock.alarm(), reserving_space(folder.state), suppress(Stopped):
            while scheduler.tick(parts.builds.config.jobs) and next(pauses, False):
                if time.monotonic() - published > _REPORT_SECONDS:
                    published = time.monotonic()
                    report = publisher.publish("running", searching=scheduler.searching)
                    show(RunProgress(report, workflows.activity, clock.left))
        status = "interrupted" if cancel.is_set() and clock.left > 0 else "finished"
        if clock.left <= 0:
            during = ", ".join(workflows.activity) or Stage.SUBMIT
            log.warning("time ran out; the same command goes on from here", during=during)
    finally:
        cancel.set()
        # A POST on its way gets as long as the deadline allows: its answer cannot be had again.
        posting = min(TIMEOUT, clock.left) if Stage.SUBMIT in workflows.activity else 0
        workflows.executor.drain(max(_DRAIN_SECONDS, posting))
        report = publisher.publish(status, goal_reached=scheduler.goal_reached)
    return report


def _pauses(news: threading.Event) -> Iterator[bool]:
    """Waits for each tick, until the run is cancelled. A busy loop would slow the fuzzers.

    Ticks come at once after news and then ever more slowly, since the end of a workflow is
    announced a little before it is stored.
    """
    pause, last = _POLL_SECONDS, time.monotonic()
    while not cancellation.current().wait(_POLL_SECONDS):
        if news.is_set() or time.monotonic() - last >= pause:
            pause = 2 * _POLL_SECONDS if news.is_set() else min(_TICK_SECONDS, 3 * pause)
            news.clear()
            yield True
            last = time.monotonic()


def _embed_judge(
    stack: ExitStack, builds: BuildManager, folder: OutputFolder, constants: Constants
) -> str:
    # The web framework is slow to load, and a run with a real server does without.
    from crs.judge.server import serve

    store = stack.enter_context(closing(Store.in_folder(folder.state / "judge")))
    file = stack.enter_context((folder.root / "judge.log").open("a", buffering=1))
    judge = Judge(builds, store, {}, lambda line: print(line, file=file), constants, CachedBuilder)
    log.info("no iAPI address is set, so submissions go to the embedded judge")
    return stack.enter_context(serve(judge, "127.0.0.1", 0))


def _given(store: RunStore, harnesses: Sequence[str], data: bytes) -> list[Input]:
    """A file does not say which harness it is for, so it is tried on each."""
    povs = [store.pov(harness, data) for harness in harnesses]
    return [Input(pov=pov, bucket=f"{pov.harness}:{pov.blob}", origin="given") for pov in povs]


def _add_given(store: Store, given: dict[str, list[Input]]) -> None:
    with store.write() as records:
        for item in chain(*given.values()):
            stored = records.inputs.get(item.id)
            if stored is None or stored.finding is None:
                records.inputs.put(item)


def _explain_given(store: Store, given: dict[str, list[Input]]) -> None:
    with store.read() as records:
        for name, items in given.items():
            inputs = [records.inputs[item.id] for item in items]
            if all(item.state is InputState.DISCARDED for item in inputs):
                log.warning("an input crashes no harness", detail=inputs[0].note, file=name)

"""One whole run on one machine."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Timer

import sqlalchemy as sa
import structlog

from crs import process
from crs.challenge.challenge import Challenge
from crs.challenge.lab import Lab
from crs.challenge.opening import open_lab
from crs.config import Settings
from crs.engine.registry import engine_for
from crs.errors import BadInput, CrsError, Stopped
from crs.iapi.client import TIMEOUT, Client
from crs.iapi.judge import Judge
from crs.iapi.ledger import Ledger
from crs.iapi.server import serve
from crs.model import Input, InputState, Run, RunStatus, SandboxChoice
from crs.pipeline.clock import Clock
from crs.pipeline.conductor import Conductor, Goal
from crs.pipeline.context import Context
from crs.pipeline.cores import Cores
from crs.pipeline.folder import Folder
from crs.pipeline.preparing import reopen
from crs.pipeline.workflows import SUBMIT, launched
from crs.report.snapshot import Report
from crs.report.writer import ReportWriter
from crs.store.files import Blobs
from crs.store.records import Store

log = structlog.get_logger()

_TICK_SECONDS = 0.15
_REPORT_SECONDS = 1.0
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


@dataclass(frozen=True)
class Progress:
    report: Report
    activity: Sequence[str]
    seconds_left: float


def run(
    request: Request, folder: Folder, settings: Settings, show: Callable[[Progress], None]
) -> Report:
    """Setting `process.halting` interrupts it. Raises `Stopped` if that comes before it began."""
    with ExitStack() as stack:
        challenge = Challenge(request.challenge, folder.scratch)
        lab = stack.enter_context(open_lab(challenge, request.sandbox, settings, request.jobs))
        for warning in challenge.warnings():
            log.warning(warning)
        store = stack.enter_context(closing(Store.in_folder(folder.state)))
        record = _begin(store, lab, embedded=settings.iapi_url is None)
        url = settings.iapi_url or _embed_judge(stack, lab, folder)
        client = stack.enter_context(closing(Client(url)))
        context = Context(
            lab=lab,
            engine=engine_for(challenge.project),
            store=store,
            ledger=Ledger(store, client, challenge.project.cp_name),
            clock=Clock(request.seconds, record.seconds, request.started),
            cores=Cores(request.jobs),
            corpora={
                key: Blobs(folder.state / "corpus" / key, "sha1") for key in request.harnesses
            },
            out=folder.root,
        )
        context.ledger.resume()
        reopen(context)
        _enter_povs(context, request.povs)
        database = sa.URL.create("sqlite", database=str(folder.state / "workflows.sqlite"))
        stack.enter_context(launched(context, database.render_as_string()))
        goal = Goal(search=not request.povs, bugs=request.stop_after)
        report = _conduct(context, Conductor(context, goal), record, show)
        _explain_povs(context, request.povs)
        return report


def _conduct(
    context: Context, conductor: Conductor, record: Run, show: Callable[[Progress], None]
) -> Report:
    writer, clock = ReportWriter(context.store, context.out), context.clock

    def publish(status: RunStatus) -> Report:
        now = record.but(status=status, seconds=clock.used)
        with context.store.write() as records:
            records.facts(Run).put(now, "run")
        return writer.write(now)

    # A timer, so that the deadline holds even while a tick is held up.
    deadline = Timer(max(0, clock.left), process.halting.set)
    deadline.daemon = True
    deadline.start()
    status: RunStatus = "failed"
    try:
        published = 0.0
        with suppress(Stopped):
            while conductor.tick() and not process.halting.wait(_TICK_SECONDS):
                if time.monotonic() - published > _REPORT_SECONDS:
                    published = time.monotonic()
                    show(Progress(publish("running"), conductor.activity, clock.left))
        status = "interrupted" if process.halting.is_set() and clock.left > 0 else "finished"
        if clock.left <= 0:
            unfinished = ", ".join(conductor.activity) or "submit"
            log.warning(f"time ran out during {unfinished}; the same command goes on from here")
    finally:
        deadline.cancel()
        process.halting.set()
        _drain(conductor, clock)
        report = publish(status)
    return report


def _drain(conductor: Conductor, clock: Clock) -> None:
    """Let the steps see that they are stopped, before their workspaces are taken away.

    A POST on its way gets as long as the deadline allows, since its answer cannot be had again.
    """
    began = time.monotonic()
    with suppress(CrsError):
        while conductor.jobs.active:
            sending = conductor.jobs.of(SUBMIT) and clock.left > 0
            if time.monotonic() - began > (TIMEOUT if sending else _DRAIN_SECONDS):
                return
            time.sleep(0.05)
            conductor.jobs.collect()


def _begin(store: Store, lab: Lab, *, embedded: bool) -> Run:
    challenge = lab.challenge
    new = Run(
        cp_name=challenge.project.cp_name,
        heads=challenge.heads,
        embedded_judge=embedded,
        sandbox=lab.shop.sandbox.name,
    )
    with store.write() as records:
        old = records.facts(Run).get("run")
        if old is None or not (records.inputs.count() or records.fuzz_stats.count()):
            records.facts(Run).delete("triage")
            records.facts(Run).put(new, "run")
            return new
        if (old.cp_name, old.heads) != (new.cp_name, new.heads):
            heads = ", ".join(f"{name} at {sha[:10]}" for name, sha in old.heads.items())
            raise BadInput(
                f"--out holds a run of {old.cp_name} ({heads}), which is another challenge or "
                "revision; choose another --out"
            )
        if old.embedded_judge != embedded and records.submissions.count():
            judge = "the embedded judge" if old.embedded_judge else "an iAPI (AIXCC_API_HOSTNAME)"
            raise BadInput(f"--out holds a run that submitted to {judge}; choose another --out")
    log.info(f"resuming a run that has used {old.seconds:.0f} s")
    return new.but(seconds=old.seconds)


def _embed_judge(stack: ExitStack, lab: Lab, folder: Folder) -> str:
    store = stack.enter_context(closing(Store.in_folder(folder.state / "judge")))
    file = stack.enter_context((folder.root / "judge.log").open("a", buffering=1))
    judge = Judge(lab, store, {}, lambda line: print(line, file=file))
    log.info("no iAPI address is set, so submissions go to the embedded judge")
    return stack.enter_context(serve(judge, "127.0.0.1", 0))


def _given(context: Context, data: bytes) -> list[Input]:
    """A file does not say which harness it is for, so it is tried on each."""
    povs = [context.pov(harness, data) for harness in context.corpora]
    return [Input(pov=pov, bucket=f"{pov.harness}:{pov.blob}") for pov in povs]


def _enter_povs(context: Context, povs: dict[str, bytes]) -> None:
    with context.store.write() as records:
        for data in povs.values():
            for item in _given(context, data):
                stored = records.inputs.get(item.id)
                if stored is None or stored.state is InputState.DISCARDED:
                    records.inputs.put(item)


def _explain_povs(context: Context, povs: dict[str, bytes]) -> None:
    with context.store.read() as records:
        for name, data in povs.items():
            inputs = [records.inputs[item.id] for item in _given(context, data)]
            if all(item.state is InputState.DISCARDED for item in inputs):
                log.warning(f"{name} crashes no harness: {inputs[0].note}")

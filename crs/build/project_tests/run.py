"""One run of the suite, watched for its results, its load and its time."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from crs import cancellation
from crs.build.project_tests.cpu_load import CpuLoad
from crs.build.project_tests.results import SuiteResults
from crs.build.project_tests.runner_output import ConsoleParser
from crs.build.project_tests.surefire import find_reports
from crs.build.workspace.workspace import Workspace
from crs.domain import Record
from crs.process import Completed, Ending
from crs.sandbox.protocol import TOOLS, read_env_file
from crs.store.files import write_atomically

Idle = Callable[[], AbstractContextManager[object]]
"""Frees the caller's core for as long as it is entered."""

_PRELUDE = Path(__file__).with_name("prelude.sh")
_POLL_SECONDS = 0.2
_KILLED = 128


@dataclass(frozen=True)
class TimeLimits:
    """A run's limits in seconds. `total` and `silence` leave out the wait for a core."""

    wall: float
    total: float
    silence: float


class SuiteRun(Record):
    """The outcome of a run. `silence` is the longest gap in its output, in seconds."""

    results: SuiteResults = SuiteResults()
    code: int = 0
    ending: Ending = "exited"
    how: str = ""
    tail: str = ""
    seconds: float = 0
    silence: float = 0
    cpu_share: float = 1  # Of one core.
    surefire_failed: bool = False

    @property
    def ended(self) -> bool:
        """Whether it came to its own end."""
        return self.ending == "exited"

    @property
    def killed(self) -> bool:
        return not self.ended or not 0 <= self.code < _KILLED


def run_suite(
    workspace: Workspace,
    limits: TimeLimits,
    idle: Idle,
    *,
    waits: bool = False,
    more_jobs: int | None = None,
    maven_goes_on: bool = False,
) -> SuiteRun:
    """The core is freed throughout if the suite `waits`, and else while it is seen to."""
    root, env = workspace.root, _environment(workspace, more_jobs)
    env |= {"CRS_MAVEN_GOES_ON": "1"} if maven_goes_on else {}
    junit = workspace.config.toolchain.junit_reports
    stale = find_reports(root) if junit else set()
    watch = _Watch(CpuLoad(root), limits)
    with cancellation.thread_pool(1) as pool, ExitStack() as idling:
        if is_idle := waits:
            idling.enter_context(idle())
        running = pool.submit(
            workspace.run_tests, limits.wall, env=env, stop=watch.stop, on_line=watch.read
        )
        try:
            while not wait([running], _POLL_SECONDS).done:
                watch.check()
                if watch.load.waiting and not is_idle:
                    idling.enter_context(idle())
                elif is_idle and not (waits or watch.load.waiting):
                    idling.close()
                is_idle = waits or watch.load.waiting
        finally:
            watch.stop.set()
        done = running.result()
    watch.load.clear()
    for path, _ in sorted(find_reports(root) - stale) if junit else ():
        watch.console.surefire.read_report(path, root)
    if maven_goes_on and done.ok and watch.console.surefire.failed:
        done = replace(done, code=1)  # As Maven would have exited.
    return watch.outcome(done)


def _environment(workspace: Workspace, more_jobs: int | None) -> dict[str, str]:
    prelude = workspace.config.tools / "suite" / _PRELUDE.name
    if not prelude.exists():
        write_atomically(prelude, _PRELUDE.read_bytes())
    env = {"NPROC_VAL": str(more_jobs), "CRS_MORE_JOBS": str(more_jobs)} if more_jobs else {}
    if "BASH_ENV" not in read_env_file(workspace.challenge.root):
        env["BASH_ENV"] = f"{TOOLS}/suite/{prelude.name}"
    return env


class _Watch:
    """Follows a run, and sets `stop` when it has passed a limit."""

    def __init__(self, load: CpuLoad, limits: TimeLimits) -> None:
        self.load = load
        self.console = ConsoleParser()
        self.stop = threading.Event()
        self._limits = limits
        self._started = self._last_line = time.monotonic()
        self._starved_by_last_line = 0.0
        self._longest_silence = 0.0

    def read(self, line: str) -> None:
        self._end_silence(time.monotonic())
        self.console.read(line)

    def _end_silence(self, now: float) -> None:
        self._longest_silence = max(self._longest_silence, now - self._last_line)
        self._last_line, self._starved_by_last_line = now, self.load.starved

    def check(self) -> None:
        now = time.monotonic()
        self.load.update(now - self._started)
        total = now - self._started - self.load.starved
        silence = now - self._last_line - max(0, self.load.starved - self._starved_by_last_line)
        if total > self._limits.total or silence > self._limits.silence:
            self.stop.set()

    def outcome(self, done: Completed) -> SuiteRun:
        self._end_silence(self._started + done.seconds)
        for stream in (done.stdout, done.stderr):  # A last line may lack its newline.
            self.console.read(stream.rpartition(b"\n")[2].decode(errors="replace"))
        if done.ending == "stopped":
            done = replace(done, ending="timed out")
        return SuiteRun(
            results=self.console.finish(),
            code=done.code,
            ending=done.ending,
            how=done.how,
            tail=done.tail(10),
            seconds=done.seconds,
            silence=self._longest_silence,
            surefire_failed=self.console.surefire.failed,
            cpu_share=self.load.share(done.seconds),
        )

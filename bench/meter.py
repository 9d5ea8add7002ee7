"""Runs a command, and samples what it and its descendants use."""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import psutil
from pydantic import BaseModel, Field

from bench.errors import BenchError
from crs import cancellation
from crs.errors import Stopped

TICK_SECONDS = 0.5
_FUZZER_MARKS = ("-max_total_time=", "afl-fuzz")
_REAPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py"))]


class Usage(BaseModel):
    """A moment is *quiet* if the command has nothing but fuzzers running, once they have begun."""

    code: int = 0
    """0 as well if it was asked to end."""
    started: float
    wall_seconds: float = 0
    cpu_seconds: float = 0
    peak_rss_mb: int = 0
    """Of the first process alone."""
    quiet_wall_seconds: float = 0
    quiet_cpu_seconds: float = 0
    quiet_fuzzer_seconds: float = 0
    timeline: list[tuple[float, float]] = Field(default=[(0, 0)], exclude=True)
    """The wall and CPU seconds so far, at each sample."""

    @property
    def core_share(self) -> float:
        return self.cpu_seconds / self.wall_seconds if self.wall_seconds else 0

    def cpu_until(self, moment: float) -> float:
        """The CPU seconds that had been used at a time of day."""
        wall = max(0, moment - self.started)
        for (start, before), (end, after) in pairwise(self.timeline):
            if wall < end:
                return before + (after - before) * (wall - start) / (end - start)
        return self.cpu_seconds


@dataclass
class Sample:
    at: float
    own: dict[int, float] = field(default_factory=dict)
    """The CPU seconds of each living process."""
    total: float = 0
    """With those of the children that they have waited for."""
    jobs: set[int] = field(default_factory=set)
    """The first process's children."""
    fuzzing: set[int] = field(default_factory=set)
    """Those of them that hold a fuzzer."""
    rss: int = 0
    working: bool = False
    """Whether the first process has work of its own beside coordinating."""


def run(
    argv: Sequence[str | Path],
    log: Path,
    limit: float,
    env: Mapping[str, str] | None = None,
    enough: Callable[[], bool] = lambda: False,
    working: Callable[[], bool] = lambda: False,
    cpu_limit: float = math.inf,
) -> Usage:
    """Run on the cores of the calling thread.

    The command is interrupted once `enough` says so or at `cpu_limit`, and killed at the `limit`.
    """
    started, samples = time.time(), [Sample(time.monotonic())]
    reader, writer = os.pipe()
    with (
        log.open("wb") as file,
        os.fdopen(reader, "rb") as announced,
        subprocess.Popen(
            [*_REAPER, str(writer), *argv],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            process_group=0,
            pass_fds=[writer],
        ) as child,
    ):
        try:
            os.close(writer)
            if not (root := int(announced.read() or 0)):
                raise BenchError(f"{argv[0]} did not start; see {log}")
            reaper, ended, told, cpu = psutil.Process(child.pid), False, False, 0.0
            while not ended and (left := samples[0].at + limit - time.monotonic()) > 0:
                if cancellation.current().wait(min(TICK_SECONDS, left)):
                    raise Stopped
                # WNOWAIT leaves its final times to be read, and keeps the group's id ours.
                ended = bool(os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
                samples.append(replace(_sample(reaper, root), working=working()))
                cpu += _cpu_between(*samples[-2:])
                if (cpu >= cpu_limit or enough()) and not told:
                    told = True
                    _interrupt(reaper, root)
        finally:
            os.killpg(child.pid, signal.SIGKILL)
    code = 0 if told else child.returncode
    return account(samples, root, Usage(started=started, code=code))


def _interrupt(reaper: psutil.Process, root: int) -> None:
    for process in reaper.children():
        if process.pid == root:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _gains(before: Sample, after: Sample) -> dict[int, float]:
    return {pid: max(0, used - before.own.get(pid, 0)) for pid, used in after.own.items()}


def _cpu_between(before: Sample, after: Sample) -> float:
    # A process killed with its sandbox is never waited for, so its time leaves the total.
    cpu = max(after.total - before.total, sum(_gains(before, after).values()))
    return min(cpu, (after.at - before.at) * 1.05)


def account(samples: Sequence[Sample], root: int, usage: Usage) -> Usage:
    """Add up the use of one core."""
    fuzzing = {job for sample in samples for job in sample.fuzzing}
    moments = [sample.at for sample in samples if sample.fuzzing]
    for before, after in pairwise(samples):
        wall, cpu = after.at - before.at, _cpu_between(before, after)
        usage.wall_seconds += wall
        usage.cpu_seconds += cpu
        usage.timeline.append((usage.wall_seconds, usage.cpu_seconds))
        usage.peak_rss_mb = max(usage.peak_rss_mb, after.rss >> 20)
        searching = moments and moments[0] <= before.at and after.at <= moments[-1]
        if searching and not before.working and before.jobs | after.jobs <= fuzzing:
            usage.quiet_wall_seconds += wall
            usage.quiet_cpu_seconds += cpu
            usage.quiet_fuzzer_seconds += max(0, cpu - _gains(before, after).get(root, 0))
    return usage


def _sample(reaper: psutil.Process, root: int) -> Sample:
    sample = Sample(time.monotonic())
    job_of: dict[int, int] = {}
    for process in [reaper, *reaper.children(recursive=True)]:
        with suppress(psutil.Error), process.oneshot():
            times = process.cpu_times()
            sample.own[process.pid] = times.user + times.system
            sample.total += times.user + times.system + times.children_user + times.children_system
            if process.pid == root:
                sample.rss = process.memory_info().rss
            elif process is not reaper:
                job = job_of[process.pid] = job_of.get(process.ppid(), process.pid)
                sample.jobs.add(job)
                if any(mark in word for word in process.cmdline() for mark in _FUZZER_MARKS):
                    sample.fuzzing.add(job)
    return sample

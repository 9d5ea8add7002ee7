"""The one way to start a process: with limits, and with nothing left behind."""

import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from crs import cancellation
from crs.errors import BrokenEnvironment, with_detail

OUTPUT_LIMIT = 8 << 20
_LINE_LIMIT = 1 << 16

Ending = Literal[
    "exited",
    "timed out",
    "ran out of memory",
    "started too many processes",
    "flooded its output",
    "filled the disk",
    "stopped",
]


@dataclass(frozen=True)
class Limits:
    """What one command may use. `stop` ends it early, and `output` bounds each stream.

    With `flood_ends`, a command that passes that bound is ended. So is one for which
    `fills_disk` holds, which is asked many times a second. `processes` counts threads too.
    """

    seconds: float
    memory_mb: int | None = None
    output: int = OUTPUT_LIMIT
    stop: threading.Event | None = None
    flood_ends: bool = False
    processes: int | None = None
    fills_disk: Callable[[], bool] | None = None

    def overrun(self, started: float, dropped: int) -> Ending | None:
        """Why a command that has `dropped` output must end now, memory and processes aside."""
        if self.stop and self.stop.is_set():
            return "stopped"
        if time.monotonic() - started > self.seconds:
            return "timed out"
        if self.flood_ends and dropped:
            return "flooded its output"
        return "filled the disk" if self.fills_disk and self.fills_disk() else None


@dataclass(frozen=True)
class Completed:
    """How a command ended, and what it printed."""

    code: int
    ending: Ending
    stdout: bytes
    stderr: bytes
    seconds: float

    @property
    def ok(self) -> bool:
        return self.ending == "exited" and self.code == 0

    @property
    def text(self) -> str:
        return b"\n".join(s for s in (self.stdout, self.stderr) if s).decode(errors="replace")

    @property
    def how(self) -> str:
        """How it ended, in words that follow its name."""
        if self.ending == "exited":
            return f"exited with code {self.code}"
        return f"{self.ending} after {self.seconds:.0f} s"

    def tail(self, lines: int = 25) -> str:
        return "\n".join(line[:400] for line in self.text.strip().splitlines()[-lines:])

    def told(self, subject: str, lines: int = 25) -> str:
        """A message of how `subject` ended, with the last of its output if it printed any."""
        return with_detail(f"{subject} {self.how}", self.tail(lines))


class Stream:
    """A command's output, of which the two ends are kept."""

    def __init__(self, limit: int, on_line: Callable[[str], None] | None) -> None:
        self._half = limit // 2
        self._on_line = on_line
        self._head = bytearray()
        self._tail = bytearray()
        self.dropped = 0
        self._partial = b""

    def feed(self, data: bytes) -> None:
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self.dropped += excess
        if self._on_line:
            *lines, rest = (self._partial + data).split(b"\n")
            self._partial = rest[-_LINE_LIMIT:]
            for line in lines:
                self._on_line(line.decode(errors="replace"))

    def value(self) -> bytes:
        gap = b"\n[%d bytes left out]\n" % self.dropped if self.dropped else b""
        return bytes(self._head + gap + self._tail)


def run(
    argv: Sequence[str | Path],
    limits: Limits,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    on_line: Callable[[str], None] | None = None,
) -> Completed:
    """Run a command to its end. It inherits `PATH` and nothing else, so no key can reach it."""
    cancellation.current().check()
    started = time.monotonic()
    out, err = Stream(limits.output, on_line), Stream(limits.output, on_line)
    with tempfile.TemporaryFile() as feed:
        feed.write(stdin)
        feed.seek(0)
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={"PATH": os.environ.get("PATH", os.defpath), **(env or {})},
                stdin=feed,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise BrokenEnvironment(
                f"cannot start {argv[0]}: {error.strerror}. `crs doctor` lists what is missing"
            ) from None
    with child:
        try:
            ending = _watch(child, limits, out, err)
        finally:
            _kill_group(child)
    return Completed(child.returncode, ending, out.value(), err.value(), time.monotonic() - started)


def _watch(child: subprocess.Popen[bytes], limits: Limits, out: Stream, err: Stream) -> Ending:
    assert child.stdout
    assert child.stderr
    started = time.monotonic()
    next_check = started + 1
    exited, cancel = False, cancellation.current()
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, out)
        selector.register(child.stderr, selectors.EVENT_READ, err)
        while True:
            ready = selector.select(0.05 if selector.get_map() else 0.001)
            for key, _ in ready:
                if data := os.read(key.fd, 1 << 16):
                    key.data.feed(data)
                else:
                    selector.unregister(key.fileobj)
            if exited and not (ready and selector.get_map()):
                return "exited"
            # WNOWAIT keeps the id ours, so that the group we kill cannot be a stranger's.
            if not exited and os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                exited = True
                _kill_group(child)
            now = time.monotonic()
            cancel.check()
            if ending := limits.overrun(started, out.dropped + err.dropped):
                return ending
            if (limits.memory_mb or limits.processes) and now > next_check:
                next_check = now + 1
                if excess := _excess(child.pid, limits):
                    return excess


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _excess(pid: int, limits: Limits) -> Ending | None:
    try:
        root = psutil.Process(pid)
        family = [root, *root.children(recursive=True)]
    except psutil.Error:
        return None
    threads = resident = 0
    for member in family:
        with contextlib.suppress(psutil.Error):
            threads += member.num_threads()
            # Sanitizers reserve terabytes of address space, so RLIMIT_AS cannot bound them.
            resident += member.memory_info().rss
    if limits.processes and threads >= limits.processes:
        return "started too many processes"
    if limits.memory_mb and (resident + _in_tmpfs(family)) >> 20 > limits.memory_mb:
        return "ran out of memory"
    return None


def _in_tmpfs(family: list[psutil.Process]) -> int:
    """What a sandbox writes to its own /tmp lies in memory, and in no process."""
    used: dict[str, int] = {}
    with contextlib.suppress(OSError):
        ours = _tmpfs_mounts("self")
        # The first is the sandbox's launcher, and the second is inside it.
        for member in family[1:2]:
            for device, place in _tmpfs_mounts(str(member.pid)).items():
                if device not in ours:
                    used[device] = shutil.disk_usage(f"/proc/{member.pid}/root{place}").used
    return sum(used.values())


def _tmpfs_mounts(pid: str) -> dict[str, str]:
    lines = Path("/proc", pid, "mountinfo").read_text(errors="replace").splitlines()
    return {line.split()[2]: line.split()[4] for line in lines if " - tmpfs " in line}

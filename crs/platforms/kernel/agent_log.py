"""Reading what the agent of one guest says on its console."""

import re
import struct
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from crs.crash.parse import parse
from crs.crash.signature import own_frames, signature
from crs.domain import MAX_POV_BYTES, Crash
from crs.platforms.kernel.reports import PARSERS

MUTATED = -1
"""In place of the number of a given input."""

PAGE_MARK = b"crsinput-in-hand"

_MESSAGE = re.compile(r"crs: ([a-z]+) ?(.*?)\r*$")
_PAGE_HEAD = struct.Struct("<16s3i4x")


def bucket(crash: Crash | None) -> str:
    """By the faulting place alone, since each input that is handed on costs a boot."""
    if crash is None:
        return "unread"
    return signature(crash.replace(stack=own_frames(crash.stack)[:1], allocated=(), freed=()))


@dataclass
class AgentLog:
    """One guest's messages. `through` counts the given inputs that it ran, if it ended in order."""

    on_crash: Callable[[int, Crash | None, bytes], None]
    on_new: Callable[[bytes], None]
    on_totals: Callable[[], None]
    up: bool = False
    kcov: bool = False
    loaded: bool = False
    through: int | None = None
    executions: int = 0
    coverage: int = 0
    crashes: int = 0
    kept: set[int] = field(default_factory=set)
    hung: set[int] = field(default_factory=set)
    reached: set[int] = field(default_factory=set)
    counts: Counter[int] = field(default_factory=Counter)
    faults: dict[int, set[str]] = field(default_factory=dict)
    console: deque[str] = field(default_factory=lambda: deque(maxlen=2000))
    """The kernel's own lines since the agent last spoke."""
    _data: bytes = b""
    _log: deque[str] = field(default_factory=lambda: deque(maxlen=2000))
    _reports: dict[str, Crash | None] = field(default_factory=dict)
    _pages: dict[int, tuple[int, int, bytes]] = field(default_factory=dict)

    def read(self, line: str) -> None:
        if not (message := _MESSAGE.search(line)):
            self.console.append(line.rstrip("\r"))
            return
        if message[1] != "page":
            self.console.clear()
        # The guest runs untrusted code, and a dying kernel may cut into a line.
        with suppress(ValueError, struct.error):
            self._take(message[1], message[2])

    def running_input(self) -> tuple[int, bytes] | None:
        """The input that was running when the guest died."""
        if 0 not in self._pages:
            return None
        number, size, _ = self._pages[0]
        return number, b"".join(data for _, (_, _, data) in sorted(self._pages.items()))[:size]

    def _take(self, word: str, rest: str) -> None:
        match word:
            case "up":
                self.up, self.kcov = True, rest == "1"
            case "data":
                self._data = (self._data + bytes.fromhex(rest))[:MAX_POV_BYTES]
            case "log":
                self._log.append(rest)
            case "crash":
                number, title = rest.split()
                if self._log:
                    self._reports[title] = parse("\n".join(self._log), parsers=PARSERS)
                    self._log.clear()
                self.on_crash(int(number), self._reports.get(title), self._take_data())
            case "fault":
                number, line = rest.split(maxsplit=1)
                self.faults.setdefault(int(number), set()).add(line)
            case "new":
                self.on_new(self._take_data())
            case "kept":
                self.kept.add(int(rest))
            case "hung":
                self.hung.add(int(rest))
            case "reached":
                self.reached.add(int(rest))
            case "count":
                place, count = map(int, rest.split())
                self.counts[place] += count
            case "totals":
                self.executions, self.coverage, self.crashes = map(int, rest.split())
                self.on_totals()
            case "loaded":
                self.loaded = True
                self.on_totals()
            case "through":
                self.through = int(rest)
            case "page":
                page = bytes.fromhex(rest)
                mark, given, place, size = _PAGE_HEAD.unpack_from(page)
                if mark == PAGE_MARK:
                    self._pages[place] = given, size, page[_PAGE_HEAD.size :]

    def _take_data(self) -> bytes:
        data, self._data = self._data, b""
        return data

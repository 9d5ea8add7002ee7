"""How much of a core a running suite wants, from the samples that `prelude.sh` takes."""

import os
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from crs.store import safe_fs

WAITING = 0.35
"""A suite that wants less than this share of a core mostly waits."""

_BUSY_AGAIN = 0.7
_WINDOW = 6
_FILE = "work/.crs-load"
_SAMPLE = re.compile(rb"([1-9]\d{0,8}) (\d{1,9}) (\d{1,12})\n")


class _Sample(NamedTuple):
    """Totals since the start. A thread that is kept from a core is `busy` and uses no `cpu`."""

    seconds: float = 0
    taken: int = 0
    busy: int = 0
    cpu: float = 0

    def share_since(self, earlier: "_Sample") -> float:
        wanted = (self.busy - earlier.busy) / (self.taken - earlier.taken)
        return max(wanted, (self.cpu - earlier.cpu) / (self.seconds - earlier.seconds))


class CpuLoad:
    """A suite's CPU demand. With no samples, it counts as busy and as never kept waiting."""

    def __init__(self, root: Path) -> None:
        self._file = root / _FILE
        self._recent = deque([_Sample()], maxlen=_WINDOW + 1)
        self.waiting = False
        self.starved = 0.0
        """The seconds for which it wanted a core that others had."""
        self.clear()

    def clear(self) -> None:
        safe_fs.remove(self._file)

    def update(self, seconds: float) -> None:
        found = _SAMPLE.fullmatch(safe_fs.read_file(self._file, 100) or b"")
        if not found or int(found[1]) <= self._recent[-1].taken:
            return
        taken, busy, ticks = map(int, found.groups())
        last = _Sample(seconds, taken, min(busy, taken), ticks / os.sysconf("SC_CLK_TCK"))
        self._recent.append(last)
        self.starved = max(0, seconds * last.busy / taken - last.cpu)
        if taken >= _WINDOW:
            lately = last.share_since(self._recent[0])
            self.waiting = lately < (_BUSY_AGAIN if self.waiting else WAITING)

    def share(self, seconds: float) -> float:
        """Of a core, over a whole run. Time that the samples do not cover counts as busy."""
        last = self._recent[-1]
        if last.taken < _WINDOW:
            return 1
        covered = min(1, last.seconds / seconds)
        return min(1, last.share_since(_Sample()) * covered + 1 - covered)

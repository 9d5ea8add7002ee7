"""Keeps harnesses from filling the disk: they may not write more than they leave free.

The rule needs no setting, fits a disk of any size, and leaves room however many break it at once.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 0.05
# Whoever wrote less than this is not what filled a disk.
_LEAST_BYTES = 2 << 20


class DiskQuota:
    """Tells when the files newly written under a folder exceed the disk's free space."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # By the file system's own clock, which on a network volume is not ours.
        stamp = folder / "quota-began"
        stamp.touch()
        self._since = stamp.stat().st_ctime_ns
        self._measure_below = self._free() // 2
        self._next_poll = 0.0

    def largest_file(self) -> int:
        """For the kernel to enforce, since one call can take a whole disk between two polls."""
        return max(2 * _LEAST_BYTES, self._free() * 3 // 4)

    def is_too_large(self, *, at_once: bool = False) -> bool:
        """Cheap enough to ask all the time: the folder is walked only when the answer is open."""
        if not at_once and time.monotonic() < self._next_poll:
            return False
        self._next_poll = time.monotonic() + _POLL_SECONDS
        free = self._free()
        self._measure_below = max(self._measure_below, free // 2)
        if free > self._measure_below:
            return False
        written = sum(size for _, size in self._files())
        self._measure_below = (free + written) // 2
        return written > max(free, _LEAST_BYTES)

    def remove(self) -> None:
        for path, _ in self._files():
            with suppress(OSError):  # The rest goes with the workspace.
                path.unlink()

    def _free(self) -> int:
        return shutil.disk_usage(self._folder).free

    def _files(self) -> Iterator[tuple[Path, int]]:
        for folder, _, names in os.walk(self._folder):
            for name in names:
                with suppress(OSError):
                    status = (path := Path(folder, name)).lstat()
                    if status.st_ctime_ns > self._since:
                        yield path, status.st_blocks * 512

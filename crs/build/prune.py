"""Keeps `scratch/` from growing with every new head."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from crs.build.cache import drop_folder
from crs.build.incremental.recording import AT_HEAD
from crs.challenge.challenge import Challenge
from crs.store import safe_fs
from crs.store.files import write_atomically

_UNUSED_SECONDS = 30 * 24 * 3600
_RECORDINGS = 4
_JOURNAL_LINES = 2000


def prune(challenge: Challenge) -> None:
    """Drop what later runs are unlikely to use. No other process may be using the folder."""
    scratch = challenge.scratch
    with suppress(OSError):  # The run's results stand, and the next one tries again.
        in_use = {history.git.folder for history in challenge.sources.values()}
        _drop(mirror for mirror in scratch.glob("mirrors/*") if mirror not in in_use)
        recordings = sorted(scratch.glob("recordings/*/[!.]*"), key=_worth, reverse=True)
        _drop(recordings[_RECORDINGS:])
        for pattern in ("builds/*", "contents/*", "jazzer/*", "recordings/*/*", "suite/*"):
            _drop(filter(_is_unused, scratch.glob(pattern)))
        _drop(folder for folder in scratch.glob("recordings/*") if not any(folder.iterdir()))
        journal = scratch / "builds.jsonl"
        if len(lines := journal.read_bytes().splitlines(keepends=True)) > _JOURNAL_LINES:
            write_atomically(journal, b"".join(lines[-_JOURNAL_LINES:]))


def _worth(recording: Path) -> tuple[bool, float]:
    """Only the recording of a head can give the next one a provisional build."""
    return (recording / AT_HEAD).exists(), recording.stat().st_mtime


def _is_unused(path: Path) -> bool:
    """A hidden folder is what a killed process was still writing or removing."""
    abandoned = path.name.startswith(".") and path.is_dir()
    return abandoned or time.time() - path.stat().st_mtime > _UNUSED_SECONDS


def _drop(paths: Iterable[Path]) -> None:
    for path in list(paths):
        (drop_folder if path.is_dir() else safe_fs.remove)(path)

"""Ending in good order when the disk fills up."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crs.errors import BadInput, BrokenEnvironment

RESERVE_BYTES = 4 << 20
_FULL_BYTES = 1 << 20
_FULL = ("No space left on device", "Disk quota exceeded", "database or disk is full")


def no_space(folder: Path) -> BrokenEnvironment:
    return BrokenEnvironment(
        f"no space is left for {folder}; free some, and the same command goes on from here"
    )


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _FULL_BYTES


@contextmanager
def reporting_full_disk(folder: Path) -> Iterator[None]:
    """A full disk fails whatever writes next, each library in its own way. All become one error."""
    try:
        yield
    except Exception as error:
        # The challenge's own words, quoted in a refusal, say nothing about this disk.
        said = not isinstance(error, BadInput) and any(words in str(error) for words in _FULL)
        if said or is_full(folder):
            raise no_space(folder) from None
        raise


@contextmanager
def reserving_space(folder: Path) -> Iterator[None]:
    """Hold some of the disk back, and give it up on the way out, for the last report."""
    reserve = folder / "reserve"
    try:
        with reporting_full_disk(folder):
            # Random, since a file system may store zeros in no space at all.
            reserve.write_bytes(os.urandom(RESERVE_BYTES))
            yield
    finally:
        reserve.unlink(missing_ok=True)

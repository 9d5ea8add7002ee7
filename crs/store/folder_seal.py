"""Proof that a folder was made here, by this user, and is no copy.

The seal is a digest of when the kernel made one file and which inode it gave it. An archive, a
checkout or a copy can set neither.
"""

import hashlib
import os
from pathlib import Path

from crs.store import safe_fs

_ANCHOR, _SEAL = ".anchor", ".seal"


def seal(folder: Path) -> None:
    safe_fs.replace_file(folder / _ANCHOR, b"")
    safe_fs.replace_file(folder / _SEAL, _expected(folder))


def is_sealed(folder: Path) -> bool:
    try:
        mine = (folder / _ANCHOR).lstat().st_uid == folder.lstat().st_uid == os.getuid()
        return mine and safe_fs.read_file(folder / _SEAL, 64) == _expected(folder)
    except OSError:
        return False


def _expected(folder: Path) -> bytes:
    anchor = (folder / _ANCHOR).lstat()
    # A disk that was written elsewhere keeps its inodes and their times.
    machine = safe_fs.read_file(Path("/etc/machine-id").resolve(), 64)
    return hashlib.sha256(repr((machine, anchor.st_ino, anchor.st_ctime_ns)).encode()).digest()

"""Copying, reading and removing folders that untrusted code has written to."""

import io
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from crs import process
from crs.errors import BadInput, BrokenEnvironment, with_detail


def inside(root: Path, relative: str | Path) -> Path:
    """`root/relative`, unless a symbolic link on the way to it leads elsewhere."""
    path = root / relative
    if not path.parent.resolve().is_relative_to(root.resolve()):
        raise BadInput(f"a symbolic link leads {relative} out of the challenge's workspace")
    return path


def copy(source: Path, destination: Path) -> None:
    """Copy a file or a tree with its times, and its links as links, over whatever was there."""
    remove(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-RPT", "--reflink=auto", "--preserve=mode,timestamps"]
    done = process.run(["cp", *flags, source, destination], process.Limits(3600))
    if not done.ok:
        raise BrokenEnvironment(with_detail(f"cannot copy {source}", done.tail(1)))


def copy_bundled(source: Path, destination: Path) -> None:
    """Copy a folder of this package without its modes, which are whatever the installer left."""
    for path in source.rglob("*"):
        if path.is_file():
            target = destination / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data := path.read_bytes())
            if data.startswith(b"#!"):
                target.chmod(0o755)


def make_writable(root: Path) -> None:
    """A challenge is often mounted read-only, and a copy of it keeps those modes."""
    mode = root.lstat().st_mode
    needed = stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR | stat.S_IWUSR
    if mode & needed != needed:
        root.chmod(mode | needed)
    if stat.S_ISDIR(mode):
        for entry in root.iterdir():
            make_writable(entry)


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    # Quietly at first: another job may be removing part of it too.
    shutil.rmtree(path, ignore_errors=True)
    with suppress(FileNotFoundError):
        make_writable(path)
        shutil.rmtree(path)


def replace_file(path: Path, data: bytes) -> None:
    """Write a new file, never through a link that stands in its place."""
    remove(path)
    path.write_bytes(data)


def read_file(path: Path, limit: int, within: Path | None = None) -> bytes | None:
    """A regular file's bytes. None for a link, a pipe, a missing file, one over the limit, or one
    that is not really `within` a folder.
    """
    try:
        # One open file is judged and read, since a sandbox may be swapping it as we look.
        with io.FileIO(path, opener=_without_links) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
                return None
            opened = Path(f"/proc/self/fd/{file.fileno()}")
            if within and not opened.resolve().is_relative_to(within):
                return None
            return file.read(status.st_size)
    except OSError:
        return None


def _without_links(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def walk(root: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """Every file and link below a folder, outside `.git` and the folders to skip."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(
            name for name in folders if name != ".git" and Path(folder, name) not in skip
        )
        yield from (Path(folder, name) for name in sorted(names))


def size_of(root: Path) -> int:
    return sum(path.lstat().st_size for path in walk(root))

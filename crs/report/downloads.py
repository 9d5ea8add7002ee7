"""The files that the page holds for download, and the commands that use them."""

import gzip
import io
import shlex
import tarfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from crs.store import safe_fs

_INPUT_BYTES = 4 << 20


@dataclass(frozen=True)
class Download:
    """A file, and the name that a browser saves it under."""

    name: str
    data: bytes

    @property
    def decode_command(self) -> str:
        """Writes the file, given its base64 on standard input."""
        return f"base64 -d > {shlex.quote(self.name)}"


@dataclass(frozen=True)
class ReplayCommands:
    """The shell commands that show a crash, and that show its patch to cure it."""

    crash: str
    cure: str | None

    @staticmethod
    def of(
        target: str, inputs: str, harness: str, patch: str | None, source: str | None
    ) -> "ReplayCommands":
        crash = shlex.join(["crs", "replay", target, inputs, "--harness", harness])
        flags = ["--patch", patch or "", *(["--source", source] if source else [])]
        return ReplayCommands(crash, f"{crash} {shlex.join(flags)}" if patch else None)


def read_input(blobs: Path, name: str) -> bytes | None:
    return safe_fs.read_file(blobs / name, _INPUT_BYTES, within=blobs)


def sequence_archive(blobs: Path, names: tuple[str, ...], folder: str) -> Download | None:
    """A `.tar.gz` that unpacks to `folder`, with the inputs in order. None if one is missing."""
    try:
        return Download(f"{folder}.tar.gz", _archive(blobs, names, folder))
    except FileNotFoundError:
        return None


@lru_cache(maxsize=16)  # The live page is made every second, and a blob never changes.
def _archive(blobs: Path, names: tuple[str, ...], folder: str) -> bytes:
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w") as archive,
    ):
        for at, name in enumerate(names, 1):
            if (data := read_input(blobs, name)) is None:
                raise FileNotFoundError(name)
            member = tarfile.TarInfo(f"{folder}/{at:04}.bin")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()

"""Files that are either whole or absent, whenever the process dies."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from crs.errors import BadInput
from crs.store.result_files import ResultFiles


def write_atomically(path: Path, data: bytes) -> None:
    """Among the results in an output folder, it replaces only what it wrote itself."""
    if results := ResultFiles.holding(path):
        results.need_free(path)
        results.note(path, data)
    _replace(path, data)


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Blobs:
    """A folder of files, each named by the hash of what it holds."""

    def __init__(self, root: Path, algorithm: str = "sha256") -> None:
        self.root = root
        self._algorithm = algorithm
        root.mkdir(parents=True, exist_ok=True)

    def put(self, data: bytes) -> str:
        name = hashlib.new(self._algorithm, data).hexdigest()
        if not (self.root / name).exists():
            _replace(self.root / name, data)
        return name

    def get(self, name: str) -> bytes:
        if "/" in name or "\0" in name or name in ("", ".", ".."):
            raise BadInput(f"a record names {name!r:.80}, which is no file of {self.root}")
        return (self.root / name).read_bytes()

    def read(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Passes over any that have been dropped since they were listed."""
        for name in names:
            with suppress(FileNotFoundError):
                yield name, self.get(name)

    def drop(self, names: Iterable[str]) -> None:
        """One that is not named by a hash was put here by the user, and stays."""
        for name in names:
            if re.fullmatch("[0-9a-f]{40,64}", name):
                (self.root / name).unlink(missing_ok=True)

    def names(self) -> set[str]:
        # A corpus is listed several times a round, and a `Path` for each file is most of that.
        with os.scandir(self.root) as entries:
            return {entry.name for entry in entries if not entry.name.startswith(".")}

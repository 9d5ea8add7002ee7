"""Reading and rewriting jars that untrusted code has made. Nothing is unpacked by its name."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping

from crs.build.incremental.changes import NeedsFullBuild
from crs.errors import with_detail

SIZE_LIMIT = 1 << 30
SUFFIXES = (".jar", ".war", ".ear", ".hpi", ".jpi", ".zip", ".jmod")
_ENTRY_LIMIT = 256 << 20
_SIGNATURE = re.compile(r"META-INF/[^/]+\.SF", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


class Jar:
    """A zip in memory. Raises `NeedsFullBuild` for one that is damaged or unpacks to too much."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
        except _DAMAGE as error:
            raise NeedsFullBuild(with_detail(f"{name} cannot be read", error)) from None
        self.entries = [entry for entry in self._zip.namelist() if not entry.endswith("/")]
        if sum(info.file_size for info in self._zip.filelist) > 2 * SIZE_LIMIT:
            raise NeedsFullBuild(f"{name} unpacks to too much")

    def read(self, entry: str) -> bytes:
        try:
            info = self._zip.getinfo(entry)
            if info.file_size > _ENTRY_LIMIT or info.compress_type > zipfile.ZIP_DEFLATED:
                raise ValueError("it is too large, or packed as no jar is")
            with self._zip.open(info) as file:
                return file.read(info.file_size + 1)
        except (KeyError, *_DAMAGE) as error:
            raise NeedsFullBuild(
                with_detail(f"{entry} in {self.name} cannot be read", error)
            ) from None

    def edited(self, edits: Mapping[str, bytes | None]) -> bytes:
        """A copy with entries written, or removed for None. The others are not packed again."""
        if any(map(_SIGNATURE.fullmatch, self.entries)):
            raise NeedsFullBuild(f"{self.name} is signed")
        infos = zipfile.ZipFile(io.BytesIO(self.data), metadata_encoding="utf-8").filelist
        infos.sort(key=lambda info: info.header_offset)
        starts = [*(info.header_offset for info in infos), self._zip.start_dir]
        copy, kept = io.BytesIO(), []
        copy.write(self.data[: starts[0]])
        for info, start, end in zip(infos, starts, starts[1:], strict=False):
            if info.filename not in edits:
                info.header_offset = copy.tell()
                copy.write(self.data[start:end])
                kept.append(info)
        with zipfile.ZipFile(copy, "w") as archive:
            archive.filelist += kept
            archive.comment = self._zip.comment
            for entry, data in edits.items():
                if data is not None:
                    archive.writestr(zipfile.ZipInfo(entry), data)
        return copy.getvalue()


def pack(entries: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for entry, content in entries.items():
            archive.writestr(zipfile.ZipInfo(entry), content)
    return data.getvalue()

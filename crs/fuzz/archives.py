"""The files in a repository's archive of seeds. It is untrusted, and is read on the host."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice

_MOST_UNPACKED = 256 << 20
_MOST_MEMBERS = 100_000
_UNPACKERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
_BROKEN = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


def members(archive: bytes, largest: int) -> Iterator[tuple[str, bytes]]:
    """Seeds only help, so a broken archive gives what lies before the damage."""
    read = _in_zip if zipfile.is_zipfile(io.BytesIO(archive)) else _in_tar
    try:
        yield from read(archive, largest)
    except (*_BROKEN, RuntimeError, ValueError, OverflowError):
        return


def _in_zip(archive: bytes, largest: int) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            # `zipfile` inflates the other methods with no limit.
            is_bounded = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_bounded and 0 < entry.file_size <= largest:
                with zipped.open(entry) as file:
                    yield entry.filename, file.read(largest)


def _in_tar(archive: bytes, largest: int) -> Iterator[tuple[str, bytes]]:
    # Unpacked first, since `tarfile` reads a header of any size.
    for magic, unpacker in _UNPACKERS.items():
        if archive.startswith(magic):
            archive = unpacker(io.BytesIO(archive)).read(_MOST_UNPACKED)
            break
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
        # A negative size would bring `tarfile` back to the same header for ever.
        for member in islice(tar, _MOST_MEMBERS):
            if member.isfile() and 0 < member.size <= largest and (file := tar.extractfile(member)):
                yield member.name, file.read()

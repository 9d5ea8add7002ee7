"""Reading the files that users name on the command line."""

from collections.abc import Sequence
from pathlib import Path

from crs.errors import BadInput

UNICODE = ("utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")))
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_bytes(path: Path, limit: int, flag: str = "") -> bytes:
    """At most `limit` bytes. An error's message begins with the `flag` that named the file."""
    prefix = f"{flag}: " if flag else ""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{prefix}cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise BadInput(f"{prefix}{path} is larger than {limit >> 20} MiB")
    return data


def read_text(
    path: Path, limit: int, encodings: Sequence[str] = (*UNICODE, "cp1252"), flag: str = ""
) -> str:
    import chardet  # slow to load, and most commands read no such text

    data = read_bytes(path, limit, flag)
    if data.startswith(_WORKBOOKS):
        raise BadInput(f"{path} is a workbook or an archive, not text; save a sheet as CSV")
    found = chardet.detect(
        data, max_bytes=limit, include_encodings=encodings, no_match_encoding=None
    )
    try:
        return data.decode(found["encoding"] or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path} is not {error.encoding.upper()} text at byte {error.start}"
        ) from None

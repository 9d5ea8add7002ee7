"""A patch as a person saved it, made fit for `git apply`."""

import json
import re
from pathlib import Path

import structlog

from crs.code.diff import unquote
from crs.errors import BadInput
from crs.vcs.history import History

log = structlog.get_logger()

_LIMIT_MB = 16
_NAMES = r"--- ([^\t\n]*).*\n\+\+\+ .*\n"
_FILE = re.compile(rf"^(?P<names>{_NAMES})(?P<hunks>(?:(?!{_NAMES})[-+ @\\].*\n)*)", re.MULTILINE)
# A line of the file, unless it is the last and has no ending.
_LINE = re.compile(r"^([-+ ].*)\n(?!\\)", re.MULTILINE)


def read_patch(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read((_LIMIT_MB << 20) + 1)
    except OSError as error:
        raise BadInput(f"--patch: cannot read {path}: {error.strerror}") from None
    if len(data) > _LIMIT_MB << 20:
        raise BadInput(f"--patch: {path} is larger than {_LIMIT_MB} MiB")
    try:
        # PowerShell's `>` writes UTF-16.
        diff = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise BadInput(f"--patch: {path} is not UTF-8") from None
    # A diff that was pasted may have lost its last newline, without which git takes it for cut off.
    return diff.removesuffix("\n") + "\n"


def undo_crlf(diff: str, history: History) -> str:
    """Give each line the ending of the file that it is for, if the whole diff was saved with CRLF.

    The names tell: git ends them with LF even in a diff of a CRLF file.
    """
    first = _FILE.search(diff)
    if not (first and first["names"].endswith("\r\n")):
        return diff
    log.warning("the patch was saved with CRLF; it is tried with the sources' own line endings")

    def as_its_file(part: re.Match[str]) -> str:
        old = history.file(history.head, unquote(part[2]).partition("/")[2])
        if old and old.data.partition(b"\n")[0].endswith(b"\r"):
            return part["names"] + _LINE.sub("\\1\r\n", part["hunks"])
        return part[0]

    return _FILE.sub(as_its_file, re.sub(r"\r+\n", "\n", diff))

"""A patch as a person saved it, made fit for `git apply`."""

import re
from pathlib import Path

import structlog

from crs.code.diff import unquote
from crs.errors import BadInput
from crs.user_files import UNICODE, read_text
from crs.vcs.history import History

log = structlog.get_logger()

_NAMES = r"--- ([^\t\n]*).*\n\+\+\+ .*\n"
_FILE = re.compile(rf"^(?P<names>{_NAMES})(?P<hunks>(?:(?!{_NAMES})[-+ @\\].*\n)*)", re.MULTILINE)
# A line of the file, unless it is the last and has no ending.
_LINE = re.compile(r"^([-+ ].*)\n(?!\\)", re.MULTILINE)


def read_patch(path: Path) -> str:
    diff = read_text(path, 16 << 20, UNICODE, "--patch")
    if "\r" in diff and "\n" not in diff:
        raise BadInput(f"--patch: the lines of {path} end in CR alone; save it with LF")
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

    def with_source_endings(part: re.Match[str]) -> str:
        old = history.file(history.head, unquote(part[2]).partition("/")[2])
        if old and old.data.partition(b"\n")[0].endswith(b"\r"):
            return part["names"] + _LINE.sub("\\1\r\n", part["hunks"])
        return part[0]

    return _FILE.sub(with_source_endings, re.sub(r"\r+\n", "\n", diff))

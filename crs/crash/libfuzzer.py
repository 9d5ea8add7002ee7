"""libFuzzer's own reports: deadly signal, timeout, out of memory, and a target that exits."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser
from crs.crash.stack import first_stack
from crs.domain import Crash

_HEADER = re.compile(r"ERROR: libFuzzer: ")
_WORDS = re.compile(r"ERROR: libFuzzer: ([a-z][a-z -]*)")
_MALLOC = re.compile(r"out-of-memory \(malloc\((\d{1,20})\)\)")


def _read(lines: Sequence[str]) -> Crash:
    words = _WORDS.search(lines[0])
    malloc = _MALLOC.search(lines[0])
    return Crash(
        tool="libFuzzer",
        kind="-".join(words[1].partition(" after")[0].split()) if words else "unknown",
        stack=first_stack(lines),
        size=int(malloc[1]) if malloc else None,
        text="\n".join(lines),
    )


PARSER = Parser(_HEADER, _read)

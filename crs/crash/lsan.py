"""LeakSanitizer's reports."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser, find
from crs.crash.stack import first_stack
from crs.domain import Crash

LEAK = "memory-leak"
"""The `kind` of a leak."""
LEAK_HEADER = "LeakSanitizer: detected memory leaks"

_SIZE = re.compile(r"(?:Direct|Indirect) leak of (\d{1,20}) byte")


def _read(lines: Sequence[str]) -> Crash:
    """The first leak stands for the report: direct ones come first, the largest on top."""
    leak = find(_SIZE, lines)
    stack = first_stack(lines)
    return Crash(
        tool="LeakSanitizer",
        kind=LEAK,
        stack=stack,
        allocated=stack,
        size=int(leak[1]) if leak else None,
        text="\n".join(lines),
    )


PARSER = Parser(re.compile(f"ERROR: {LEAK_HEADER}"), _read)

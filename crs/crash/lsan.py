"""LeakSanitizer's reports."""

import re
from collections.abc import Sequence

from crs.crash.report_format import Parser, find
from crs.crash.stack import first_stack
from crs.model import Crash

_LEAK = re.compile(r"(?:Direct|Indirect) leak of (\d{1,20}) byte")


def _read(lines: Sequence[str]) -> Crash:
    """The first leak stands for the report: direct ones come first, the largest on top."""
    leak = find(_LEAK, lines)
    stack = first_stack(lines)
    return Crash(
        tool="LeakSanitizer",
        kind="memory-leak",
        stack=stack,
        allocated=stack,
        size=int(leak[1]) if leak else None,
        text="\n".join(lines),
    )


PARSER = Parser(re.compile(r"ERROR: LeakSanitizer: detected memory leaks"), _read)

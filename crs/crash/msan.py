"""MemorySanitizer's reports."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser, find
from crs.crash.stack import first_stack, stack_after
from crs.domain import Crash

_LOCAL = re.compile(r"was created by an allocation of '([^']*)'")


def _read(lines: Sequence[str]) -> Crash:
    local = find(_LOCAL, lines)
    return Crash(
        tool="MemorySanitizer",
        kind="use-of-uninitialized-value",
        stack=first_stack(lines),
        allocated=stack_after("Uninitialized value was created", lines),
        freed=stack_after("was created by a heap deallocation", lines),
        variable=local[1] if local else "",
        text="\n".join(lines),
    )


PARSER = Parser(
    re.compile(r"(?:WARNING|ERROR): MemorySanitizer: use-of-uninitialized-value"), _read
)

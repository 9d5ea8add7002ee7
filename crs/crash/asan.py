"""AddressSanitizer's reports."""

import re
from collections.abc import Sequence

from crs.crash import common
from crs.crash.parser import Parser, find
from crs.crash.stack import stack_after
from crs.model import Crash

_ACCESS = re.compile(r"(READ|WRITE) of size (\d{1,20}) at ")
_LOCAL = re.compile(r"'([^']*)'(?: \(line \d+\))? <== Memory access")
# Clang 16 changed "to the left of" and "to the right of" into "before" and "after".
_GLOBAL = re.compile(
    r"is located (\d{1,20}) bytes (inside of|to the right of|after|to the left of|before)"
    r" global variable '([^']*)'"
)


def _read(lines: Sequence[str]) -> Crash:
    crash = common.read(lines).but(
        allocated=stack_after("allocated by thread", lines) or stack_after(" in frame", lines),
        freed=stack_after("freed by thread", lines),
        variable=local[1] if (local := find(_LOCAL, lines)) else _nearest_global(lines),
    )
    if access := find(_ACCESS, lines):
        return crash.but(access=access[1].lower(), size=int(access[2]))
    return crash


def _nearest_global(lines: Sequence[str]) -> str:
    """Every neighbour of the address is listed, and the first is often the wrong one."""
    nearest = min(filter(None, map(_GLOBAL.search, lines)), key=_remoteness, default=None)
    return nearest[3] if nearest else ""


def _remoteness(neighbour: re.Match[str]) -> tuple[int, bool]:
    distance = -1 if neighbour[2] == "inside of" else int(neighbour[1])
    # A tie goes to the overflow, which is far more common than the underflow.
    return distance, neighbour[2] in ("to the left of", "before")


PARSER = Parser(re.compile(r"ERROR: AddressSanitizer: "), _read)

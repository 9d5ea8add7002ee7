"""AddressSanitizer's reports."""

import re
from collections.abc import Sequence

from crs.crash import sanitizer_common
from crs.crash.parser_base import Parser, find
from crs.crash.stack import stack_after
from crs.domain import Crash

_ACCESS = re.compile(r"(READ|WRITE) of size (\d{1,20}) at ")
# Clang 16 changed "to the left of" and "to the right of" into "before" and "after".
_LOCATED = r"is located (\d{1,20}) bytes (inside of|to the right of|after|to the left of|before)"
_GLOBAL = re.compile(_LOCATED + r" global variable '([^']*)'")
_GLOBAL_SIZE = re.compile(r"\) of size (\d{1,20})")
_HEAP = re.compile(_LOCATED + r" (\d{1,20})-byte region")
_SLOT = re.compile(r"\[(\d{1,20}), (\d{1,20})\) '([^']*)'")
_MARK = re.compile(r"<== Memory access at offset (\d{1,20})")
_NEGATIVE = re.compile(r"negative-size-param: \(size=(-\d{1,20})\)")
_BEFORE = ("to the left of", "before")


def _read(lines: Sequence[str]) -> Crash:
    # Every neighbour of the address is listed, and the first is often the wrong one.
    nearest = min(filter(None, map(_GLOBAL.search, lines)), key=_remoteness, default=None)
    global_name = nearest[3] if nearest else ""
    variable, region, offset = _local(lines) or (global_name, *_extent(lines, nearest))
    crash = sanitizer_common.read(lines).replace(
        allocated=stack_after("allocated by thread", lines) or stack_after(" in frame", lines),
        freed=stack_after("freed by thread", lines),
        variable=variable,
        region=region,
        offset=offset,
    )
    if access := find(_ACCESS, lines):
        return crash.replace(access=access[1].lower(), size=int(access[2]))
    if negative := _NEGATIVE.search(lines[0]):
        return crash.replace(size=int(negative[1]))
    return crash


def _local(lines: Sequence[str]) -> tuple[str, int, int] | None:
    """A variable of the frame, its size, and the offset of the bad byte from its start."""
    mark = find(_MARK, lines)
    slots = [(m[3], int(m[1]), int(m[2]), m.string) for m in map(_SLOT.search, lines) if m]
    if not mark:
        return None
    at = int(mark[1])
    # A long copy that starts in one variable is marked on the next one that it reaches.
    overrun = [slot for slot in slots if slot[2] == at]
    for name, start, end, _ in [*overrun, *(slot for slot in slots if slot[3] is mark.string)]:
        return name, end - start, at - start
    return None


def _extent(lines: Sequence[str], neighbour: re.Match[str] | None) -> tuple[int | None, int | None]:
    """The size of the object, and the offset of the bad byte from its start."""
    if place := find(_HEAP, lines):
        size = int(place[3])
    elif (place := neighbour) and (stated := _GLOBAL_SIZE.search(place.string)):
        size = int(stated[1])
    else:
        return None, None
    distance, side = int(place[1]), place[2]
    return size, -distance if side in _BEFORE else distance + size * (side != "inside of")


def _remoteness(neighbour: re.Match[str]) -> tuple[int, bool]:
    distance = -1 if neighbour[2] == "inside of" else int(neighbour[1])
    # A tie goes to the overflow, which is far more common than the underflow.
    return distance, neighbour[2] in _BEFORE


PARSER = Parser(re.compile(r"ERROR: AddressSanitizer: "), _read)

"""The reports of KASAN, the kernel's AddressSanitizer."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from crs.crash.parser_base import Parser, find
from crs.domain import Crash, Frame
from crs.platforms.kernel.reports.stack import plain, stack_at

RULE = re.compile(r"={60}")
CALL_TRACE = re.compile(r"^ {0,4}Call [Tt]race:")
# A symbolised report repeats its header for each inlined call.
_HEADER = re.compile(r"BUG: KASAN: (?!.{1,600}\[inline\])([a-z-]{1,40})")
_CULPRIT = re.compile(r"BUG: KASAN: [a-z -]{1,60} in ([A-Za-z_]\w{0,200})")
_ACCESS = re.compile(r"^(Read|Write) of size (\d{1,20}) at addr ([0-9a-f]{1,16})")
_OBJECT = re.compile(r"^ ?(?:allocated |freed )?(\d{1,20})-byte region \[([0-9a-f]{16}), ")
_SHADOW = re.compile(r"^[ >]?([0-9a-f]{16}):((?: [0-9a-f]{2}){16})$")
_GLOBAL = re.compile(r"^ ?([\w.]{1,200})\+0x([0-9a-f]{1,16})/0x[0-9a-f]{1,16}")
_FRAME_OFFSET = re.compile(r"at offset (\d{1,20}) in frame:")
_SLOT = re.compile(r"^ ?\[(\d{1,20}), (\d{1,20})\) '([^']*)'")
_GRANULE = 8

# ASan's names, so that one bug has one kind, whichever sanitizer meets it.
_KINDS = {
    "slab-out-of-bounds": "heap-buffer-overflow",
    "vmalloc-out-of-bounds": "heap-buffer-overflow",
    "global-out-of-bounds": "global-buffer-overflow",
    "stack-out-of-bounds": "stack-buffer-overflow",
    "alloca-out-of-bounds": "dynamic-stack-buffer-overflow",
    "use-after-free": "heap-use-after-free",
    "slab-use-after-free": "heap-use-after-free",
    "invalid-free": "bad-free",
    "null-ptr-deref": "SEGV",
    "user-memory-access": "SEGV",
    "wild-memory-access": "SEGV",
}


def _read(printed: Sequence[str]) -> Crash:
    lines = plain(printed)
    header = _HEADER.search(lines[0])
    name = header[1] if header else "unknown"
    crash = Crash(
        tool="KASAN",
        kind=_KINDS.get(name, name),
        stack=stack_at(CALL_TRACE, lines) or _named(lines[0]),
        allocated=stack_at(re.compile(r"^Allocated by task| in frame:$"), lines),
        freed=stack_at(re.compile(r"^Freed by task"), lines),
        text="\n".join(printed),
    )
    if not (access := find(_ACCESS, lines)):
        return crash
    size, address = int(access[2]), int(access[3], 16)
    crash = crash.replace(access=access[1].lower(), size=size)
    if size >> 63:
        return crash.replace(kind="negative-size-param", size=size - (1 << 64))
    if crash.kind == "SEGV":
        return crash.replace(address=address)
    variable, region, offset = _extent(lines, address)
    if "overflow" in crash.kind:
        # Older kernels show the stack of whoever last freed the slot.
        crash = crash.replace(freed=())
        if region is not None and offset is not None and offset >= 0:
            offset = max(offset, region)  # The address is where a long access began.
    return crash.replace(variable=variable, region=region, offset=offset)


def _named(header: str) -> tuple[Frame, ...]:
    """The function in the header, for a report whose trace is lost."""
    return tuple(Frame(function=name) for name in _CULPRIT.findall(header)[:1])


def _extent(lines: Sequence[str], address: int) -> tuple[str, int | None, int | None]:
    """The object's name and size, and the offset of the address in it."""
    if heap := find(_OBJECT, lines):
        start = int(heap[2], 16)
        return "", _usable(lines, start) or int(heap[1]), address - start
    if at := find(_FRAME_OFFSET, lines):
        slots = [(m[3], int(m[1]), int(m[2])) for m in map(_SLOT.search, lines) if m]
        offset = int(at[1])
        for name, start, end in sorted(slots, key=lambda s: max(s[1] - offset, offset - s[2])):
            return name, end - start, offset - start
    below = next((b for line, b in pairwise(lines) if "belongs to the variable" in line), None)
    if below is None:
        return "", None, None
    if named := _GLOBAL.match(below):
        offset = int(named[2], 16)
        return named[1].partition(".")[0], _usable(lines, address - offset), offset
    # Only CONFIG_KALLSYMS_ALL names variables. This one is the last before the address.
    shadow = _shadow(lines)
    starts = (
        place
        for place, value in shadow.items()
        if place <= address and value < _GRANULE and shadow.get(place - _GRANULE)
    )
    first = max(starts, default=None)
    return ("", None, None) if first is None else ("", _usable(lines, first), address - first)


def _shadow(lines: Sequence[str]) -> dict[int, int]:
    return {
        int(row[1], 16) + _GRANULE * place: int(value, 16)
        for row in filter(None, map(_SHADOW.match, lines))
        for place, value in enumerate(row[2].split())
    }


def _usable(lines: Sequence[str], start: int) -> int | None:
    """The size that was asked for, from the shadow bytes. The report gives the slot's."""
    shadow = _shadow(lines)
    places = range(start, start + _GRANULE * len(shadow), _GRANULE)
    whole = len(list(takewhile(lambda place: shadow.get(place) == 0, places)))
    last = shadow.get(start + _GRANULE * whole)
    return None if last is None else _GRANULE * whole + (last if last < _GRANULE else 0) or None


# Not fatal: the kernel goes on, and of several reports the first is the cause.
PARSER = Parser(_HEADER, _read, RULE, fatal=False)

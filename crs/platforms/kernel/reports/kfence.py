"""The reports of KFENCE, which guards a sample of the kernel's allocations."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser, find
from crs.domain import Crash
from crs.platforms.kernel.reports.kasan import RULE
from crs.platforms.kernel.reports.stack import plain, stack_at

_HEADER = re.compile(r"BUG: KFENCE: ([a-z -]{1,40}?)(?: (read|write))? in ")
_FAULT = re.compile(
    r"^(?:Out-of-bounds|Use-after-free|Corrupted memory|Invalid)\D{0,20} 0x([0-9a-f]{1,16})?"
)
_SIDE = re.compile(r"\((\d{1,20})B (left|right) of kfence-#")
_OBJECT = re.compile(r"^kfence-#\d+:? \[?0x([0-9a-f]{1,16})?\S{0,60}, size=(\d{1,20})")
_KINDS = {
    "out-of-bounds": "heap-buffer-overflow",
    # A write beside the object that met no guard page. The stack is that of the free.
    "memory corruption": "heap-buffer-overflow",
    "use-after-free": "heap-use-after-free",
    "invalid free": "bad-free",
    "invalid": "SEGV",
}
_PAGE = 4096


def _read(printed: Sequence[str]) -> Crash:
    lines = plain(printed)
    header = _HEADER.search(lines[0])
    name, access = header.groups() if header else ("unknown", None)
    freed = stack_at(re.compile(r"^freed by task"), lines)
    fault, held = find(_FAULT, lines), find(_OBJECT, lines)
    kind = "double-free" if name == "invalid free" and freed else _KINDS.get(name, name)
    # Most kernels print a hash in an address's place, or nothing.
    address = int(fault[1], 16) if fault and fault[1] else None
    offset = None
    if side := find(_SIDE, lines):
        offset = int(side[1]) * (-1 if side[2] == "left" else 1)
    elif address and held and held[1] and abs(address - int(held[1], 16)) < _PAGE:
        offset = address - int(held[1], 16)
    return Crash(
        tool="KFENCE",
        kind=kind,
        stack=stack_at(_FAULT, lines),
        allocated=stack_at(re.compile(r"^allocated by task"), lines),
        freed=freed,
        access="write" if name == "memory corruption" else access,
        region=int(held[2]) if held else None,
        offset=offset,
        address=address if kind == "SEGV" else None,
        text="\n".join(printed),
    )


PARSER = Parser(_HEADER, _read, RULE, fatal=False)

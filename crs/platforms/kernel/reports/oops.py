"""The kernel's other reports: oopses, and UBSAN's."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser, find
from crs.crash.ubsan import OPERAND
from crs.domain import Crash
from crs.platforms.kernel.reports.kasan import CALL_TRACE, RULE
from crs.platforms.kernel.reports.stack import frames_of, own_first, plain, stack_at

_KINDS = {
    "BUG: kernel NULL pointer dereference": "SEGV",
    "BUG: unable to handle ": "SEGV",
    "general protection fault(?:, probably|, maybe|: 0)": "SEGV",
    r"BUG: (?:\w+ )?stack guard page was hit": "stack-overflow",
    r"kernel BUG at \S+:\d": "ABRT",
    r"divide error: \d{4} \[#": "FPE",
}
_OOPS = re.compile("|".join(_KINDS))
_ADDRESS = re.compile(r"(?:address:? |in range \[)(?:0x)?([0-9a-f]{16})")
_RANGE = re.compile(r"^KASAN: .{1,40} in range \[0x([0-9a-f]{16})")
_ACCESS = re.compile(r"^#PF: supervisor (read|write) access")

_UBSAN = re.compile(r"UBSAN: ([a-z-]{1,40}) in \S+:\d")
_UBSAN_KINDS = {
    "array-index-out-of-bounds": "out-of-bounds-index",
    "shift-out-of-bounds": "invalid-shift-exponent",
    "division-overflow": "integer-divide-by-zero",
    "object-size-mismatch": "insufficient-object-size",
}


def _read_oops(printed: Sequence[str]) -> Crash:
    lines = plain(printed)
    kind = next((kind for words, kind in _KINDS.items() if re.search(words, lines[0])), "unknown")
    # The trace leaves out the function that faulted. Its inlined calls stand before it.
    at = next((n for n, line in enumerate(lines) if line.startswith("RIP: ")), len(lines))
    faulted = frames_of(lines[at:])
    trace = next((lines[n + 1 :] for n, line in enumerate(lines) if CALL_TRACE.match(line)), [])
    # The processor faults on the shadow of a wild address, and KASAN works out the address.
    address = find(_RANGE, lines) or _ADDRESS.search(lines[0])
    access = find(_ACCESS, lines)
    return Crash(
        tool="Oops",
        kind=kind,
        stack=own_first([*faulted, *frames_of(trace)]),
        access=None if access is None else "read" if access[1] == "read" else "write",
        address=int(address[1], 16) if address and kind == "SEGV" else None,
        text="\n".join(printed),
    )


def _read_ubsan(printed: Sequence[str]) -> Crash:
    lines = plain(printed)
    header, message = _UBSAN.search(lines[0]), "".join(lines[1:2])
    name = header[1] if header else "unknown"
    return Crash(
        tool="UBSAN",
        kind="invalid-shift-base" if "left shift of" in message else _UBSAN_KINDS.get(name, name),
        stack=stack_at(CALL_TRACE, lines),
        text="\n".join(printed),
        operands=tuple(map(int, OPERAND.findall(message))),
    )


OOPS = Parser(_OOPS, _read_oops, re.compile(r"---\[ end trace|Kernel panic"), fatal=False)
UBSAN = Parser(_UBSAN, _read_ubsan, re.compile(rf"{RULE.pattern}|---\[ end trace"), fatal=False)

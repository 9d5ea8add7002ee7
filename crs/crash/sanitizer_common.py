"""Errors that every sanitizer reports alike: deadly signals and refused allocations."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import Parser, find
from crs.crash.stack import first_stack
from crs.crash.system_frames import TRAP, is_system
from crs.domain import Crash, Frame

_HEADER = re.compile(r"ERROR: (\w+Sanitizer): (.*)")
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_SIGNAL_ACCESS = re.compile(r"The signal is caused by a (READ|WRITE) memory access")
_ADDRESS = re.compile(r"on unknown address (0x[0-9a-f]{1,16})")
# Such an address is not known, and older runtimes print it as zero.
_HIGH_ADDRESS = re.compile(r"caused by a dereference of a high value address")
_HIGH = 1 << 63

# Headers in prose, with the name that their SUMMARY line gives. That line is not read, so that a
# report keeps its kind when it is cut short.
_KINDS = {
    "attempting double-free": "double-free",
    "attempting free on address": "bad-free",
    "attempting to call malloc_usable_size": "bad-malloc_usable_size",
    "requested allocation size": "allocation-size-too-big",
    "calloc parameters overflow": "calloc-overflow",
    "reallocarray parameters overflow": "reallocarray-overflow",
    "pvalloc parameters overflow": "pvalloc-overflow",
    "invalid allocation alignment": "invalid-allocation-alignment",
    "invalid alignment requested in aligned_alloc": "invalid-aligned-alloc-alignment",
    "invalid alignment requested in posix_memalign": "invalid-posix-memalign-alignment",
    "allocator is out of memory": "out-of-memory",
    "out of memory": "out-of-memory",
    "specified RSS limit exceeded": "rss-limit-exceeded",
}


def read(lines: Sequence[str]) -> Crash:
    header = _HEADER.search(lines[0])
    tool, message = header.groups() if header else ("", "")
    access = find(_SIGNAL_ACCESS, lines)
    address = _ADDRESS.search(lines[0])
    return Crash(
        tool=tool,
        kind=_kind(message),
        stack=_with_trap(_kind(message), first_stack(lines)),
        access=None if access is None else "read" if access[1] == "READ" else "write",
        text="\n".join(lines),
        address=_HIGH if find(_HIGH_ADDRESS, lines) else int(address[1], 16) if address else None,
    )


def _with_trap(kind: str, stack: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """Only the kind shows that the innermost function meant to end the program."""
    named = next((frame for frame in stack if frame.function), None)
    meant = kind in ("ILL", "TRAP", "ABRT", "breakpoint")
    return (TRAP, *stack) if meant and named and not is_system(named) else stack


def _kind(message: str) -> str:
    for opening, kind in _KINDS.items():
        if message.startswith(opening):
            return kind
    name = _NAME.match(message)
    return name[0] if name else "unknown"


PARSER = Parser(_HEADER, read)

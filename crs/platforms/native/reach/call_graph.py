"""The functions that a harness may run, by the references in its x86-64 code and its data.

A function counts once reachable code calls it or takes its address, or reachable data points to
it. That follows callbacks, tables of handlers and virtual methods. Instructions are not decoded:
any bytes that read as a reference are taken for one, so a mistake only adds a function.
"""

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crs.platforms.native.reach.executable import Executable, Section, Symbol

_ENTRY = re.compile(r"main|LLVMFuzzer\w+")
# A sanitizer's constructors and tables name every function and variable, and run none.
_REGISTRATION = re.compile(r"\w+\.module_[cd]tor.*")
_INSTRUMENTATION = re.compile(r"__sancov.*|__llvm.*|\w*san_globals")
# Constructors, and the sections of a program's own in which the linker gathers a table.
_STARTUP = re.compile(r"\.(\w+_array|[cd]tors|tdata)|[^.].*")
# A call or a jump, or the byte that says that an operand lies at a distance from the instruction.
_RELATIVE = re.compile(
    rb"(?=(?:[\xe8\xe9\x05\x0d\x15\x1d\x25\x2d\x35\x3d]|(?<=\x0f)[\x80-\x8f])"
    rb"(...[\x00-\x0f\xf0-\xff]))",
    re.DOTALL,
)
_SHORT_JUMP = re.compile(rb"\xeb(?=(.))", re.DOTALL)
_ABSOLUTE = re.compile(rb"(?=(..(?:[\x20-\xff]\x00|.[\x01-\x0f])))", re.DOTALL)
_POINTER = 8
_LARGEST_GOT = 4 << 20
# A compiler may fold a constant into an address, as for `table[i - 1]`.
_SLACK = 32


@dataclass(frozen=True)
class _Node:
    """A symbol's bytes, or those between two symbols."""

    start: int
    end: int
    section: Section
    name: str = ""


class CallGraph:
    """What can be reached from a harness's entry points and constructors."""

    def __init__(self, program: Executable) -> None:
        self._program = program
        symbols = sorted(program.symbols(), key=lambda each: (each.address, -each.size))
        loaded = sorted((s for s in program.sections if s.is_loaded), key=lambda s: s.address)
        own = (each for each in _disjoint(loaded) if not _INSTRUMENTATION.fullmatch(each.name))
        self._bytes = {section: program.read(section) for section in own}
        self._nodes = [n for s, data in self._bytes.items() for n in _cut(s, len(data), symbols)]
        self._starts = [node.start for node in self._nodes]
        self._pointers = sorted(program.relocations())
        entries = [each.address for each in symbols if _ENTRY.fullmatch(each.name)]
        self._reached = self._walk(entries) if entries and program.is_x86_64 else None

    def reaches(self, address: int) -> bool:
        """True of every address if the harness has no symbols, or is for another processor."""
        return self._reached is None or bisect_right(self._starts, address) - 1 in self._reached

    def _walk(self, entries: Sequence[int]) -> set[int]:
        nodes = self._nodes
        reached = {number for address in entries for number in self._meant_by(address)}
        reached |= {n for n, node in enumerate(nodes) if _STARTUP.fullmatch(node.section.name)}
        waiting = list(reached)
        while waiting:
            if not _REGISTRATION.fullmatch((node := nodes[waiting.pop()]).name):
                found = {n for address in set(self._targets(node)) for n in self._meant_by(address)}
                waiting += found - reached
                reached |= found
        return reached

    def _meant_by(self, address: int) -> Iterator[int]:
        """A function only by its start. Data by any of its bytes, or by one just before it."""
        nodes, after = self._nodes, bisect_right(self._starts, address)
        if after and address == nodes[after - 1].start:
            yield after - 1
            return
        for at in range(max(0, after - 1), min(after + 1, len(nodes))):
            if (
                nodes[at].start - _SLACK <= address < nodes[at].end
                and not nodes[at].section.is_code
            ):
                yield at

    def _targets(self, node: _Node) -> Iterator[int]:
        base = node.section.address
        data = self._bytes[node.section][node.start - base : node.end - base]
        if node.section.is_code:
            for pattern in (_RELATIVE, _SHORT_JUMP):
                for found in pattern.finditer(data):
                    distance = int.from_bytes(found[1], "little", signed=True)
                    yield node.start + found.end(1) + distance
            if self._program.has_fixed_addresses:
                yield from (int.from_bytes(each, "little") for each in _ABSOLUTE.findall(data))
            return
        first, last = (bisect_left(self._pointers, (at,)) for at in (node.start, node.end))
        yield from (target for _, target in self._pointers[first:last])
        if self._program.has_pointers_in_place:
            data = data[-node.start % _POINTER :]
            yield from struct.unpack_from(f"<{len(data) // _POINTER}Q", data)


def _disjoint(sections: Sequence[Section]) -> Iterator[Section]:
    """Those that a damaged table does not lay over an earlier one, in memory or in the file."""
    address = offset = 0
    for section in sections:
        if section.address >= address and section.offset >= offset:
            address, offset = section.address + section.size, section.offset + section.size
            yield section


def _cut(section: Section, size: int, symbols: Sequence[Symbol]) -> Iterator[_Node]:
    at, end = section.address, section.address + size
    if section.name.startswith(".got") and size <= _LARGEST_GOT:
        yield from (_Node(n, n + _POINTER, section) for n in range(at, end, _POINTER))
        return
    first, last = (bisect_left(symbols, n, key=lambda each: each.address) for n in (at, end))
    for symbol in symbols[first:last]:
        if symbol.size and symbol.address >= at:
            if symbol.address > at:
                yield _Node(at, symbol.address, section)
            at = min(end, symbol.address + symbol.size)
            yield _Node(symbol.address, at, section, symbol.name)
    if at < end:
        yield _Node(at, end, section)

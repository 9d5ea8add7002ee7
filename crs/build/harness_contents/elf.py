"""The symbol tables of 64-bit ELF files, loose or in an archive. A build wrote them: untrusted."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from crs.code.text import decode

ARCHIVE = b"!<arch>\n"
THIN_ARCHIVE = b"!<thin>\n"
ELF = b"\x7fELF"

_RELOCATABLE, _SYMTAB = 1, 2
_OBJECT, _FUNCTION, _FILE = 1, 2, 4
_GLOBAL = 1
_COMMON = 0xFFF2
_MEMBER_HEADER = 60


@dataclass
class Symbols:
    """One ELF file's symbols. A definition is a name and a size. A stripped file has none."""

    is_object: bool
    files: list[str] = field(default_factory=list)
    """The names of its translation units."""
    defined: set[tuple[str, int]] = field(default_factory=set)
    strong: set[tuple[str, int]] = field(default_factory=set)
    undefined: set[str] = field(default_factory=set)


def read_symbols(data: bytes) -> list[Symbols]:
    """One for each ELF file that can be read."""
    found = []
    for member in _members(data) if data.startswith(ARCHIVE) else [data]:
        if member.startswith(ELF + b"\x02\x01"):
            with suppress(struct.error, IndexError, ValueError, OverflowError):
                found.append(_read(member))
    return found


def _members(archive: bytes) -> Iterator[bytes]:
    at = len(ARCHIVE)
    while (size := archive[at + 48 : at + 58].strip()).isdigit():
        at += _MEMBER_HEADER
        yield archive[at : at + int(size)]
        at += int(size) + int(size) % 2


def _read(data: bytes) -> Symbols:
    kind, table, count = struct.unpack_from("<16xH22xQ12xH", data)
    sections = [struct.unpack_from("<4xI16xQQI", data, table + 64 * n) for n in range(count)]
    symbols = Symbols(kind == _RELOCATABLE)
    for _, start, length, link in [each for each in sections if each[0] == _SYMTAB][:1]:
        names = sections[link][1]
        for at, info, section, size in struct.iter_unpack("<IBxH8xQ", data[start : start + length]):
            name = decode(data[names + at : data.index(b"\0", names + at, names + at + (1 << 16))])
            if info & 15 == _FILE:
                symbols.files.append(name.rpartition("/")[2])
            elif not section:
                symbols.undefined.add(name)
            elif info & 15 in (_OBJECT, _FUNCTION):
                symbols.defined.add((name, size))
                if info >> 4 == _GLOBAL and section != _COMMON:
                    symbols.strong.add((name, size))
    return symbols

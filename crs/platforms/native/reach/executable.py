"""The sections and symbols of a linked 64-bit ELF file. A build wrote it, so it is untrusted."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from crs.build.harness_contents.elf import ELF
from crs.code.text import decode

MALFORMED = (struct.error, IndexError, ValueError, OverflowError, zlib.error)
"""What reading a damaged file raises."""

_FIXED, _X86_64 = 2, 62
_PROGBITS, _SYMTAB, _RELA, _NOBITS, _RELR = 1, 2, 4, 8, 19
_ALLOC, _EXECUTABLE, _COMPRESSED = 2, 4, 0x800
_OBJECT, _FUNCTION = 1, 2
_RELATIVE, _IRELATIVE = 8, 37
_COMPRESSION_HEADER = 24
_LARGEST_SECTION = 1 << 30
_LONGEST_NAME = 1 << 16
_NAME_KEPT = 128


@dataclass(frozen=True)
class Section:
    """One entry of the section table."""

    name: str
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int

    @property
    def is_loaded(self) -> bool:
        """Whether the file gives its bytes, and the program has them in memory."""
        return bool(self.flags & _ALLOC and self.size) and self.kind != _NOBITS

    @property
    def is_code(self) -> bool:
        return bool(self.flags & _EXECUTABLE)


@dataclass(frozen=True)
class Symbol:
    """A function or a variable."""

    name: str
    address: int
    size: int


class Executable:
    """A harness as the linker left it. Raises one of `MALFORMED`, as do its methods."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(ELF + b"\x02\x01"):
            raise ValueError("not a 64-bit little-endian ELF file")
        kind, machine, table, count, names = struct.unpack_from("<16xHH20xQ12xHH", data)
        rows = [struct.unpack_from("<IIQQQQI", data, table + 64 * n) for n in range(count)]
        self._data = data
        self.sections = [Section(_name_at(data, rows[names][4] + r[0]), *r[1:]) for r in rows]
        self.is_x86_64 = machine == _X86_64
        self.has_fixed_addresses = kind == _FIXED
        self.has_pointers_in_place = kind == _FIXED or any(s.kind == _RELR for s in self.sections)

    def read(self, section: Section) -> bytes:
        data = self._data[section.offset : section.offset + section.size]
        if section.flags & _COMPRESSED:
            # Only these are read one at a time, so only for these does the limit hold.
            if section.flags & _ALLOC or section.kind != _PROGBITS or section.name[:6] != ".debug":
                raise ValueError(f"{section.name} cannot be compressed")
            return zlib.decompressobj().decompress(data[_COMPRESSION_HEADER:], _LARGEST_SECTION)
        return data

    def named(self, name: str) -> bytes:
        """A section's bytes, or none if it is missing."""
        return next((self.read(each) for each in self.sections if each.name == name), b"")

    def symbols(self) -> Iterator[Symbol]:
        for table in [each for each in self.sections if each.kind == _SYMTAB][:1]:
            names = self.read(self.sections[table.link])
            for at, info, section, address, size in struct.iter_unpack("<IBxHQQ", self.read(table)):
                if section and info & 15 in (_OBJECT, _FUNCTION):
                    yield Symbol(_name_at(names, at), address, size)

    def relocations(self) -> Iterator[tuple[int, int]]:
        """Where the loader of an x86-64 program stores a pointer into it, and to which address."""
        for table in [s for s in self.sections if s.kind == _RELA and s.is_loaded][:2]:
            for at, kind, target in struct.iter_unpack("<QI4xq", self.read(table)):
                if kind in (_RELATIVE, _IRELATIVE):
                    yield at, target


def _name_at(data: bytes, at: int) -> str:
    """Its start, since any number of symbols may share one long name."""
    return decode(data[at : at + _NAME_KEPT].partition(b"\0")[0])


def text_at(data: bytes, at: int) -> str:
    return decode(data[at : data.index(b"\0", at, at + _LONGEST_NAME)])

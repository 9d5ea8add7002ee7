"""The line table of a linked program: DWARF's `.debug_line`, in versions 2 to 5.

It is read here because a challenge's image need not have a tool that can print it.
"""

import posixpath
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence

from crs import cancellation
from crs.platforms.native.reach.executable import Executable, text_at

_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_PATH, _DIRECTORY = 1, 2
_STRING, _UDATA = 0x08, 0x0F
_FORM_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16, 0x0E: 4, 0x1F: 4}
_STRING_SECTIONS = {0x0E: ".debug_str", 0x1F: ".debug_line_str"}
_DWARF_64 = 0xFFFFFFF0
_LONGEST_NUMBER = 70


def rows(program: Executable, wanted: Callable[[str], bool]) -> Iterator[tuple[str, int, int]]:
    """The file, line and address of each run of instructions that stems from a wanted file."""
    table, start = program.named(".debug_line"), 0
    if not table:
        raise ValueError("there is no line table")
    strings = {form: program.named(name) for form, name in _STRING_SECTIONS.items()}
    while start < len(table):
        cancellation.current().check()
        (length,) = struct.unpack_from("<I", table, start)
        if length >= _DWARF_64:
            raise ValueError("64-bit DWARF is not read")
        unit = _Unit(table[start + 4 : start + 4 + length], strings)
        if files := {number: path for number, path in unit.files.items() if wanted(path)}:
            yield from unit.rows(files)
        start += 4 + length


class _Unit:
    """The table of one translation unit: a header that lists `files`, and a program of opcodes."""

    def __init__(self, data: bytes, strings: Mapping[int, bytes]) -> None:
        self._data, self._strings, self._at = data, strings, 0
        version = self._fixed(2)
        if not 2 <= version <= 5:
            raise ValueError(f"a line table of version {version}")
        self._at += 2 * (version == 5)
        self._program = self._fixed(4) + self._at
        self._step = self._fixed(1)
        self._at += 1 + (version >= 4)
        self._line_base, self._line_range, self._special = struct.unpack_from("bBB", data, self._at)
        if not (self._line_range and self._special):
            raise ValueError("a line table without opcodes")
        self._operands = data[self._at + 2 : self._at + 2 + self._special]
        self._at += 2 + self._special
        self.files = self._files() if version == 5 else self._files_before_version_5()

    def rows(self, files: Mapping[int, str]) -> Iterator[tuple[str, int, int]]:
        data, special, step = self._data, self._special, self._step
        moves = [divmod(opcode - special, self._line_range) for opcode in range(256)]
        self._at, address, line, file, linked = self._program, 0, 1, files.get(1), False
        while self._at < len(data):
            opcode = data[self._at]
            self._at += 1
            if opcode >= special or opcode == _COPY:
                if opcode != _COPY:
                    address += moves[opcode][0] * step
                    line += moves[opcode][1] + self._line_base
                if file and line > 0 and linked:
                    yield file, line, address
            elif opcode == _ADVANCE_PC:
                address += self._number() * step
            elif opcode == _ADVANCE_LINE:
                line += self._number(signed=True)
            elif opcode == _SET_FILE:
                file = files.get(self._number())
            elif opcode == _CONST_ADD_PC:
                address += moves[255][0] * step
            elif opcode == _FIXED_ADVANCE_PC:
                address += self._fixed(2)
            elif opcode:
                for _ in range(self._operands[opcode]):
                    self._number()
            else:
                end = self._number() + self._at
                if (extended := self._fixed(1)) == _END_SEQUENCE:
                    line, file = 1, files.get(1)
                elif extended == _SET_ADDRESS:
                    address = self._fixed(8)
                    # What the linker has dropped keeps its rows, at one of the range's ends.
                    linked = 1 < address < 1 << 63
                self._at = end

    def _files(self) -> dict[int, str]:
        folders = [str(entry.get(_PATH, "")) for entry in self._entries()]
        return {
            number: posixpath.join(
                folders[0], folders[int(entry.get(_DIRECTORY, 0))], str(entry.get(_PATH, ""))
            )
            for number, entry in enumerate(self._entries())
        }

    def _entries(self) -> Sequence[dict[int, int | str]]:
        layout = [(self._number(), self._number()) for _ in range(self._fixed(1))]
        count = self._number() if layout else 0
        return [{field: self._value(form) for field, form in layout} for _ in range(count)]

    def _value(self, form: int) -> int | str:
        if form == _STRING:
            return self._text()
        if form == _UDATA:
            return self._number()
        if form not in _FORM_SIZES:
            raise ValueError(f"a line table with the form {form}")
        value = self._fixed(_FORM_SIZES[form])
        return text_at(self._strings[form], value) if form in self._strings else value

    def _files_before_version_5(self) -> dict[int, str]:
        folders, files = ["", *iter(self._text, "")], dict[int, str]()
        for number, name in enumerate(iter(self._text, ""), 1):
            folder, _, _ = self._number(), self._number(), self._number()
            files[number] = posixpath.join(folders[folder], name)
        return files

    def _text(self) -> str:
        text, self._at = text_at(self._data, self._at), self._data.index(b"\0", self._at) + 1
        return text

    def _fixed(self, size: int) -> int:
        self._at += size
        if self._at > len(self._data):
            raise ValueError("a line table that is cut short")
        return int.from_bytes(self._data[self._at - size : self._at], "little")

    def _number(self, *, signed: bool = False) -> int:
        """In LEB128."""
        value = 0
        for shift in range(0, _LONGEST_NUMBER, 7):
            byte = self._data[self._at]
            self._at += 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (1 << shift + 7) if signed and byte & 0x40 else value
        raise ValueError("a line table with too long a number")

"""A reader of class files: what a class offers to others, and the traces of javac's flags."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from crs.build.incremental.changes import NeedsFullBuild
from crs.errors import with_detail

PRIVATE, ABSTRACT, SYNTHETIC, ENUM = 0x2, 0x400, 0x1000, 0x4000
_UTF8, _LONG, _DOUBLE, _CLASS, _STRING = 1, 5, 6, 7, 8
_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}
_IN_DESCRIPTOR = re.compile(r"L([\w$/]+)[;<]")


@dataclass(frozen=True)
class Member:
    """A field or method, as other files see it. `details` are its generic type and `throws`."""

    name: str
    descriptor: str
    access: int
    details: tuple[str, ...]
    constant: bytes | None


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._data):
            raise ValueError("it is cut short")
        return self._data[self._at - size : self._at]

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size))

    def numbers(self) -> list[int]:
        return [self.number() for _ in range(self.number())]


class ClassFile:
    """A parsed class, with names as in `java/util/Map$Entry`. May raise `NeedsFullBuild`."""

    def __init__(self, data: bytes) -> None:
        self.members: list[Member] = []
        self.debug: set[str] = set()
        """The attributes of its code, such as `LineNumberTable`."""
        self.names_parameters: bool | None = None
        """Whether it was compiled with `-parameters`, if any of its methods would show that."""
        try:
            self._read(_Cursor(data))
        except (ValueError, KeyError, struct.error) as error:
            raise NeedsFullBuild(with_detail("a class file cannot be read", error)) from None

    @cached_property
    def references(self) -> set[str]:
        """The classes that it names, in descriptors too."""
        named = {self._class(n) for n, (tag, _) in self._pool.items() if tag == _CLASS}
        texts = " ".join(self._text(n) for n, (tag, _) in self._pool.items() if tag == _UTF8)
        return {name for name in named if name[:1] != "["} | set(_IN_DESCRIPTOR.findall(texts))

    @property
    def api(self) -> set[Member]:
        return {each for each in self.members if not each.access & (PRIVATE | SYNTHETIC)}

    def _read(self, cursor: _Cursor) -> None:
        if cursor.take(4) != b"\xca\xfe\xba\xbe":
            raise ValueError("it has no magic number")
        cursor.take(2)
        self.level = cursor.number() - 44
        self._pool = dict(_constants(cursor))
        access = cursor.number()
        self.name = self._class(cursor.number())
        self.parents = tuple(self._class(n) for n in (cursor.number(), *cursor.numbers()) if n)
        for _ in ("fields", "methods"):
            self.members += [self._member(cursor) for _ in range(cursor.number())]
        attributes = self._attributes(cursor)
        source = attributes.get("SourceFile")
        self.source_file = self._text(int.from_bytes(source)) if source else None
        self.is_local = "EnclosingMethod" in attributes or bool(access & SYNTHETIC)
        nesting = struct.iter_unpack(">4H", attributes.get("InnerClasses", b"")[2:])
        inner = [flags for own, _, _, flags in nesting if self._class(own) == self.name]
        details = self._details(attributes, "PermittedSubclasses")
        self.header = (access, *inner, self.parents, details)

    def _member(self, cursor: _Cursor) -> Member:
        access = cursor.number()
        name, descriptor = self._text(cursor.number()), self._text(cursor.number())
        attributes = self._attributes(cursor)
        if "Code" in attributes:
            code = _Cursor(attributes["Code"][4:])
            code.take(code.number(4))
            code.take(8 * code.number())
            self.debug.update(self._attributes(code))
        # For constructors and an enum's `valueOf`, javac may name parameters unasked.
        ordinary = not access & SYNTHETIC and name not in ("<init>", "valueOf")
        if ordinary and descriptor[:1] == "(" and descriptor[:2] != "()":
            self.names_parameters = "MethodParameters" in attributes
        constant = None
        if "ConstantValue" in attributes:
            tag, constant = self._pool[int.from_bytes(attributes["ConstantValue"])]
            constant = self._pool[int.from_bytes(constant)][1] if tag == _STRING else constant
        return Member(name, descriptor, access, self._details(attributes, "Exceptions"), constant)

    def _details(self, attributes: dict[str, bytes], class_list: str) -> tuple[str, ...]:
        details = [self._class(n) for n in _Cursor(attributes.get(class_list, b"\0\0")).numbers()]
        if "Signature" in attributes:
            details.append(self._text(int.from_bytes(attributes["Signature"])))
        return (*details, *attributes.keys() & {"AnnotationDefault"})

    def _attributes(self, cursor: _Cursor) -> dict[str, bytes]:
        count = cursor.number()
        return {self._text(cursor.number()): cursor.take(cursor.number(4)) for _ in range(count)}

    def _text(self, index: int) -> str:
        return self._pool[index][1].decode(errors="replace")

    def _class(self, index: int) -> str:
        return self._text(int.from_bytes(self._pool[index][1]))


@lru_cache(maxsize=512)
def parse(data: bytes) -> ClassFile:
    """Most of a candidate's classes are those of the last one."""
    return ClassFile(data)


def _constants(cursor: _Cursor) -> Iterator[tuple[int, tuple[int, bytes]]]:
    index, count = 1, cursor.number()
    while index < count:
        tag = cursor.number(1)
        yield index, (tag, cursor.take(cursor.number() if tag == _UTF8 else _SIZES[tag]))
        index += 2 if tag in (_LONG, _DOUBLE) else 1

"""Types as clang prints them, resolved through the typedefs, records and enums of a unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from crs.platforms.native.clang.types import Types as BuiltinTypes

_DEEPEST_TYPEDEF = 16
_DECLARATOR = re.compile(r"(.*?)((?:\s*(?:[*&]|\b(?:const|volatile|_*restrict|_N\w+)\b))*)", re.S)
_FUNCTION = re.compile(r"([^()]+?) ?(\(\*[\w ]*\))? ?\((.*)\)(?: noexcept)?")
_TAG = re.compile(r"(struct|class|union|enum) ")
_INLINE_NAMESPACE = re.compile(r"\b__(cxx11|1)::")
# A typedef of `void *` is a handle, unless its name says that it is just a pointer.
_JUST_A_POINTER = re.compile(r"(?i)void|ptr|pointer")


class Kind(Enum):
    """What a type is, under its pointers."""

    VOID = auto()
    BOOL = auto()
    INTEGER = auto()
    FLOAT = auto()
    ENUM = auto()
    RECORD = auto()
    FUNCTION = auto()
    FILE = auto()
    STRING = auto()
    VIEW = auto()
    VECTOR = auto()
    ISTREAM = auto()
    OSTREAM = auto()
    OTHER = auto()


# The standard library is precompiled, and so its declarations are not in a dump.
_STANDARD = {
    Kind.VOID: r"void",
    Kind.BOOL: r"bool|_Bool",
    Kind.FLOAT: r"float|double|long double",
    Kind.FILE: r"(std::)?FILE|_IO_FILE",
    Kind.STRING: r"std::(string|basic_string<char(, .*)?>)",
    Kind.VIEW: r"std::(string_view|basic_string_view<char(, .*)?>)",
    Kind.VECTOR: r"std::vector<((un)?signed char|char|(std::)?uint8_t)(, .*)?>",
    Kind.ISTREAM: r"std::(istream|basic_istream<char(, .*)?>)",
    Kind.OSTREAM: r"std::(ostream|basic_ostream<char(, .*)?>)",
}


@dataclass(frozen=True)
class Type:
    """`kind`, `name` and `const` are those of what lies under `depth` pointers.

    `spelling` declares a variable of it, with no reference, and `pointee` one that it points to.
    """

    kind: Kind
    name: str = ""
    spelling: str = ""
    pointee: str = ""
    depth: int = 0
    const: bool = False
    reference: bool = False
    bits: int = 0
    signed: bool = False
    result: "Type | None" = None
    parameters: tuple[str, ...] = ()

    @property
    def indirections(self) -> int:
        return self.depth + self.reference

    @property
    def is_scalar(self) -> bool:
        return self.kind in (Kind.BOOL, Kind.INTEGER, Kind.FLOAT, Kind.ENUM)

    @property
    def is_bytes(self) -> bool:
        """Whether it points to bytes."""
        return self.depth == 1 and not self.reference and (self.kind is Kind.VOID or self.bits == 8)

    @property
    def is_text(self) -> bool:
        return self.is_bytes and self.name == "char"


@dataclass
class Record:
    """A struct, a class or a handle. `fields` are the public ones, as clang prints their types."""

    name: str
    complete: bool = False
    is_class: bool = False
    """Whether it constructs and destroys itself."""
    abstract: bool = False
    bases: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)


class TypeTable:
    """The named types of one translation unit, by their qualified names."""

    def __init__(self) -> None:
        self.aliases: dict[str, str] = {}
        self.records: dict[str, Record] = {}
        self.enums: dict[str, list[str]] = {}
        self._builtin = BuiltinTypes()

    def resolve(self, printed: str, scope: str = "", budget: int = _DEEPEST_TYPEDEF) -> Type:
        """`scope` is the namespace or class in which it was written, with a final `::`."""
        printed = _INLINE_NAMESPACE.sub("", printed.strip())
        if function := _FUNCTION.fullmatch(printed):
            result = self.resolve(function[1], scope, budget - 1)
            parameters = tuple(p for p in split_arguments(function[3]) if p != "void")
            depth = int(bool(function[2]))
            return Type(
                Kind.FUNCTION, "", printed, depth=depth, result=result, parameters=parameters
            )
        parts = _DECLARATOR.fullmatch(printed)
        if not parts or not budget or "(" in printed or "[" in printed:
            return Type(Kind.OTHER, printed, printed)
        const = bool(re.match(r"(volatile )?const ", parts[1]))
        base = self._named(re.sub(r"^((const|volatile) )+", "", parts[1]), scope, budget)
        stars = parts[2].count("*")

        def spelt(count: int) -> str:
            return f"{'const ' * const}{base.spelling} {'*' * count}" if count else base.spelling

        return replace(
            base,
            spelling=spelt(stars),
            pointee=spelt(stars - 1) if stars else base.pointee,
            depth=base.depth + stars,
            const=base.const or (const and not base.depth),
            reference=base.reference or "&" in parts[2],
        )

    def lineage(self, name: str) -> list[str]:
        """A record and its public bases."""
        found = [name]
        for each in found:
            bases = self.records[each].bases if each in self.records else ()
            found += [base for base in bases if base not in found]
        return found

    def _named(self, written: str, scope: str, budget: int) -> Type:
        name = _TAG.sub("", written).removeprefix("::")
        tag = found[0] if (found := _TAG.match(written)) else ""
        for kind, pattern in _STANDARD.items():
            if re.fullmatch(pattern, name):
                return Type(kind, name, written)
        if (integer := self._builtin.named(name.removeprefix("std::"))).kind == "integer":
            # Only plain `char` is text.
            plain = integer.name if name == "char" or integer.bits > 8 else name
            return Type(Kind.INTEGER, plain, name, bits=integer.bits, signed=integer.signed)
        for full in (prefix + name for prefix in _enclosing(scope)):
            if full in self.enums:
                return Type(Kind.ENUM, full, tag + full)
            if full in self.records:
                return Type(Kind.RECORD, full, tag + full)
            if full in self.aliases and not tag:
                return self._alias(full, budget)
        return Type(Kind.RECORD if tag and tag != "enum " else Kind.OTHER, name, written)

    def _alias(self, name: str, budget: int) -> Type:
        printed, scope = self.aliases[name], name[: name.rfind(":") + 1]
        if re.fullmatch(r"struct \(\w+ .*\) \*", printed):
            return Type(Kind.RECORD, name, name, depth=1)
        target = replace(self.resolve(printed, scope, budget - 1), spelling=name)
        if target.kind is Kind.VOID and target.depth < 2 and not _JUST_A_POINTER.search(name):
            return replace(target, kind=Kind.RECORD, name=name)
        if target.kind is Kind.FUNCTION:
            return replace(target, name=name)
        if target.kind is Kind.INTEGER and not target.depth and "bool" in name.lower():
            return replace(target, kind=Kind.BOOL, bits=0)
        return target


def split_arguments(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "(<[") - (character in ")>]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _enclosing(scope: str) -> Iterator[str]:
    names = scope.split("::")[:-1]
    for count in reversed(range(len(names) + 1)):
        yield "".join(f"{name}::" for name in names[:count])

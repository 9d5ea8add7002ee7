"""C and C++ types, from the names by which clang prints them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]

_QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict|struct|class|union)\b ?|&")
_BITS = {"bool": 1, "_Bool": 1, "char": 8, "short": 16, "int": 32, "long": 64, "long long": 64}
# Precompiled headers are not in a dump, and nor are their typedefs.
_STANDARD = {
    **{f"int{bits}_t": name for name, bits in _BITS.items()},
    **{f"uint{bits}_t": f"unsigned {name}" for name, bits in _BITS.items()},
    **dict.fromkeys(("size_t", "uintptr_t"), "unsigned long"),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t", "off_t"), "long"),
}
_CONTAINERS = re.compile(
    r"std::(\w+::)?(vector|basic_string|string|deque|array|stack|list|queue)\b"
)


@dataclass(frozen=True)
class Type:
    """A canonical type. `name` is the pointee's or the element's, for a pointer or an array."""

    kind: Literal["integer", "pointer", "array", "container", "void", "other"]
    name: str = ""
    bits: int = 64
    signed: bool = False
    length: int = 0

    @property
    def is_address(self) -> bool:
        return self.kind in ("pointer", "array")


INT, LONG = Type("integer", bits=32, signed=True), Type("integer", signed=True)
SIZE, POINTER_DIFFERENCE = Type("integer"), Type("integer", "ptrdiff_t", signed=True)


class Types:
    """The typedefs, enums and records of one translation unit."""

    def __init__(self) -> None:
        self.bit_fields: set[str] = set()
        self._aliases = dict(_STANDARD)
        self._enums: set[str] = set()
        self._records: dict[str, list[Json]] = defaultdict(list)
        self._by_id: dict[str, Json] = {}

    def declare(self, decl: Json) -> None:
        kind, name = decl["kind"], decl.get("name", "")
        if kind == "EnumDecl":
            self._enums.add(name)
        elif decl.get("isBitfield"):
            self.bit_fields.add(decl["id"])
        elif decl.get("completeDefinition"):
            self._by_id[decl["id"]] = decl
            self._records[name].append(decl)
        elif kind in ("TypedefDecl", "TypeAliasDecl"):
            # A typedef is the only name of `typedef struct { ... } name`.
            tag = decl.get("inner", [{}])[0].get("ownedTagDecl", {})
            if tag.get("kind") == "EnumDecl":
                self._enums.add(name)
            elif not tag.get("name") and tag.get("id") in self._by_id:
                self._records[name].append(self._by_id[tag["id"]])
            elif (target := _bare(_printed(decl["type"]))) != name:
                self._aliases[name] = target

    def of(self, printed: Json) -> Type:
        return self.named(_printed(printed))

    def named(self, name: str) -> Type:
        name = _bare(name)
        for _ in range(8):
            name = self._aliases.get(_unscoped(name), name) if "*" not in name else name
        if name.endswith("*"):
            return Type("pointer", name[:-1].strip())
        if re.search(r"\(\*+\)", name):
            return Type("pointer", "")
        if array := re.fullmatch(r"([^[]+?) ?\[(\d*)\](.*)", name):
            return Type("array", array[1] + array[3], length=int(array[2] or 0))
        if bits := _BITS.get(re.sub(r"^(un)?signed ", "", name)):
            return Type("integer", name, bits, signed=bits > 1 and not name.startswith("unsigned"))
        if name.startswith("enum ") or _unscoped(name) in self._enums:
            return Type("integer", name, 32, signed=True)
        if _CONTAINERS.match(name):
            return Type("container", name)
        return Type("void" if name == "void" else "other", name)

    def fields(self, record: Type, depth: int = 3) -> dict[str, Type]:
        """The named members of a struct or class, with those of its bases."""
        found: dict[str, Type] = {}
        for decl in self._records.get(_unscoped(record.name) or "?", ())[-1:] if depth else ():
            for base in decl.get("bases", ()):
                found |= self.fields(self.of(base["type"]), depth - 1)
            members = (each for each in decl.get("inner", ()) if each["kind"] == "FieldDecl")
            plain = (each for each in members if each.get("name") and not each.get("isBitfield"))
            # A reserved name, such as those inside a `FILE`, is the C library's own affair.
            own = (each for each in plain if not re.match(r"_[A-Z_]", each["name"]))
            found |= {each["name"]: self.of(each["type"]) for each in own}
        return found


def _printed(printed: Json) -> str:
    return str(printed.get("desugaredQualType") or printed.get("qualType", ""))


def _bare(name: str) -> str:
    return _QUALIFIERS.sub("", name).strip()


def _unscoped(name: str) -> str:
    """Without namespaces and template arguments."""
    if name.endswith(">"):
        name = name.partition("<")[0]
    return name.rpartition("::")[2]

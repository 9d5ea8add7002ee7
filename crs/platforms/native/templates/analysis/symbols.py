"""The files of one source, and what a name or an expression means in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from crs.platforms.native.templates.analysis.c_file import CFile, Function, Macro, declared
from crs.platforms.native.templates.analysis.syntax import NONE, Node, expression

_NOISE = re.compile(r"\b(const|volatile|static|extern|inline|register|struct|union|restrict)\b")
_WIDTHS = (
    (r"char|_Bool|bool|u?int8_t|u_char", 1),
    (r"short( int)?|u?int16_t", 2),
    (r"(int)?|u?int32_t|enum .*", 4),
    (r"long( long)?( int)?|u?int(64|ptr|max)_t|s?size_t|off_t|ptrdiff_t|time_t", 8),
)
_UNSIGNED = re.compile(r"unsigned|^u_?(int|char)|^size_t|bool|_Bool")
_FILES_SEARCHED = 12


@dataclass(frozen=True)
class Type:
    """A C type. `levels` go outermost first: `*` for a pointer, and else an array's length."""

    base: str = ""
    levels: tuple[str, ...] = ()

    @property
    def is_array(self) -> bool:
        return bool(self.levels) and self.levels[0] != "*"

    @property
    def element(self) -> "Type":
        return replace(self, levels=self.levels[1:])

    @property
    def width(self) -> int:
        """The bytes of an integer, and 0 for anything else."""
        if self.levels or not self.base:
            return 0
        name = re.sub(r"\b(un)?signed\b", "", self.base).strip()
        return next((width for pattern, width in _WIDTHS if re.fullmatch(pattern, name)), 0)

    @property
    def signed(self) -> bool:
        return bool(self.width) and not _UNSIGNED.search(self.base)

    @property
    def of_bytes(self) -> bool:
        return bool(self.levels) and (self.element.width == 1 or self.element == Type("void"))


class CProgram:
    """A source's C files, nearest to the crash first, which settles a name defined twice."""

    def __init__(self, units: Sequence[CFile]) -> None:
        self.units = {unit.path: unit for unit in units}
        self.mentioning = cache(self._mentioning)
        self.macro = cache(self._macro)
        self.function = cache(self._function)
        self.users = cache(self._users)
        self.members = cache(self._members)
        self.outer = cache(self._outer)
        self.type_of = cache(self._type_of)
        self.declared_type = cache(self._declared_type)

    def _mentioning(self, name: str) -> list[CFile]:
        word = re.compile(rf"{re.escape(name)}\b")
        found = [source for source in self.units.values() if word.search(source.text)]
        headers = [source for source in found[_FILES_SEARCHED:] if source.path.endswith(".h")]
        return found[:_FILES_SEARCHED] + headers[:_FILES_SEARCHED]

    def _macro(self, name: str) -> Macro | None:
        return next((s.macros[name] for s in self.mentioning(name) if name in s.macros), None)

    def _function(self, name: str) -> Function | None:
        return next((f for s in self.mentioning(name) for f in s.functions if f.name == name), None)

    def _users(self, name: str) -> list[Function]:
        word = re.compile(rf"\b{re.escape(name)}\b")
        everywhere = (f for source in self.mentioning(name) for f in source.functions)
        return [f for f in everywhere if name in f.text and word.search(f.text)][:60]

    def callers(self, name: str) -> Iterator[tuple[Function, Node]]:
        for function in self.users(name):
            yield from ((function, call) for call in function.calls if call.callee == name)

    def _outer(self, name: str) -> Node:
        """The name in the declaration of a global, a typedef or an enumerator."""
        found = (
            named
            for source in self.mentioning(name)
            for root in source.declarations(name)
            for node in root.find("declaration", "type_definition", "enumerator")
            for part in node.children
            if part.role in ("declarator", "name") and (named := declared(part)).text == name
        )
        return next(found, NONE)

    def _members(self, base: str) -> dict[str, Node]:
        """The name in the declaration of each member of a struct."""
        for source in self.mentioning(base) if base.isidentifier() else ():
            for root in source.declarations(base):
                for struct in root.find("struct_specifier", "union_specifier"):
                    aliases = (declared(part).text for part in struct.parent.children[1:])
                    if struct["body"] and base in (struct["name"].text, *aliases):
                        return _fields(struct["body"])
        return {}

    def fields(self, of: Type) -> dict[str, Type]:
        return {name: self.declared_type(node) for name, node in self.members(of.base).items()}

    def same_members(self, one: Type, other: Type) -> bool:
        return self.members(one.base).keys() == self.members(other.base).keys()

    def reference_count(self, of: Type) -> str:
        """The member of a struct that counts the references to it, if any."""
        return next((name for name in self.members(of.base) if re.match(r"(?i)n?_?ref", name)), "")

    def _declared_type(self, name: Node, depth: int = 0) -> Type:
        """The type that a declaration gives a name, with its typedefs resolved."""
        levels, node = [], name.parent
        while node.kind.endswith("declarator"):
            if node.kind == "pointer_declarator":
                levels.append("*")
            elif node.kind == "array_declarator":
                decays = not levels and node.inside("parameter_declaration")
                levels.append("*" if decays else node["size"].text)
            node = node.parent
        kind = node["type"]
        base = (kind["name"].text or name.text) if kind["body"] else kind.text
        return self.named("int" if kind.kind == "enum_specifier" else base, tuple(levels), depth)

    def named(self, text: str, levels: tuple[str, ...] = (), depth: int = 0) -> Type:
        """The type that is written so."""
        base = " ".join(_NOISE.sub("", text.replace("*", " ")).split())
        plain = Type(base, levels + ("*",) * text.count("*"))
        if depth > 4 or not base.isidentifier() or Type(base).width or base == "void":
            return plain
        alias = self.outer(base)
        if not alias.inside("type_definition"):
            return plain
        meant = self.declared_type(alias, depth + 1)
        return Type(meant.base, plain.levels + meant.levels)

    def returns(self, function: Function) -> Type:
        """Words in capitals are taken for marks of export, unless nothing else is there."""
        head = re.sub(r"__attribute__\s*\(\(.*\)\)", "", function.head)
        head = _NOISE.sub("", re.sub(r"\w+\((.*)\)", r"\1", head))
        plain = re.sub(r"\b([A-Z_][A-Z_\d]+|__\w+)\b", "", head)
        return self.named(plain if plain.strip(" *") else head)

    def declaration(self, function: Function, node: Node) -> Node:
        """The name in the declaration of a variable or a member."""
        if node.kind == "field_expression":
            owner = self.type_of(function, node["argument"])
            return self.members(owner.base).get(node["field"].text, NONE)
        if node.kind != "identifier":
            return NONE
        local = function.variables.get(node.text, [NONE])[0]
        here = node.source is function.source and function.declaration(node.text, node)
        return here or local or self.outer(node.text)

    def _type_of(self, function: Function, node: Node | str) -> Type:
        node = expression(node) if isinstance(node, str) else node
        match node.kind:
            case "identifier" | "field_expression":
                name = self.declaration(function, node)
                return self.declared_type(name) if name and name.role != "name" else Type()
            case "parenthesized_expression":
                return self.type_of(function, node.last)
            case "cast_expression":
                return self.named(node["type"].text)
            case "pointer_expression" if node.op == "&":
                inner = self.type_of(function, node["argument"])
                return Type(inner.base, ("*", *inner.levels))
            case "subscript_expression" | "pointer_expression":
                return self.type_of(function, node["argument"]).element
            case "update_expression" | "assignment_expression":
                return self.type_of(function, node.first)
            case "number_literal" if node.text[-1] in "uUlL":
                text = node.text.lower()
                return Type("unsigned " * ("u" in text) + ("long" if "l" in text else "int"))
            case "sizeof_expression":
                return Type("size_t")
            case "call_expression":
                if node.callee in ("strlen", "strnlen", "strspn", "strcspn"):
                    return Type("size_t")
                callee = self.function(node.callee)
                return self.returns(callee) if callee else Type()
            case "binary_expression":
                sides = [self.type_of(function, node[side]) for side in ("left", "right")]
                if all(side.levels for side in sides):
                    return Type("ptrdiff_t")
                widest = max(sides, key=lambda t: (bool(t.levels), t.width, not t.signed))
                return Type("int") if 0 < widest.width < 4 else widest
        return Type()


def _fields(body: Node) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for field in body.children:
        names = [declared(part) for part in field.children if part.role == "declarator"]
        found |= {name.text: name for name in names} or _fields(field["type"]["body"])
    return found

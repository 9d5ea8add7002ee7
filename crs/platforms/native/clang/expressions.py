"""Expressions that a probe or a guard can evaluate: those with no side effect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from crs.code.text import without_comments
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.clang.types import INT, LONG, SIZE, Type, Types

# How tightly an expression binds.
LOOSE, SUM, PRODUCT, UNARY, POSTFIX = range(5)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "%": PRODUCT}
_LITERALS = (
    *("IntegerLiteral", "CharacterLiteral", "CXXBoolLiteralExpr", "UnaryExprOrTypeTraitExpr"),
    "SubstNonTypeTemplateParmExpr",
)
_SIZE_METHODS = ("size", "length")
_LONGEST = 90


@dataclass(frozen=True)
class Expression:
    """Its text, and what it takes to evaluate it.

    `safe` are tests, in order, that it can be evaluated without a fault. `variables` are the ids of
    the declarations that it reads, and `paths` the texts of the variables and members.
    """

    text: str
    type: Type = field(compare=False)
    binding: int = field(default=POSTFIX, compare=False)
    safe: tuple[str, ...] = field(default=(), compare=False)
    variables: frozenset[str] = field(default=frozenset(), compare=False)
    paths: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def is_constant(self) -> bool:
        return not self.paths

    def operand(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def combined(text: str, kind: Type, binding: int, *parts: Expression) -> Expression:
    return Expression(
        text,
        kind,
        binding,
        tuple(dict.fromkeys(test for part in parts for test in part.safe)),
        frozenset().union(*(part.variables for part in parts)),
        frozenset().union(*(part.paths for part in parts)),
    )


def number(value: int) -> Expression:
    return Expression(str(value), INT, POSTFIX if value >= 0 else UNARY)


def binary(left: Expression, op: str, right: Expression, kind: Type) -> Expression:
    binding = _BINDING.get(op, LOOSE)
    text = f"{left.operand(max(binding, SUM))} {op} {right.operand(binding + 1)}"
    found = combined(text, kind, binding, left, right)
    return replace(found, safe=(*found.safe, right.operand(UNARY))) if op in "/%" else found


def promoted(left: Type, right: Type) -> Type:
    """The type of C's usual arithmetic conversions."""
    bits = max(32, left.bits, right.bits)
    unsigned = any(each.bits == bits and not each.signed for each in (left, right))
    return Type("integer", bits=bits, signed=not unsigned)


def widened(value: Expression) -> Expression:
    return combined(f"(long long){value.operand(UNARY)}", LONG, UNARY, value)


def size_of(text: str) -> Expression:
    return Expression(f"sizeof({text})", SIZE)


def element_size(pointer: Expression) -> Expression:
    return size_of(f"*{pointer.operand(POSTFIX)}")


def element_count(array: Expression, types: Types) -> Expression:
    if types.named(array.type.name).bits == 8:
        return size_of(array.text)
    return binary(size_of(array.text), "/", size_of(f"{array.operand(POSTFIX)}[0]"), SIZE)


def container_size(container: Expression) -> Expression:
    return combined(f"{container.operand(POSTFIX)}.size()", SIZE, POSTFIX, container)


def member(owner: Expression, name: str, kind: Type, *, addressable: bool = True) -> Expression:
    through = owner.type.is_address
    prefix = "" if owner.text == "this" else owner.operand(POSTFIX) + ("->" if through else ".")
    found = combined(prefix + name, kind, POSTFIX, owner)
    if through:
        found = replace(found, safe=(*found.safe, f"crs_readable({owner.text}, 1)"))
    return _loaded(found) if addressable else replace(found, paths=found.paths | {found.text})


def _loaded(place: Expression) -> Expression:
    """An array or a struct is not read as a whole."""
    read = place.type.kind in ("integer", "pointer", "container")
    test = f"crs_readable((const void *)&{place.text}, sizeof({place.text}))"
    return replace(place, safe=(*place.safe, *[test] * read), paths=place.paths | {place.text})


def expression(node: Node) -> Expression | None:
    """A node's value just before it is evaluated, so that of `*p++` is `*p`."""
    bare = node.bare
    if not (found := _build(bare)):
        return None
    written = next((each for each in (bare, node) if each.is_written), None)
    if written and not any(map(changes_state, bare.all)) and bare.kind != "CXXThisExpr":
        # The project's own spelling keeps the names of its macros.
        text = " ".join(without_comments(written.text).split())
        plain = re.fullmatch(r"\w+", text) or (written.kind == "ParenExpr" and text[0] == "(")
        found = replace(found, text=text, binding=POSTFIX if plain else found.binding)
    return found if len(found.text) <= _LONGEST and "#" not in found.text else None


def changes_state(node: Node) -> bool:
    return node.op in ("=", "++", "--") or node.kind == "CompoundAssignOperator"


def parts(node: Node) -> Iterator[Expression]:
    """The variables, members and sizes that a node reads."""
    for each in node.all:
        named = each.kind in ("DeclRefExpr", "MemberExpr", "ArraySubscriptExpr", *CALLS)
        if (named or each.op == "*") and (found := expression(each)) and found.paths:
            yield container_size(found) if found.type.kind == "container" else found


def _build(node: Node) -> Expression | None:
    kind = node.kind
    if kind in _LITERALS or node.referenced.get("kind") == "EnumConstantDecl":
        return _constant(node)
    if kind == "CXXThisExpr":
        return Expression("this", node.type)
    if kind == "DeclRefExpr" and node.referenced["kind"] in ("VarDecl", "ParmVarDecl"):
        name, ids = node.referenced["name"], frozenset([node.referenced["id"]])
        named = Expression(name, node.type, POSTFIX, (), ids, frozenset([name]))
        return _loaded(named) if "&" in node.referenced["type"]["qualType"] else named
    if kind in CALLS:
        return _call(node)
    if node.op == "=":
        return expression(node[1])
    operands = [found for each in node.children if (found := expression(each))]
    if not operands or len(operands) < len(node.children):
        return None
    first = operands[0]
    if kind == "MemberExpr":
        if not node.name:  # A struct or union with no name.
            return first
        addressable = node.data["referencedMemberDecl"] not in node.unit.types.bit_fields
        return member(first, node.name, node.type, addressable=addressable)
    if kind == "ArraySubscriptExpr":
        text = f"{first.operand(POSTFIX)}[{operands[1].text}]"
        return _loaded(combined(text, node.type, POSTFIX, *operands))
    if kind.endswith("CastExpr") and node.type.kind in ("integer", "pointer"):
        text = f"({node.data['type']['qualType']}){first.operand(UNARY)}"
        return combined(text, node.type, UNARY, first)
    if kind == "UnaryOperator":
        return _unary(node, first)
    if kind == "BinaryOperator" and node.op not in (",", "&&", "||"):
        return binary(first, node.op, operands[1], node.type)
    if kind == "ConditionalOperator":
        text = "{} ? {} : {}".format(*(each.operand(SUM) for each in operands))
        return combined(text, node.type, LOOSE, *operands)
    return None


def _constant(node: Node) -> Expression | None:
    if node.is_written:
        return Expression(node.text, node.type)
    if node.name == "sizeof" and (measured := node.data.get("argType")):
        return size_of(measured["qualType"])
    if node.name == "sizeof":
        return size_of(found.text) if (found := expression(node[0])) else None
    if "value" in node.data:
        return replace(number(int(node.data["value"])), type=node.type)
    if node.referenced:
        return Expression(node.referenced["name"], node.type)
    return expression(node[-1]) if node[-1] else None


def _unary(node: Node, operand: Expression) -> Expression | None:
    if node.op in ("++", "--"):
        stepped = binary(operand, node.op[0], number(1), node.type)
        return operand if node.data["isPostfix"] else stepped
    if node.op not in ("*", "&", "-", "~", "!"):
        return None
    found = combined(node.op + operand.operand(POSTFIX), node.type, UNARY, operand)
    if node.op == "&" and operand.safe and operand.safe[-1].endswith(f"sizeof({operand.text}))"):
        return replace(found, safe=found.safe[:-1])
    return _loaded(found) if node.op == "*" else found


def _call(node: Node) -> Expression | None:
    """Only calls whose meaning is known: `strlen`, and a standard container's size or element."""
    if node.kind == "CXXMemberCallExpr":
        owner = expression(node[0].bare[0])
        if owner and owner.type.kind == "container" and node.callee in _SIZE_METHODS:
            return container_size(owner)
        return None
    operands = [found for each in node.arguments if (found := expression(each))]
    if len(operands) < len(node.arguments) or not operands:
        return None
    first = operands[0]
    if node.callee == "operator[]" and first.type.kind == "container":
        index = operands[1]
        found = combined(f"{first.operand(POSTFIX)}[{index.text}]", node.type, POSTFIX, *operands)
        inside = f"(unsigned long){index.operand(UNARY)} < {container_size(first).text}"
        return replace(found, safe=(*found.safe, inside), paths=found.paths | {found.text})
    return string_length(first) if node.callee == "strlen" else None


def string_length(text: Expression) -> Expression:
    found = combined(f"strlen({text.text})", SIZE, POSTFIX, text)
    return replace(found, safe=(*found.safe, f"crs_terminated({text.text})"))

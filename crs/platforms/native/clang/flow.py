"""Where a function's variables and members get their values."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crs.platforms.native.clang import scope
from crs.platforms.native.clang.expressions import Expression, member
from crs.platforms.native.clang.syntax_tree import LOOPS, Node
from crs.platforms.native.clang.types import Type

_NULLS = ("IntegerLiteral", "CXXNullPtrLiteralExpr", "GNUNullExpr")
_REACH, _MOST_PATHS = 3, 200


class Assignment(NamedTuple):
    """`place = value`, or a declaration with a first value."""

    place: Node
    value: Node
    node: Node


@lru_cache(maxsize=256)
def assignments(function: Node) -> list[Assignment]:
    return [
        Assignment(node[0].bare, node[1], node) if node.op else Assignment(node, node[0], node)
        for node in function.all
        if node.op == "=" or (node.kind == "VarDecl" and "init" in node.data)
    ]


def key(place: Node) -> str:
    """The same for one variable, or one member of any object, wherever it is written."""
    node = place.uncast
    if node.kind == "MemberExpr":
        return f".{node.name}"
    if node.kind == "ArraySubscriptExpr" or is_dereference(node):
        return f"{inner}[]" if (inner := key(node[0])) else ""
    if node.kind in ("VarDecl", "DeclRefExpr"):
        return scope.variable_id(node) if is_local(node) else name_of(node)
    return ""


def name_of(place: Node) -> str:
    node = place.uncast
    return str(node.referenced.get("name", node.name)) or (name_of(node[0]) if node[0] else "")


def is_dereference(node: Node) -> bool:
    return node.kind == "UnaryOperator" and node.op == "*"


def is_null(value: Node) -> bool:
    return value.uncast.kind in _NULLS


def is_local(place: Node) -> bool:
    own = scope.variable_id(place.uncast) in scope.locals_of(scope.function_of(place))
    return own or position(place) is not None


def position(place: Node) -> int | None:
    """Of a parameter, among its function's."""
    ids = [each.data["id"] for each in parameters(scope.function_of(place))]
    return ids.index(own) if (own := place.uncast.referenced.get("id")) in ids else None


def parameters(function: Node) -> list[Node]:
    return [each for each in function.children if each.kind == "ParmVarDecl"]


def definitions(place: Node) -> list[Assignment]:
    """The assignments whose value it may have: those above it, latest first, then its loop's."""
    own = [a for a in assignments(scope.function_of(place)) if key(a.place) == key(place) != ""]
    loops = [node for node in place.upward() if node.kind in LOOPS]
    later = [a for a in own if a.node.end > place.start and loops and a.node in loops[-1]]
    return [a for a in reversed(own) if a.node.end <= place.start] + later


def uses(node: Node, *keys: str) -> list[Node]:
    return [each for each in node.all if each.uncast is each and key(each) in {*keys} - {""}]


def bases(value: Node) -> Iterator[Node]:
    """The pointers or arrays into whose objects a value points."""
    node = value.uncast
    if node.kind == "ConditionalOperator":
        yield from (base for side in node.children[1:] for base in bases(side))
    elif node.op in ("+", "-", "++", "--", "="):
        sides = node.children[-1:] if node.op == "=" else node.children
        yield from (base for side in sides if side.type.is_address for base in bases(side))
    elif node.kind == "UnaryOperator" and node.op == "&":
        inner = node[0].bare
        while inner.kind == "MemberExpr" and not inner.data.get("isArrow"):
            inner = inner[0].bare
        yield from bases(inner[0]) if inner[0] else ()
    elif node.kind == "MemberExpr" and node.type.kind == "array" and node.data.get("isArrow"):
        yield from bases(node[0])
    elif node.type.is_address and not is_null(node):
        yield node


def record_of(node: Node, kind: Type) -> str:
    """The name of a struct or class, or of the one that a pointer points to."""
    return node.unit.types.named(kind.name).name if kind.is_address else kind.name


def reachable(at: Node, record: str) -> Iterator[Expression]:
    """The ways to name an object of some struct or class just before a node, shortest first."""
    function, types = scope.function_of(at), at.unit.types
    readable = (v for k, v in scope.locals_of(function).items() if scope.can_read([k], at))
    level = [Expression(v.name, v.type) for v in (*parameters(function), *readable) if v.name]
    level += [Expression("this", each.type) for each in function.find("CXXThisExpr")[:1]]
    for _ in range(_REACH):
        owners = [(each, record_of(at, each.type)) for each in level if each.type.kind != "array"]
        yield from (each for each, name in owners if name == record)
        level = [
            member(each, field, kind)
            for each, name in owners
            if name != record
            for field, kind in types.fields(Type("other", name)).items()
            if kind.kind in ("pointer", "other")
        ][:_MOST_PATHS]

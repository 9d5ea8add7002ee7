"""The operations of a statement that can fault: accesses through a pointer, and divisions."""

from collections.abc import Iterator
from dataclasses import dataclass

from crs.platforms.native.clang import flow
from crs.platforms.native.clang.expressions import (
    Expression,
    binary,
    element_size,
    expression,
    number,
    size_of,
    string_length,
)
from crs.platforms.native.clang.syntax_tree import CALLS, LOOPS, Node
from crs.platforms.native.clang.types import SIZE

# Functions of libc and Linux that touch a whole range: the positions of its start and its size.
_RANGES = {
    **dict.fromkeys(("memcpy", "memmove"), ((0, 1), (2,))),
    **dict.fromkeys(("memset", "strncpy"), ((0,), (2,))),
    **dict.fromkeys(("copy_from_user", "strscpy"), ((0,), (2,))),
    "copy_to_user": ((1,), (2,)),
    "fwrite": ((0,), (1, 2)),
    "write": ((1,), (2,)),
}
# These may stop before its end.
_LIMITED = {
    **dict.fromkeys(("memcmp", "bcmp", "strncmp", "strncasecmp"), ((0, 1), (2,))),
    "memchr": ((0,), (2,)),
    "fread": ((0,), (1, 2)),
    "read": ((1,), (2,)),
    **dict.fromkeys(("snprintf", "vsnprintf", "fgets"), ((0,), (1,))),
}
_NEED_AN_ELEMENT = ("front", "back", "top", "pop", "pop_back", "pop_front")


@dataclass(frozen=True)
class Access:
    """The use of `base[index]`, or of `count` bytes that start `index` bytes after `base`.

    `base` is a pointer, an array or a standard container. If the access is not `certain`, it is a
    call that may touch less, or nothing.
    """

    node: Node
    base: Expression
    index: Expression | None = None
    count: Expression | None = None
    certain: bool = True


@dataclass(frozen=True)
class ZeroOperand:
    """A value that must not be zero: a divisor, or the size of an allocation."""

    node: Node
    value: Expression


Hazard = Access | ZeroOperand


def hazards(part: Node) -> list[Hazard]:
    return [found for node in part.all for found in _hazards(node)]


def in_callee(part: Node, callee: Node) -> Iterator[Access]:
    """What calls of a function touch, if it has no branch and takes fixed elements of a pointer."""
    if callee.find("IfStmt", "SwitchStmt", *LOOPS):
        return
    own = [each for each in hazards(callee) if isinstance(each, Access) and not each.count]
    for position, parameter in enumerate(flow.parameters(callee)):
        indices = [a.index.text if a.index else "0" for a in own if a.base.text == parameter.name]
        of_bytes = callee.unit.types.named(parameter.type.name).bits == 8
        if indices and of_bytes and all(map(str.isdigit, indices)):
            count = number(1 + max(map(int, indices)))
            for call in (each for each in part.find("CallExpr") if each.callee == callee.name):
                yield from through(call, call[position + 1], count)


def _hazards(node: Node) -> Iterator[Hazard]:
    user = next((each for each in node.upward() if each.bare is not node), node)
    if user.kind == "UnaryOperator" and user.op == "&":
        return
    if any(each.kind == "UnaryExprOrTypeTraitExpr" for each in node.upward()):
        return
    if node.op in ("/", "%", "/=", "%=") and node.type.kind == "integer":
        if (divisor := expression(node[1])) and not divisor.is_constant:
            yield ZeroOperand(node, divisor)
    elif node.kind == "ArraySubscriptExpr" or node.callee == "operator[]":
        base, index = (expression(each) for each in node.children[-2:])
        if base and index and (base.type.is_address or base.type.kind == "container"):
            yield Access(node, base, index)
        elif base and base.type.kind == "pointer":
            yield Access(node, base, certain=False)
    elif (node.kind == "UnaryOperator" and node.op == "*") or node.data.get("isArrow"):
        yield from through(node, node[0], certain=node.kind == "UnaryOperator")
    elif node.kind in CALLS:
        yield from _call(node)


def _call(node: Node) -> Iterator[Access]:
    # Hardened headers turn `memcpy` into `__memcpy` or `__memcpy_chk`.
    name, arguments = node.callee.lstrip("_").removesuffix("_chk"), node.arguments
    owner = expression(node[0].bare[0]) if node.kind == "CXXMemberCallExpr" else None
    if owner and owner.type.kind == "container" and name in _NEED_AN_ELEMENT:
        yield Access(node, owner)
    if (called := expression(node[0])) and called.type.kind == "pointer":
        yield Access(node, called, certain=False)
    starts, sizes = (_RANGES | _LIMITED).get(name, ((), ()))
    factors = [found for n in sizes if (found := expression(node[n + 1]))]
    factors = [each for each in factors if each.text != "1"] if len(factors) == len(sizes) else []
    count = binary(factors[0], "*", factors[1], SIZE) if factors[1:] else next(iter(factors), None)
    if name == "strcpy" and (text := expression(node[2])):
        starts, count = (0,), binary(string_length(text), "+", number(1), SIZE)
    for position, argument in enumerate(arguments):
        if count and position in starts:
            yield from through(node, argument, count, certain=name not in _LIMITED)
        else:
            yield from through(node, argument, certain=False)


def through(
    node: Node, pointer: Node, count: Expression | None = None, *, certain: bool = True
) -> Iterator[Access]:
    """An access at a pointer, which is split into a base and an index where it shows them."""
    inner, types = pointer.uncast, node.unit.types
    if not inner.type.is_address or inner.kind in ("StringLiteral", "CXXThisExpr"):
        return
    if not count and certain and inner.type.name != pointer.bare.type.name:
        count = size_of(pointer.bare.type.name)
    element = types.named(inner.type.name)
    whole = expression(inner)
    if inner.op == "&" and inner[0].bare.kind == "ArraySubscriptExpr":
        inner = inner[0].bare
    splits = inner.op == "+" or inner is not pointer.uncast
    if splits:
        base, index = expression(inner[0]), expression(inner[1])
        if base and index and base.type.is_address and index.type.kind == "integer":
            if count and element.bits != 8 and element.kind != "void":
                index = binary(index, "*", element_size(base), SIZE)
            yield Access(node, base, index, count, certain)
            return
    if whole and (count or not whole.text.startswith("&")):
        yield Access(node, whole, None, count, certain)


def operands(hazard: Hazard) -> list[Expression]:
    if isinstance(hazard, ZeroOperand):
        return [hazard.value]
    return [each for each in (hazard.base, hazard.index, hazard.count) if each]

"""How much room there is at a pointer, as far as the code says so."""

from collections.abc import Iterator
from typing import NamedTuple

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import count_in, size_in
from crs.platforms.native.clang.expressions import (
    Expression,
    binary,
    container_size,
    element_count,
    element_size,
    expression,
    member,
    size_of,
)
from crs.platforms.native.clang.syntax_tree import CALLS, ORDERINGS, Node
from crs.platforms.native.clang.types import POINTER_DIFFERENCE, SIZE
from crs.platforms.native.templates.crash_context import CrashContext

_FEW_MEMBERS = 3


class Capacity(NamedTuple):
    """It is `certain` if it comes from a declaration or an allocation."""

    value: Expression
    certain: bool


def capacities(context: CrashContext, base: Node, *, in_bytes: bool) -> list[Capacity]:
    """In elements or in bytes, best first."""
    if not (pointer := expression(base)):
        return []
    types = base.unit.types
    if pointer.type.kind == "container":
        return [Capacity(container_size(pointer), certain=True)]
    if pointer.type.kind == "array" and pointer.type.length > 1:
        size = size_of(pointer.text) if in_bytes else element_count(pointer, types)
        return [Capacity(size, certain=True)]
    owner = expression(base[0]) if base.kind == "MemberExpr" else None
    certain = allocated_sizes(context, base, owner, in_bytes=in_bytes)
    guessed = [_scaled(base, each, in_bytes=in_bytes) for each in _beside(base, pointer)]
    # A pointer that moves has less room than its allocation.
    steps = (by for place, by in scope.stores(scope.function_of(base)) if place.text == base.text)
    moves = any(by.op in ("++", "--", "+=", "-=") for by in steps)
    found = {each: each in certain and not moves for each in (*certain, *guessed)}
    return [Capacity(*each) for each in found.items() if scope.can_read(each[0].variables, base)]


def allocated_sizes(
    context: CrashContext, base: Node, owner: Expression | None, *, in_bytes: bool
) -> list[Expression]:
    """From the calls whose result is stored there. A member's size is named through `owner`."""
    found = []
    for place, value, _ in context.assignments:
        call = value.uncast
        is_call = call.kind in (*CALLS, "CXXNewExpr")
        if flow.key(place) != flow.key(base) or not (is_call and (size := size_in(call))):
            continue
        if owner and len({flow.record_of(m, m[0].bare.type) for m in (place, base)}) > 1:
            continue
        counted = call.kind == "CXXNewExpr" or any(a.bare.name == "sizeof" for a in call.arguments)
        counted, size = counted or count_in(size) is not size, count_in(size)
        for named in _renamed(size, place, base, owner):
            if counted and size.bare.name != "sizeof":
                found.append(_scaled(base, named, in_bytes=in_bytes))
            elif in_bytes or _is_of_bytes(base):
                found.append(named)
    return found


def _renamed(size: Node, place: Node, base: Node, owner: Expression | None) -> Iterator[Expression]:
    """A size, as it can be written where the buffer is used."""
    if not (value := expression(size)):
        return
    if value.is_constant or (flow.is_local(place) or flow.is_local(base)):
        yield value
    elif owner:
        stores = flow.assignments(scope.function_of(size))
        for kept in (size.uncast, *(a.place for a in stores if a.value.text == size.text)):
            if kept.kind == "MemberExpr" and kept[0].text == place[0].text:
                yield member(owner, kept.name, kept.type)


def _beside(base: Node, pointer: Expression) -> Iterator[Expression]:
    """A pointer to the end, the parameter after it, or a member that may be its length."""
    function = scope.function_of(base)
    for test in (each for each in function.all if each.op in (*ORDERINGS, "!=", "==", "-")):
        sides = [expression(each) for each in test.children]
        if pointer in sides:
            ends = (each for each in sides if each and each != pointer and each.type.is_address)
            yield from (binary(end, "-", pointer, POINTER_DIFFERENCE) for end in ends)
    if (position := flow.position(base)) is not None:
        for each in flow.parameters(function)[position + 1 : position + 2]:
            if each.type.kind == "integer":
                yield Expression(each.name, each.type, paths=frozenset([each.name]))
    elif base.kind == "MemberExpr" and (owner := expression(base[0])):
        types = base.unit.types
        fields = types.fields(types.named(flow.record_of(base, owner.type)))
        tests = (each for each in function.all if each.op in ORDERINGS)
        compared = {side.uncast.name for test in tests for side in test.children}
        for name, kind in fields.items():
            if kind.kind == "integer" and (name in compared or len(fields) <= _FEW_MEMBERS):
                yield member(owner, name, kind)


def _is_of_bytes(base: Node) -> bool:
    element = base.unit.types.named(base.type.name)
    return element.bits == 8 or element.kind == "void"


def _scaled(base: Node, elements: Expression, *, in_bytes: bool) -> Expression:
    pointer = expression(base)
    wide = in_bytes and not _is_of_bytes(base)
    return binary(elements, "*", element_size(pointer), SIZE) if wide and pointer else elements

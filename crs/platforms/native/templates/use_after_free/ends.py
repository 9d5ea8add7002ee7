"""The two ends of a use after free: the calls that freed, and where the stale pointer was kept."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import expression, member
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.templates.crash_context import CrashContext, Site, statement_of

_STEPS = 7


class Free(NamedTuple):
    """A call that frees `pointer`, itself or further down. Unless `direct`, it frees a part."""

    call: Node
    pointer: Node
    score: float
    direct: bool

    @property
    def statement(self) -> Node:
        return statement_of(self.call)

    @property
    def function(self) -> Node:
        return scope.function_of(self.call)


class Holder(NamedTuple):
    """A variable, member or element that may have had the freed address when it was read."""

    node: Node
    score: float

    @property
    def is_lasting(self) -> bool:
        return not flow.is_local(self.node)


def frees(stack: Sequence[Site]) -> list[Free]:
    """From the innermost call outwards."""
    found: list[Free] = []
    for site in stack:
        given = [each for each in site.call.arguments if each.type.kind == "pointer"]
        position = _passed(found[-1].pointer) if found else None
        if position is not None and (argument := site.call[position + 1]):
            inner = found[-1]
            # A function that only frees what it is given is not where the mistake is.
            found[-1] = inner._replace(score=inner.score * 0.6)
            found.append(Free(site.call, argument.uncast, inner.score, inner.direct))
        elif given:
            score = found[-1].score * 0.6 if found else 1
            found.append(Free(site.call, given[-1].uncast, score, direct=not found))
    return found


def _passed(pointer: Node) -> int | None:
    """The parameter that a pointer is, perhaps by another name."""
    given = flow.definitions(pointer) if flow.is_local(pointer) else []
    return flow.position(given[0].value if len(given) == 1 else pointer)


def first_frees(context: CrashContext) -> list[Free]:
    return frees(context.freed) if context.is_freed else []


def holders(context: CrashContext) -> list[Holder]:
    """Those of the freed pointer's type come first."""
    if not (context.stack and context.is_freed):
        return []
    starts = [each.pointer for each in frees(context.stack)[:1]]
    if context.crash.kind != "double-free":
        starts = list(_dereferenced(context.stack[0].evaluated))
    freed = {pointee(each.pointer) for each in frees(context.freed) if each.direct} - {"void"}
    found: dict[tuple[Node, str], Holder] = {}
    for start in starts:
        chain = list(_origins(context, start, 0, set()))
        fits = not freed or any(pointee(node) in freed for node, _ in chain)
        for node, steps in chain:
            holder = Holder(node, (1 if fits else 0.45) * 0.98**steps)
            found.setdefault((scope.function_of(node), node.text), holder)
    return sorted(found.values(), key=lambda each: -each.score)


def pointee(pointer: Node) -> str:
    return flow.record_of(pointer, pointer.type)


def _dereferenced(evaluated: Node) -> Iterator[Node]:
    for node in evaluated.all:
        if node.data.get("isArrow") or flow.is_dereference(node) or "Subscript" in node.kind:
            yield node[0]
        elif node.kind in CALLS:
            yield from node.arguments


def _origins(
    context: CrashContext, value: Node, steps: int, seen: set[Node]
) -> Iterator[tuple[Node, int]]:
    for node in (each for each in flow.bases(value) if steps < _STEPS and each not in seen):
        seen.add(node)
        if flow.key(node) and node.type.kind == "pointer":
            yield node, steps
        sources = [each.value for each in flow.definitions(node)] if flow.is_local(node) else []
        sources += filter(None, [context.argument_for(node)])
        if node.kind in CALLS and (callee := context.callee(node)):
            sources += [each[0] for each in callee.find("ReturnStmt")]
        for source in sources[:4]:
            yield from _origins(context, source, steps + 1 + (source.start > node.start), seen)


def names_at(at: Node, holder: Node) -> list[str]:
    """A lasting holder, as it can be written at a node of any function."""
    if holder.kind == "DeclRefExpr":
        return [flow.name_of(holder)]
    if holder.kind != "MemberExpr":
        return []
    owners = flow.reachable(at, flow.record_of(holder, holder[0].bare.type))
    return [member(owner, holder.name, holder.type).text for owner in list(owners)[:2]]


def text_of(node: Node) -> str:
    """Empty unless it can be evaluated again without effect."""
    pure = not any(each.op in ("++", "--", "=") for each in node.all)
    return found.text if pure and (found := expression(node)) else ""

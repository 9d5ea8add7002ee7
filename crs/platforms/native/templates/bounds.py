"""An access is checked against its buffer's capacity."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import (
    SUM,
    Expression,
    element_count,
    expression,
    number,
    parts,
)
from crs.platforms.native.clang.hazards import Access, hazards, in_callee, through
from crs.platforms.native.clang.syntax_tree import ORDERINGS, Node
from crs.platforms.native.editing.comparisons import Comparison, exceeds
from crs.platforms.native.editing.statements import replaced
from crs.platforms.native.templates.capacity import capacities
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import NO_DOUBT, Doubt, Fix

_GUESSED = Doubt(0.4, "nothing shows that its limit is the buffer's size")
_FRAMES = 3


def accesses(context: CrashContext) -> Iterator[tuple[Access, float]]:
    """Those at the crash, at the sums that gave its pointers, and those that callers ask for."""
    for depth, site in enumerate(context.stack[:_FRAMES] if context.is_overrun else ()):
        own = [each for each in hazards(site.evaluated) if isinstance(each, Access)]
        yield from ((each, 1) for each in own if not depth and (each.certain or each.count))
        for use in site.evaluated.all:
            for given in flow.definitions(use)[:1] if use.kind == "DeclRefExpr" else ():
                found = through(given.value, given.value)
                yield from ((each, 0.9 ** (1 + depth)) for each in found if each.index)
        if depth == 1:
            yield from ((each, 1) for each in in_callee(site.evaluated, context.stack[0].function))
        arguments = site.call.arguments if depth else []
        for n, pointer in enumerate(arguments):
            sizes = (expression(each) for each in arguments[n + 1 :] if each.type.kind == "integer")
            element = pointer.unit.types.named(pointer.uncast.type.name)
            for size in filter(None, sizes) if element.kind in ("integer", "void") else ():
                yield from ((each, 0.75**depth) for each in through(site.call, pointer, size))


def check_bounds(context: CrashContext) -> Iterator[Fix]:
    crash = context.crash
    for access, weight in accesses(context):
        terms = [each for each in (access.index, access.count) if each]
        nodes = (each.uncast for each in access.node.all)
        base = next((each for each in nodes if expression(each) == access.base), None)
        signed = [each for each in terms if each.type.signed and not each.is_constant]
        negative = [Comparison(each.operand(SUM), "<", "0") for each in signed]
        if (crash.offset or 0) < 0 or crash.kind == "negative-size-param":
            yield from _too_low(context, access, negative, weight)
        if not base:
            continue
        for room in capacities(context, base, in_bytes=bool(access.count)):
            needs = [*terms, *_terminator(access)]
            fixed = sum(int(each.text) for each in needs if each.text.isdigit()) + (
                not access.count
            )
            needs = [each for each in needs if not each.text.isdigit()]
            # Such a count is the room that is left, and cannot be checked against itself.
            is_rest = access.count and access.count.text.startswith(f"{room.value.text} - ")
            needs = needs[:-1] if is_rest else needs
            paths = frozenset().union(*(each.paths for each in needs))
            if (paths and paths == room.value.paths) or (room.value.is_constant and not needs):
                continue
            tests = exceeds(needs, room.value, -fixed)
            tests = [*negative * any("(size_t)" not in each.left for each in tests), *tests]
            score = weight * (1 if room.certain else 0.7) * _likeness(context, base)
            doubt = NO_DOUBT if room.certain else _GUESSED
            yield from context.guards(access.node, tests, [*needs, room.value], score, doubt)


def _likeness(context: CrashContext, base: Node) -> float:
    """How well a buffer fits the report, which names a variable or else speaks of the heap."""
    if base.kind != "DeclRefExpr" or base.type.kind != "array":
        return 1
    is_other = context.crash.variable or context.crash.kind.startswith("heap")
    return 1.1 if context.crash.variable == flow.name_of(base) else 0.3 if is_other else 1


def _terminator(access: Access) -> list[Expression]:
    """One more, if the function also stores an element just after what it copies."""
    wanted = (access.base, access.count)
    later = (h for h in hazards(scope.function_of(access.node)) if isinstance(h, Access))
    return [number(1)] * any(
        (h.base, h.index) == wanted for h in later if access.count and h.certain
    )


def _too_low(
    context: CrashContext, access: Access, negative: list[Comparison], weight: float
) -> Iterator[Fix]:
    """A negative term, or a difference that has wrapped."""
    terms = [each for each in (access.index, access.count) if each]
    if negative:
        yield from context.guards(access.node, negative, terms, 1.1 * weight)
    values = (a.value for use in access.node.find("DeclRefExpr") for a in flow.definitions(use))
    for node in (each for part in (access.node, *values) for each in part.all if each.op == "-"):
        sides = [found for each in node.children if (found := expression(each))]
        if len(sides) == 2 and node.type.kind == "integer" and not sides[0].is_constant:
            test = Comparison(sides[0].operand(SUM), "<", sides[1].operand(SUM))
            yield from context.guards(node, [test], sides, 1.05 * weight)


def lower_limit(context: CrashContext) -> Iterator[Fix]:
    """The function does check its index, but against a local limit that may exceed the array."""
    for access, weight in accesses(context):
        if not (access.index and access.base.type.length > 1):
            continue
        function, types = scope.function_of(access.node), access.node.unit.types
        room = element_count(access.base, types).text
        for test in (each for each in function.all if each.op in ORDERINGS):
            counts = any(each.text in access.index.paths for each in parts(test))
            limits = (s.uncast for s in test.children if s.text not in access.index.paths)
            for limit in (each for each in limits if counts and each.kind == "DeclRefExpr"):
                stores = [
                    by for place, by in scope.stores(function) if flow.key(place) == flow.key(limit)
                ]
                value = stores[0][0] if len(stores) == 1 and stores[0].kind == "VarDecl" else None
                if value and value.is_written and (old := expression(value)):
                    text = f"{old.operand(SUM)} < {room} ? {old.operand(SUM)} : {room}"
                    how = f"holds `{limit.text}` to `{room}`"
                    yield context.fix([replaced(value, text)], how, 1.3 * weight)


FAMILIES = (check_bounds, lower_limit)

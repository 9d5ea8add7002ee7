"""Fixes for an index before the start, and for a length that went below zero."""

from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import Node, tight
from crs.platforms.native.templates.buffers.memory_access import Access
from crs.platforms.native.templates.buffers.overrun import suspects
from crs.platforms.native.templates.editing.comparisons import Comparer, is_counter
from crs.platforms.native.templates.editing.guards import Danger, guards
from crs.platforms.templating.fix import Fix, fix, swap, weighted

_HUGE = 1 << 30


def underruns(context: CrashContext) -> Iterator[Fix]:
    crash = context.crash
    huge = "negative" in crash.kind or "too-big" in crash.kind or (crash.size or 0) > _HUGE
    if not (context.is_overrun or huge):
        return
    before = (
        (crash.offset or 0) < 0 or "underflow" in crash.kind or min(crash.operands, default=0) < 0
    )
    # A global's neighbour may be named in its place, and a wild address has no side.
    is_global = crash.kind.startswith("global")
    unsure = is_global or crash.offset is None or crash.offset > (crash.region or 0)
    for function, access, score in suspects(context):
        weight = 1.1 if before else 0.5 if unsure and not huge else 0.25
        yield from weighted(score * weight, _index(context, function, access))
        if access.in_bytes:
            for each in _negative(context, function, access.length, access.node):
                told = "snprintf" in access.node.callee and len(access.length.terms) > 1
                yield each.times(score * (1.2 if huge or told else 0.4))
    for site, weight in context.frames():
        values = [*site.call.arguments, *(test["right"] for test, _ in flow.conditions(site.point))]
        for value in values[:8]:
            if not context.program.type_of(site.function, value).levels:
                fixes = _negative(context, site.function, linear(value), value)
                yield from weighted(weight * (0.9 if huge else 0.3), fixes)


def _index(context: CrashContext, function: Function, access: Access) -> Iterator[Fix]:
    program = context.program
    index = access.node["index"]
    kind = program.type_of(function, index)
    if kind.width == 1 and kind.signed:
        why = f"{function.name}() used a signed character as an index."
        elements = function.body.find("subscript_expression")
        same = [each["index"] for each in elements if each["argument"].text == access.pointer]
        chars = [n for n in same if program.type_of(function, n) == kind]
        yield fix([swap(n, f"(unsigned char){tight(n.text)}") for n in chars], why, 2.4)
    offset = access.offset
    if offset.terms:
        yield from _negative(context, function, offset, access.node)
    steps = [s for s in flow.stores_to(function, access.pointer) if s.step is not None]
    if (offset.number or 0) < 0 or any(
        not s.step.added and s.step.constant <= 0 for s in steps if s.step
    ):
        for store in flow.definitions(function, access.pointer, access.node)[:1]:
            value = store.value.bare
            starts = linear(value["arguments"].first or value).added
            for start in (name for name in starts if program.type_of(function, name).levels):
                moved = [
                    s
                    for s in steps
                    if s.node in access.node.statement
                    or flow.dominates(access.node, s.node)
                    or access.node in s.node.inside("while_statement")
                ]
                op = "<=" if offset.constant == -1 else "<"
                low = start if offset.constant >= -1 else f"{start} + {-offset.constant}"
                tests = [(access.pointer, op, low)]
                danger = Danger.when(access.node, tests)
                what = f"`{access.pointer}` could pass the start"
                yield from _guard(context, function, danger, what, 1 if moved else 0.9)


def _negative(
    context: CrashContext, function: Function, value: Sum, at: Node, depth: int = 0
) -> Iterator[Fix]:
    """Guard a subtraction, here or where one of the variables got its value."""
    program = context.program
    comparer = Comparer(program, function)
    if not value.terms or not all(pure(program, name) for name in value.names):
        return
    subtracts = value.constant < 0 or len(value.added) < len(value.terms)
    signed = len(value.terms) == 1 and comparer.kind(value.names[0]).signed
    if subtracts or (signed and not is_counter(function, value.names[0])):
        margins = (fact.excess + value for fact in flow.facts(function, at))
        known = any(not margin.terms and margin.constant >= 0 for margin in margins)
        if not known and not all(map(comparer.is_fixed, value.names)):
            tests = comparer.below_zero(value)
            danger = Danger.when(at, tests)
            yield from _guard(
                context, function, danger, f"`{value}` could go below zero", 1 if subtracts else 0.9
            )
    for name in value.added if depth < 2 else ():
        for store in flow.stores_to(function, name):
            if store.node.start < at.start or store.node.inside("for_statement", "while_statement"):
                given = linear(store.value) if store.step is None else Sum.term(name) + store.step
                falls = given.constant < 0 or len(given.added) < len(given.terms)
                if falls and store.node not in at and not comparer.kind(name).levels:
                    deeper = depth + 1 + (store.step is not None)
                    yield from weighted(
                        0.95, _negative(context, function, given, store.node, deeper)
                    )


def _guard(
    context: CrashContext, function: Function, danger: Danger, what: str, score: float
) -> Iterator[Fix]:
    why = f"In {function.name}(), {what}. It now $HOW when `{danger.unsafe}`."
    return guards(context.program, function, danger, why, score)

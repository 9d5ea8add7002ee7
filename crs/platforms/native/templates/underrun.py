"""Fixes for an index before the start, and for a length that went below zero."""

from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.access import Access
from crs.platforms.native.templates.compare import Comparer, any_of, is_counter, none_of
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.native.templates.folding import pure
from crs.platforms.native.templates.guards import Danger, remedies
from crs.platforms.native.templates.linear import Sum, linear
from crs.platforms.native.templates.overrun import suspects
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import tight
from crs.platforms.native.templates.writing import swap
from crs.platforms.templating.fix import Fix, fix
from crs.platforms.templating.tree import Node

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
    unsure = (
        crash.offset is None
        or crash.kind.startswith("global")
        or crash.offset > (crash.region or 0)
    )
    for function, access, score in suspects(context):
        weight = 1.1 if before else 0.5 if unsure and not huge else 0.25
        yield from (each.times(score * weight) for each in _index(context, function, access))
        if access.in_bytes:
            for each in _negative(context, function, access.length, access.node):
                told = "snprintf" in access.node.callee and len(access.length.terms) > 1
                yield each.times(score * (1.2 if huge or told else 0.4))
    for site, weight in context.frames():
        values = [*site.call.arguments, *(test["right"] for test, _ in flow.conditions(site.point))]
        for value in values[:8]:
            if not context.program.type_of(site.function, value).levels:
                for each in _negative(context, site.function, linear(value), value):
                    yield each.times(weight * (0.9 if huge else 0.3))


def _index(context: CrashContext, function: Function, access: Access) -> Iterator[Fix]:
    program = context.program
    index = access.node["index"]
    kind = program.type_of(function, index)
    if kind.width == 1 and kind.signed:
        why = f"{function.name}() used a signed character as an index."
        same = [
            n["index"]
            for n in function.body.find("subscript_expression")
            if n["argument"].text == access.pointer
        ]
        chars = [n for n in same if program.type_of(function, n) == kind]
        yield fix([swap(function, n, f"(unsigned char){tight(n.text)}") for n in chars], why, 2.4)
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
                danger = Danger(access.node, any_of(tests), none_of(tests))
                yield from _guard(
                    context,
                    function,
                    danger,
                    f"`{access.pointer}` could pass the start",
                    1 if moved else 0.9,
                )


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
        known = any(
            (fact.excess + value).number is not None and (fact.excess + value).constant >= 0
            for fact in flow.facts(function, at)
        )
        if not known and not all(map(comparer.is_fixed, value.names)):
            tests = comparer.below_zero(value)
            danger = Danger(at, any_of(tests), none_of(tests))
            yield from _guard(
                context, function, danger, f"`{value}` could go below zero", 1 if subtracts else 0.9
            )
    for name in value.added if depth < 2 else ():
        for store in flow.stores_to(function, name):
            if store.node.start < at.start or store.node.inside("for_statement", "while_statement"):
                given = linear(store.value) if store.step is None else Sum.term(name) + store.step
                falls = given.constant < 0 or len(given.added) < len(given.terms)
                if falls and store.node not in at and not comparer.kind(name).levels:
                    for each in _negative(
                        context, function, given, store.node, depth + 1 + (store.step is not None)
                    ):
                        yield each.times(0.95)


def _guard(
    context: CrashContext, function: Function, danger: Danger, what: str, score: float
) -> Iterator[Fix]:
    for remedy in remedies(context.program, function, [danger]):
        why = f"In {function.name}(), {what}. It now {remedy.how} when `{danger.unsafe}`."
        yield fix(remedy.changes, why, score * remedy.score)

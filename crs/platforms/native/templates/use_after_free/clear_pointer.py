"""A pointer outlives what it points to, so it is cleared wherever it is kept."""

from collections.abc import Iterator, Sequence
from itertools import islice

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.editing.statements import after, before, style_of
from crs.platforms.native.templates.crash_context import CrashContext, is_alone
from crs.platforms.native.templates.null_dereference import is_tested, null_guards
from crs.platforms.native.templates.use_after_free.ends import (
    Holder,
    first_frees,
    holders,
    names_at,
    pointee,
    text_of,
)
from crs.platforms.templating.fix import Change, Fix

_TOGETHER_LINES = 8


def clear_freed(context: CrashContext) -> Iterator[Fix]:
    """The pointer that is freed, or the place that it was copied from or to."""
    kept = holders(context)
    keys = {flow.key(each.node) for each in kept}
    for free in first_frees(context) if not context.moved else ():
        own = flow.key(free.pointer)
        earlier = [a for a in flow.assignments(free.function) if a.node.end <= free.call.start]
        aliases = [a.value.uncast for a in earlier if flow.key(a.place) == own]
        aliases += [a.place for a in earlier if flow.key(a.value) == own]
        for place in (free.pointer, *aliases) if is_alone(free.call) else ():
            is_stale, name = flow.key(place) in keys, text_of(place)
            lasts = flow.key(place) and not flow.is_local(place)
            if not (name and place.type.kind == "pointer" and (is_stale or lasts)):
                continue
            score = free.score * (1.1 if is_stale else 0.8 if flow.is_dereference(place) else 0.4)
            score *= 1 if lasts or context.crash.kind == "double-free" else 0.6
            line = f"{name} = {style_of(free.function).null};"
            how = f"clears `{name}` when {free.function.name} has freed it"
            if counts := _counts(context, place):
                yield context.fix(after(free.statement, [line, *counts]), how, score)
            changes = after(free.statement, [line])
            yield from _tested(context, changes, kept, how, score * (0.85 if counts else 1))


def _counts(context: CrashContext, place: Node) -> list[str]:
    """Statements that zero the integer members which are set together with a pointer."""
    if place.kind != "MemberExpr":
        return []
    made = [a for a in context.assignments if flow.key(a.place) == flow.key(place)]
    names = dict.fromkeys(
        other.place.name
        for store in made
        for other in flow.assignments(scope.function_of(store.node))
        if not (flow.is_null(store.value) or flow.is_null(other.value))
        if other.place.kind == "MemberExpr" and other.place.type.kind == "integer"
        if other.place[0].text == store.place[0].text
        if abs(other.node.line - store.node.line) <= _TOGETHER_LINES
    )
    block = scope.enclosing_statements(place)[0].parent or place
    done = {each.name for each, by in scope.stores(scope.function_of(place)) if by in block}
    prefix = text_of(place).removesuffix(place.name)
    return [f"{prefix}{name} = 0;" for name in names if name not in done][:2]


def clear_other(context: CrashContext) -> Iterator[Fix]:
    """Some other member or global has the same address."""
    kept = holders(context)
    for free in first_frees(context) if not context.moved else ():
        style, freed = style_of(free.function), text_of(free.pointer)
        for holder in (each for each in kept if each.is_lasting and freed):
            for name in names_at(free.call, holder.node):
                if name == freed or name.startswith(f"{freed}->"):
                    continue
                clear, score = [f"{name} = {style.null};"], free.score * holder.score
                how = f"clears `{name}` when {free.function.name} frees what it points to"
                if pointee(holder.node) == pointee(free.pointer):
                    changes = before(
                        free.statement, style.if_statement(f"{name} == {freed}", clear)
                    )
                    yield from _tested(context, changes, kept, how, score)
                elif is_alone(free.call):
                    changes = after(free.statement, clear)
                    yield from _tested(context, changes, kept, how, 0.6 * score)


def _tested(
    context: CrashContext, changes: list[Change], kept: Sequence[Holder], how: str, score: float
) -> Iterator[Fix]:
    """A pointer that is cleared must also be tested by whoever uses it next."""
    safe = context.crash.kind == "double-free" or any(is_tested(each.node) for each in kept)
    yield context.fix(changes, how, score * (1 if safe else 0.7))
    for holder in kept[:1] if not safe else ():
        for guard in islice(null_guards(context, holder.node), 2):
            both = [*changes, *guard.changes]
            yield context.fix(both, f"{how}, and tests it", 0.8 * score * guard.score, guard.doubt)


def take_back(context: CrashContext) -> Iterator[Fix]:
    """The function has just appended to an array what it now frees."""
    keys = {flow.key(each.node) for each in holders(context)}
    for free in first_frees(context):
        for place, value, node in flow.assignments(free.function):
            appended = place[1].bare.op == "++" and flow.key(value) == flow.key(free.pointer)
            if appended and flow.key(place) in keys and node.end <= free.call.start:
                count = place[1].bare[0].text
                how = f"takes one from `{count}` when {free.function.name} frees the last element"
                yield context.fix(after(free.statement, [f"{count}--;"]), how, 1.15 * free.score)


FAMILIES = (clear_freed, clear_other, take_back)

"""A pointer into a buffer is kept while the buffer is reallocated."""

import re
from collections.abc import Iterator, Sequence

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.editing.statements import after, before, declared, replaced, style_of
from crs.platforms.native.templates.crash_context import CrashContext, siblings, statement_of
from crs.platforms.native.templates.use_after_free.ends import (
    Free,
    first_frees,
    holders,
    names_at,
    pointee,
    text_of,
)
from crs.platforms.templating.fix import Change, Fix


def _weight(context: CrashContext) -> float:
    """A function may also move a buffer by allocating, copying and freeing."""
    calls = (each.callee for site in context.freed[:2] for each in site.function.find(*CALLS))
    return 1 if context.moved else 0.7 * ("memcpy" in calls)


def _settled(call: Node, base: str) -> Node:
    """The statement after which the buffer's new address is known and in place."""
    function, statement = scope.function_of(call), statement_of(call)
    for each in flow.assignments(function):
        if each.place.text == base and each.node.start >= call.end:
            return statement_of(each.node)
    results = [flow.key(a.place) for a in flow.assignments(function) if call in a.value]
    following = [each for each in siblings(statement) if each.start >= statement.end][:1]
    checks = [each for each in following if flow.uses(scope.condition_of(each), *results)]
    return next((each for each in checks if each.kind == "IfStmt"), statement)


def renew_local(context: CrashContext) -> Iterator[Fix]:
    """It is worked out again, or its offset is kept."""
    buffers = {free.function: text_of(free.pointer) for free in first_frees(context) if free.direct}
    for site in context.freed if _weight(context) else ():
        for holder in (h for h in holders(context) if not h.is_lasting and h.node in site.function):
            name, base, use = holder.node.text, buffers.get(site.function, ""), holder.node
            value = next((each.value.uncast for each in flow.definitions(use)), None)
            changed = (by for place, by in scope.stores(site.function) if place.text == name)
            moves = any(by.op != "=" for by in changed)
            score, mutable = _weight(context) * holder.score, _without_const(use)
            if (
                value
                and not moves
                and not _is_outdated(value, use, base)
                and not flow.is_null(value)
                and site.call not in value
            ):
                calls = (c for c in site.function.find(*CALLS) if c.callee == site.call.callee)
                last = [site.call, *(c for c in calls if site.call.start < c.start < use.start)][-1]
                changes = [*mutable, *after(_settled(last, base), [f"{name} = {value.text};"])]
                how = f"sets `{name}` again after {site.call.callee}"
                yield context.fix(changes, how, score * (1.2 if text_of(value) else 0.9))
            roots = [text_of(each) for each in flow.bases(value)] if value else []
            for root in {base or next(iter(roots), "")} - {name, ""}:
                offset, changes = _offset(site.call, name, f"{name} - {root}")
                changes += after(_settled(site.call, root), [f"{name} = {root} + {offset};"])
                how = f"keeps the offset of `{name}` in `{root}` across {site.call.callee}"
                yield context.fix([*mutable, *changes], how, score * (1.2 if moves else 0.85))


def _is_outdated(value: Node, use: Node, base: str) -> bool:
    """Whether anything in it but the buffer gets a new value before the use."""
    read = {each.text for each in value.all if flow.key(each)} - {base}
    stores = scope.stores(scope.function_of(use))
    return any(p.text in read and by.op and value.start <= by.start < use.start for p, by in stores)


def _offset(call: Node, name: str, value: str) -> tuple[str, list[Change]]:
    """A new variable that gets a value just before a call."""
    wanted = re.findall(r"\w+", name)[-1] + "_offset"
    offset, changes = declared(scope.body_of(scope.function_of(call)), "long", wanted)
    return offset, [*changes, *before(statement_of(call), [f"{offset} = {value};"])]


def _without_const(use: Node) -> list[Change]:
    local = scope.locals_of(scope.function_of(use)).get(flow.key(use))
    pattern = re.compile(rf"\*\s*(const\s+){re.escape(use.text)}\b")
    found = local and pattern.search(use.source.text, local.start, local.end)
    return [Change(use.source, *found.span(1), "")] if found else []


def _buffers(context: CrashContext) -> Sequence[Free]:
    own = (each for each in first_frees(context) if each.direct and text_of(each.pointer))
    return [each for each in own if flow.position(each.pointer) is None and _weight(context)]


def rebase_member(context: CrashContext) -> Iterator[Fix]:
    """A member or a global that points into the buffer moves with it."""
    for free in _buffers(context):
        base, style = text_of(free.pointer), style_of(free.function)
        alike = (h for h in holders(context) if pointee(h.node) == pointee(free.pointer))
        for holder in (each for each in alike if each.is_lasting):
            for name in (each for each in names_at(free.call, holder.node) if each != base):
                offset, changes = _offset(free.call, name, f"{name} ? {name} - {base} : 0")
                restore = style.if_statement(name, [f"{name} = {base} + {offset};"])
                changes += after(_settled(free.call, base), restore)
                how = f"moves `{name}` along with `{base}`"
                yield context.fix(changes, how, 1.15 * _weight(context) * holder.score)


def keep_result(context: CrashContext) -> Iterator[Fix]:
    """The new address never reaches the place that the old one came from."""
    for free in _buffers(context) if context.moved else ():
        stores = flow.assignments(free.function)
        result = next((a.place for a in stores if free.call in a.value), None)
        for home in (free.pointer, *(a.value.uncast for a in flow.definitions(free.pointer))):
            kept = any(a.place.text == home.text and a.node.end >= free.call.end for a in stores)
            if kept or flow.is_local(home) or not flow.key(home):
                continue
            how = f"stores the new address in `{home.text}`"
            if result:
                line = f"{home.text} = {result.name if result.kind == 'VarDecl' else result.text};"
                yield context.fix(after(_settled(free.call, ""), [line]), how, 1.4)
            else:
                yield context.fix([replaced(free.call, f"{home.text} = {free.call.text}")], how, 1)


FAMILIES = (renew_local, rebase_member, keep_result)

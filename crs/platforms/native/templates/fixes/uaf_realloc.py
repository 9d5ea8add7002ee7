"""Fixes for pointers into a buffer that `realloc` has moved."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import is_realloc
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.frees import Holder, frees, holders, reachable
from crs.platforms.native.templates.analysis.syntax import BLOCKS, NONE, Node, expression
from crs.platforms.native.templates.buffers.memory_access import split
from crs.platforms.native.templates.editing.statements import (
    after,
    before,
    declare,
    remove,
    style_of,
)
from crs.platforms.templating.fix import Change, Fix, fix, swap

_ADDS = re.compile(r"(?i)alloc|new|add|push|append")


def stale(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed or not context.freed:
        return
    moved = context.moved
    calls = (call for site in context.freed[:2] for call in site.function.calls)
    regrown = any("alloc" in call.callee.lower() for call in calls)
    if not (moved or regrown):
        return
    weight = 1 if moved else 0.7
    kept = holders(context)
    buffers = frees(context, context.freed)
    for site in context.freed[:6]:
        base = next((free.pointer for free in buffers if free.function is site.function), "")
        for holder in kept:
            if holder.function is site.function and not holder.lasting:
                freed_up = _assignable(site.function, holder.text)
                for each in _renew(context, site, holder, base):
                    yield fix(
                        [*each.changes, *freed_up], each.why, each.score * weight * holder.score
                    )
    for free in (
        each for each in buffers if moved and each.pointer not in each.function.parameters
    ):
        if is_realloc(free.call):
            yield from _keep_result(free.function, free.call, free.pointer)
        for holder in (each for each in kept if each.lasting):
            yield from _rebase_member(context, free.function, free.call, free.pointer, holder)


def _assignable(function: Function, name: str) -> list[Change]:
    """Drop the `const` of a pointer that is now to be set again."""
    declared = function.variables[name][0]
    own = re.search(
        r"\* ?(const\s+)$", function.source.code[declared.parent.start : declared.start]
    )
    return (
        [Change(function.source, declared.start - len(own[1]), declared.start, "")] if own else []
    )


def settled_after(function: Function, call: Node, base: str, use: Node) -> Node:
    """The statement after which the buffer's new address is known and in place."""
    statement = call.statement
    for store in flow.stores_to(function, base):
        if call.end <= store.node.start and (
            not use or store.node.end <= use.start or use.start < call.start
        ):
            return store.node.statement
    while statement.parent.kind not in BLOCKS and statement.parent.statement:
        statement = statement.parent.statement
    following = statement.following
    results = {s.target for s in flow.stores(function) if call in s.value}
    checks = following.kind == "if_statement" and following["condition"].paths & results
    return following if checks and use not in following else statement


def _renew(context: CrashContext, site: CrashSite, holder: Holder, base: str) -> Iterator[Fix]:
    function, call, name = site.function, site.call, holder.text
    given = flow.definitions(function, name, call)
    settled = settled_after(function, call, base, holder.node)
    why = f"{function.name}() kept `{name}` across {call.callee}(), which can move the buffer."
    if not given:
        if base and name in function.parameters and name != base:
            yield from _by_offset(function, call, settled, name, base, why, 0.5)
        return
    store = given[0]
    value = store.value
    if value.bare.text in flow.NULLS:
        return
    changed = {store.target for store in flow.between(function, store.node, settled)}
    changed |= flow.changed_in(function, value)
    root, offset = split(context.program, function, value)
    moves = flow.advanced(function, name) or bool(changed & offset.paths)
    owners = tuple(f"{argument.bare.text.lstrip('&')}->" for argument in call.arguments)
    counted = any(path.startswith(owners) for path in offset.paths)
    looks_up = value.bare.kind == "call_expression" and not _ADDS.search(value.bare.callee)
    if looks_up or (not moves and pure(context.program, value.text)):
        lines = [f"{name} = {value.text};"]
        used = any(store.node.end <= node.start < settled.end for node in function.mentions(name))
        # It may move again before the use, so the look-up goes after the last such call.
        same = (c for c in function.calls_before(holder.node) if c.callee == call.callee)
        again = [c for c in same if call.start < c.start and c.statement in settled.siblings]
        changes = after(function, again[-1].statement if again else settled, lines)
        old = store.node.statement
        if not used and old.kind == "expression_statement" and settled.parent is old.parent:
            changes += remove(function, old)
        yield fix(changes, f"{why} It is now looked up again.", 0.9 if counted and used else 1.25)
    if value.bare.kind == "call_expression" or (root in function.variables and base):
        root = base
    if root and root != name and not expression(root).callee:
        yield from _by_offset(
            function, call, settled, name, root, why, 1.2 if moves or counted else 0.85
        )


def _by_offset(
    function: Function, call: Node, settled: Node, name: str, base: str, why: str, score: float
) -> Iterator[Fix]:
    offset = function.fresh(f"{name}_offset", "offset")
    save, restore = f"(size_t)({name} - {base})", [f"{name} = {base} + {offset};"]
    changes = _keeping(function, call, settled, offset, save, restore)
    yield fix(changes, f"{why} It now keeps its offset.", score)


def _keeping(
    function: Function, call: Node, settled: Node, offset: str, value: str, restore: list[str]
) -> list[Change]:
    """Save an offset before the buffer moves, and use it afterwards."""
    first = next((n for n in call.upward() if n.parent is settled.parent), call.statement)
    declared = declare(function, first, f"size_t {offset};")
    saved = before(function, first, [f"{offset} = {value};"])
    return [declared, *saved, *after(function, settled, restore)]


def _keep_result(function: Function, call: Node, base: str) -> Iterator[Fix]:
    """The new address never reaches the place that the old one came from."""
    result = flow.target_of(function, call)
    homes = [base, *(s.value.bare.text for s in flow.definitions(function, base, call))]
    for home in homes:
        kept = any(s.node.end >= call.end for s in flow.stores_to(function, home))
        is_place = expression(home).paths and not expression(home).callee
        if kept or home in function.variables or not is_place:
            continue
        why = f"{function.name}() did not store the new address of `{home}`."
        if result:
            settled = settled_after(function, call, "", NONE)
            yield fix(after(function, settled, [f"{home} = {result};"]), why, 1.4)
        else:
            yield fix(swap(call, f"{home} = {call.text}"), why, 1)


def _rebase_member(
    context: CrashContext, function: Function, call: Node, base: str, holder: Holder
) -> Iterator[Fix]:
    """A member that points into the buffer moves with it."""
    node, style = expression(holder.text), style_of(function)
    if node.kind == "field_expression":
        owner = context.program.type_of(holder.function, node["argument"])
        names = [
            prefix + node["field"].text for prefix in reachable(context, function, owner, call, "")
        ][:1]
    else:
        names = [holder.text] if node.kind == "identifier" else []
    settled = settled_after(function, call, base, NONE)
    held = context.program.type_of(holder.function, holder.text)
    same = held.base == context.program.type_of(function, base).base
    for name in (name for name in names if name != base and same):
        offset = function.fresh(f"{re.findall(r'[A-Za-z_]+', name)[-1]}_offset", "offset")
        save = f"{name} ? (size_t)({name} - {base}) : 0"
        restore = style.block(style.is_set(name), [f"{name} = {base} + {offset};"])
        changes = _keeping(function, call, settled, offset, save, restore)
        why = (
            f"`{name}` points into `{base}`, which {function.name}() can move. It now moves along."
        )
        yield fix(changes, why, 1.15 * holder.score)

"""Fixes for pointers into a buffer that `realloc` has moved."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.access import split
from crs.platforms.native.templates.crash_context import CrashContext, Site
from crs.platforms.native.templates.folding import pure
from crs.platforms.native.templates.freed import Holder, frees, holders, reachable
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import expression
from crs.platforms.native.templates.writing import after, before, declare, remove, style_of, swap
from crs.platforms.templating.fix import Change, Fix, fix
from crs.platforms.templating.tree import BLOCKS, NONE, Node


def stale(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed or not context.freed:
        return
    moved = context.moved
    regrown = any(
        re.search(r"(?i)alloc", call.callee)
        for site in context.freed[:2]
        for call in site.function.calls
    )
    if not (moved or regrown):
        return
    weight = 1 if moved else 0.7
    kept = holders(context)
    buffers = frees(context, list(context.freed))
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
        if "realloc" in free.call.callee.lower():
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


def _renew(context: CrashContext, site: Site, holder: Holder, base: str) -> Iterator[Fix]:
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
    changed = {s.target for s in flow.between(function, store.node, settled)} | {
        s.target for s in flow.stores(function) if s.node in value
    }
    root, offset = split(context.program, function, value)
    moves = flow.advanced(function, name) or bool(changed & offset.paths)
    counted = any(
        path.startswith(tuple(f"{a.bare.text.lstrip('&')}->" for a in call.arguments))
        for path in offset.paths
    )
    if (not moves and pure(context.program, value.text)) or (
        value.bare.kind == "call_expression"
        and not re.search(r"(?i)alloc|new|add|push|append", value.bare.callee)
    ):
        lines = [f"{name} = {value.text};"]
        used = any(
            n.text == name and store.node.end <= n.start < settled.end
            for n in function.body.find("identifier")
        )
        # It may move again before the use, so the look-up goes after the last such call.
        again = [
            c
            for c in function.calls
            if c.callee == call.callee
            and call.start < c.start
            and c.end <= holder.node.start
            and c.statement in settled.siblings
        ]
        changes = after(function, again[-1].statement if again else settled, lines)
        if (
            not used
            and store.node.statement.kind == "expression_statement"
            and settled.parent is store.node.statement.parent
        ):
            changes += remove(function, store.node.statement)
        yield fix(changes, f"{why} It is now looked up again.", 0.9 if counted and used else 1.25)
    root = (
        base
        if value.bare.kind == "call_expression" or (root in function.variables and base)
        else root
    )
    if root and root != name and not expression(root).callee:
        yield from _by_offset(
            function, call, settled, name, root, why, 1.2 if moves or counted else 0.85
        )


def _by_offset(
    function: Function, call: Node, settled: Node, name: str, base: str, why: str, score: float
) -> Iterator[Fix]:
    offset = function.fresh(f"{name}_offset", "offset")
    first = next((n for n in call.upward() if n.parent is settled.parent), call.statement)
    changes = [
        declare(function, first, f"size_t {offset};"),
        *before(function, first, [f"{offset} = (size_t)({name} - {base});"]),
        *after(function, settled, [f"{name} = {base} + {offset};"]),
    ]
    yield fix(changes, f"{why} It now keeps its offset.", score)


def _keep_result(function: Function, call: Node, base: str) -> Iterator[Fix]:
    """The new address never reaches the place that the old one came from."""
    result = flow.target_of(function, call)
    homes = [base, *(s.value.bare.text for s in flow.definitions(function, base, call))]
    for home in homes:
        kept = any(s.node.end >= call.end for s in flow.stores_to(function, home))
        if (
            kept
            or home in function.variables
            or not expression(home).paths
            or expression(home).callee
        ):
            continue
        why = f"{function.name}() did not store the new address of `{home}`."
        if result:
            yield fix(
                after(
                    function,
                    settled_after(function, call, "", NONE),
                    [f"{home} = {result};"],
                ),
                why,
                1.4,
            )
        else:
            yield fix(swap(function, call, f"{home} = {call.text}"), why, 1)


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
    first = next((n for n in call.upward() if n.parent is settled.parent), call.statement)
    same = (
        context.program.type_of(holder.function, holder.text).base
        == context.program.type_of(function, base).base
    )
    for name in (name for name in names if name != base and same):
        offset = function.fresh(f"{re.findall(r'[A-Za-z_]+', name)[-1]}_offset", "offset")
        changes = [
            declare(function, first, f"size_t {offset};"),
            *before(function, first, [f"{offset} = {name} ? (size_t)({name} - {base}) : 0;"]),
            *after(
                function, settled, style.block(style.is_set(name), [f"{name} = {base} + {offset};"])
            ),
        ]
        why = (
            f"`{name}` points into `{base}`, which {function.name}() can move. It now moves along."
        )
        yield fix(changes, why, 1.15 * holder.score)

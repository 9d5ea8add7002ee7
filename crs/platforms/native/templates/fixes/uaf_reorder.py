"""Fixes that move a use ahead of its free, or remove a free that is one too many."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE, is_realloc
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.frees import Free, frees, holders
from crs.platforms.native.templates.analysis.syntax import BLOCKS, JUMPS, LOOPS, Node
from crs.platforms.native.templates.editing.statements import (
    after,
    before,
    declare,
    like,
    only_if,
    remove,
    rewrite,
    written,
)
from crs.platforms.templating.fix import Fix, fix, swap, weighted

_EMPTIES = re.compile(r"(?i)reset|clear|unset|clean|remove|drop")


def order(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed:
        return
    first = frees(context, context.freed)
    for free in first:
        use = context.same_call(free.function)
        if use and context.crash.kind != "double-free" and not is_realloc(free.call):
            for template in (_save, _postpone, _same_object):
                yield from weighted(free.score, template(context, free, use))
    for free in first:
        yield from weighted(free.score, _until_replaced(free))
    second = frees(context, context.stack) if context.crash.kind == "double-free" else []
    again = second or any(RELEASE.search(site.function.name) for site in context.stack[:3])
    if not second and again:
        # The second free is seen as a read, by a function that takes the object apart.
        sites = [
            s for s in context.stack[1:4] if RELEASE.search(s.call.callee) and s.call.arguments
        ]
        second = [Free(s.function, s.call, s.call.arguments[-1].text, 0.9) for s in sites[-1:]]
    for free in [*first, *second]:
        if free.call.parent.kind == "expression_statement" and RELEASE.search(free.call.callee):
            function, statement = free.function, free.call.parent
            leaving = statement.parent.role == "consequence" and flow.ends_in_jump(statement.parent)
            score = (0.8 if again else 0.3) * (1.25 if leaving else 1)
            if RELEASE.search(function.name) or (
                free in first and not leaving and statement.parent is function.body
            ):
                score *= 0.4
            why = f"{function.name}() freed `{free.pointer}`, which its owner frees as well."
            yield fix(remove(function, statement), why, score * free.score)


def _save(context: CrashContext, free: Free, use: CrashSite) -> Iterator[Fix]:
    """Read a member before its struct is freed."""
    function, statement = free.function, free.call.statement
    members = (node for node in use.nodes if node.op == "->" and node.role != "left")
    reads = [node for node in members if node["argument"].text == free.pointer]
    renewals = (s for s in flow.between(function, free.call, use.point) if s.target == free.pointer)
    if any(store.node not in use.point.statement["update"] for store in renewals):
        return
    for read in reads[:1]:
        member = context.program.declaration(function, read)
        kind = context.program.type_of(function, read)
        if not member or kind.is_array:
            continue
        name = function.fresh(read["field"].text, f"saved_{read['field'].text}")
        loop = statement.inside(*LOOPS)
        steps = read in loop["update"] or (
            read in loop and read.parent["left"].text == free.pointer
        )
        same = [n for n in function.body.find("field_expression") if n.text == read.text]
        if (steps and read not in statement.parent) or read in loop["update"]:
            body, at, uses = loop["body"], loop, [read]
            first = next((s for s in body.statements if s.kind != "declaration"), body)
        else:
            reads_again = (node for node in same if node.role != "left")
            at = next(n for n in statement.upward() if read in n.parent)
            first = statement if at is statement else at
            uses = [n for n in reads_again if n.start >= statement.end and n in at.parent] or [read]
        changes = [
            declare(function, at, f"{like(member, name)};"),
            *before(function, first, [f"{name} = {read.text};"]),
            *(swap(node, name) for node in uses),
        ]
        cause = f"{function.name}() read `{read.text}` after freeing `{free.pointer}`."
        yield fix(
            changes,
            f"{cause} It now reads it first.",
            1.3 if steps else 0.6 if kind.levels else 1.05,
        )


def _postpone(context: CrashContext, free: Free, use: CrashSite) -> Iterator[Fix]:
    """Free after the last use."""
    function, statement = free.function, free.call.statement
    while (
        use.point not in statement.parent
        and statement.siblings == [statement]
        and statement.inside("if_statement")["consequence"] in (statement, statement.parent)
        and statement.inside("if_statement")
    ):
        statement = statement.inside("if_statement")
    if statement.kind == "if_statement" and (
        statement["alternative"] or free.pointer not in statement["condition"].paths
    ):
        statement = free.call.statement
    comes_later = use.point in statement.parent and use.point.start >= statement.end
    if statement.parent.kind not in BLOCKS or not comes_later:
        return
    names = {free.pointer, *(h.text for h in holders(context) if h.function is function)}
    siblings = statement.siblings
    if free.call.parent.kind != "expression_statement" or not (
        RELEASE.search(free.call.callee) or _EMPTIES.search(free.call.callee)
    ):
        return
    again = (call for call in function.calls if call.text == free.call.text)
    if any(call.start > use.point.start and call in statement.parent for call in again):
        return
    own = free.call["arguments"].paths
    own |= {s.target for s in flow.stores(function) if s.value.paths & own}
    for call in function.calls:
        if call["arguments"].paths & own:
            own |= flow.changed_in(function, call)
    sure = 1 if own & use.point.statement.paths else 0.5
    # Giving up a counted reference is right whenever it is done.
    if context.program.reference_count(context.program.type_of(function, free.pointer)):
        sure *= 0.7
    # The frees of its members go with it.
    moved = [statement]
    for earlier in reversed(siblings[: siblings.index(statement)]):
        if not (RELEASE.search(earlier.first.callee) and free.pointer in earlier.paths):
            break
        moved.insert(0, earlier)
    for later in siblings[siblings.index(statement) + 1 :]:
        shares = later.paths & free.call.paths - {free.call.callee}
        if not (RELEASE.search(later.first.callee) and shares) or use.point in later:
            break
        moved.append(later)
    rest = [s for s in siblings if s.start >= moved[-1].end]
    users = [s for s in rest if names & s.paths or use.point in s]
    given = (s for s in flow.stores_in(function, statement.parent) if s.target == free.pointer)
    renewed = [store for store in given if store.node.start > statement.start]
    last = next(s for s in rest if use.point in s) if renewed else users[-1]
    lines = [line for each in moved for line in written(function, each)]
    gone = [change for each in moved for change in remove(function, each)]
    why = f"{function.name}() used `{free.pointer}` after freeing it. It now frees it afterwards."
    if renewed and renewed[0].node.start < last.end:
        name = context.program.declaration(function, free.call["arguments"].last.bare)
        if name and len(moved) == 1:
            old = function.fresh("old", "previous")
            changes = [declare(function, statement, f"{like(name, old)};")]
            changes.append(swap(statement, f"{old} = {free.pointer};"))
            changes += after(function, last, [free.call.text.replace(free.pointer, old) + ";"])
            yield fix(changes, why, 1.1)
    elif last.kind == "return_statement":
        result = function.fresh("result", "value")
        kind = " ".join(w for w in function.head.split() if w not in ("static", "inline", "extern"))
        added = declare(function, statement, f"{kind}{'' if kind.endswith('*') else ' '}{result};")
        lines = [f"{result} = {last.first.text};", *lines, f"return {result};"]
        yield fix([*gone, added, *rewrite(function, last, lines)], why, sure)
    else:
        jumps = (jump for each in rest if each.start <= last.start for jump in each.find(*JUMPS))
        exits = (jump for jump in jumps if _leaves(jump, statement) and not names & jump.paths)
        early = [change for jump in exits for change in before(function, jump, lines)]
        yield fix([*gone, *early, *after(function, last, lines)], why, 1.15 * sure)


def _until_replaced(free: Free) -> Iterator[Fix]:
    """The old value is freed before the function knows that it will get a new one."""
    function, statement = free.function, free.call.statement
    later = [s for s in statement.siblings if s.start >= statement.end]
    new = next(
        (s for s in later if s.first.op == "=" and s.first["left"].text == free.pointer), None
    )
    if new and statement.first is free.call and free.pointer not in function.variables:
        passed = [s for s in later if s.end <= new.start]
        if any(s.find(*JUMPS) for s in passed) and not any(free.pointer in s.paths for s in passed):
            why = (
                f"{function.name}() freed `{free.pointer}` and could then fail before replacing it."
            )
            changes = [*remove(function, statement), *before(function, new, [statement.text])]
            yield fix(changes, f"{why} It now frees it last.", 1.25)


def _leaves(jump: Node, statement: Node) -> bool:
    within = jump.inside(*LOOPS, "switch_statement")
    return jump.kind in ("return_statement", "goto_statement") or statement in within


def _same_object(context: CrashContext, free: Free, use: CrashSite) -> Iterator[Fix]:
    """The old value is freed to make way for a new one, which may be the very same."""
    function = free.function
    kind = context.program.type_of(function, free.pointer)
    for holder in holders(context):
        alike = context.program.type_of(function, holder.text) == kind
        is_passed = holder.function is function and holder.text in function.parameters
        if is_passed and alike and (new := holder.text) != free.pointer:
            why = f"{function.name}() freed `{free.pointer}` even when `{new}` is the same object."
            changes = only_if(function, [free.call.statement], f"{free.pointer} != {new}")
            yield fix(changes, why, 0.55)

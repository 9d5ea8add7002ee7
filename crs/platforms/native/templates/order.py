"""Fixes to when things happen: a use moved ahead of its free, and a free that is one too many."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.crash_context import CrashContext, Site
from crs.platforms.native.templates.exits import RELEASE
from crs.platforms.native.templates.freed import Free, frees, holders
from crs.platforms.native.templates.syntax import JUMPS, LOOPS
from crs.platforms.native.templates.writing import (
    after,
    before,
    declare,
    like,
    only_if,
    remove,
    rewrite,
    swap,
    written,
)
from crs.platforms.templating.fix import Fix, fix
from crs.platforms.templating.tree import BLOCKS, Node

_EMPTIES = re.compile(r"(?i)reset|clear|unset|clean|remove|drop")


def order(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed:
        return
    first = frees(context, list(context.freed))
    for free in first:
        use = context.same_call(free.function)
        if (
            use
            and context.crash.kind != "double-free"
            and "realloc" not in free.call.callee.lower()
        ):
            ideas = [
                *_save(context, free, use),
                *_postpone(context, free, use),
                *_same_object(context, free, use),
            ]
            yield from (each.times(free.score) for each in ideas)
    for free in first:
        yield from (each.times(free.score) for each in _until_replaced(free))
    second = frees(context, list(context.stack)) if context.crash.kind == "double-free" else []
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


def _save(context: CrashContext, free: Free, use: Site) -> Iterator[Fix]:
    """Read a member before its struct is freed."""
    function, statement = free.function, free.call.statement
    reads = [
        n
        for n in use.nodes
        if n.op == "->" and n["argument"].text == free.pointer and n.role != "left"
    ]
    if any(
        s.target == free.pointer
        for s in flow.between(function, free.call, use.point)
        if s.node not in use.point.statement["update"]
    ):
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
        same = [
            n
            for n in function.body.find("field_expression")
            if n.text == read.text and n.role != "left"
        ]
        if (steps and read not in statement.parent) or read in loop["update"]:
            body, at, uses = loop["body"], loop, [read]
            first = next((s for s in body.statements if s.kind != "declaration"), body)
        else:
            first = statement
            at = next(n for n in statement.upward() if read in n.parent)
            first = statement if at is statement else at
            uses = [n for n in same if n.start >= statement.end and n in at.parent] or [read]
        changes = [
            declare(function, at, f"{like(member, name)};"),
            *before(function, first, [f"{name} = {read.text};"]),
            *(swap(function, node, name) for node in uses),
        ]
        why = (
            f"{function.name}() read `{read.text}` after freeing `{free.pointer}`."
            " It now reads it first."
        )
        yield fix(changes, why, 1.3 if steps else 0.6 if kind.levels else 1.05)


def _postpone(context: CrashContext, free: Free, use: Site) -> Iterator[Fix]:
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
    if (
        statement.parent.kind not in BLOCKS
        or use.point not in statement.parent
        or use.point.start < statement.end
    ):
        return
    names = {free.pointer, *(h.text for h in holders(context) if h.function is function)}
    siblings = statement.siblings
    if free.call.parent.kind != "expression_statement" or not (
        RELEASE.search(free.call.callee) or _EMPTIES.search(free.call.callee)
    ):
        return
    if any(
        c.text == free.call.text and c.start > use.point.start and c in statement.parent
        for c in function.calls
    ):
        return
    own = free.call["arguments"].paths
    own |= {s.target for s in flow.stores(function) if s.value.paths & own}
    for call in function.calls:
        if call["arguments"].paths & own:
            own |= {s.target for s in flow.stores(function) if s.node in call}
    sure = 1 if own & use.point.statement.paths else 0.5
    # Giving up a counted reference is right whenever it is done.
    if any(
        re.search(r"(?i)^n?_?ref", name)
        for name in context.program.fields(context.program.type_of(function, free.pointer))
    ):
        sure *= 0.7
    # The frees of its members go with it.
    moved = [statement]
    for earlier in reversed(siblings[: siblings.index(statement)]):
        if not (RELEASE.search(earlier.first.callee) and free.pointer in earlier.paths):
            break
        moved.insert(0, earlier)
    for later in siblings[siblings.index(statement) + 1 :]:
        if (
            not (
                RELEASE.search(later.first.callee)
                and later.paths & free.call.paths - {free.call.callee}
            )
            or use.point in later
        ):
            break
        moved.append(later)
    rest = [s for s in siblings if s.start >= moved[-1].end]
    users = [s for s in rest if names & s.paths or use.point in s]
    renewed = [
        s
        for s in flow.stores_to(function, free.pointer)
        if s.node.start > statement.start and s.node in statement.parent
    ]
    last = next(s for s in rest if use.point in s) if renewed else users[-1]
    lines = [line for each in moved for line in written(function, each)]
    gone = [change for each in moved for change in remove(function, each)]
    why = f"{function.name}() used `{free.pointer}` after freeing it. It now frees it afterwards."
    if renewed and renewed[0].node.start < last.end:
        name = context.program.declaration(function, free.call["arguments"].last.bare)
        if name and len(moved) == 1:
            old = function.fresh("old", "previous")
            changes = [
                declare(function, statement, f"{like(name, old)};"),
                swap(function, statement, f"{old} = {free.pointer};"),
            ]
            yield fix(
                [
                    *changes,
                    *after(function, last, [free.call.text.replace(free.pointer, old) + ";"]),
                ],
                why,
                1.1,
            )
    elif last.kind == "return_statement":
        result = function.fresh("result", "value")
        kind = " ".join(w for w in function.head.split() if w not in ("static", "inline", "extern"))
        changes = [
            *gone,
            declare(function, statement, f"{kind}{'' if kind.endswith('*') else ' '}{result};"),
        ]
        yield fix(
            [
                *changes,
                *rewrite(
                    function, last, [f"{result} = {last.first.text};", *lines, f"return {result};"]
                ),
            ],
            why,
            sure,
        )
    else:
        exits = [
            j
            for s in rest
            if s.start <= last.start
            for j in s.find(*JUMPS)
            if _leaves(j, statement)
        ]
        early = [
            change
            for jump in exits
            if not names & jump.paths
            for change in before(function, jump, lines)
        ]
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
                f"{function.name}() freed `{free.pointer}` and could then fail before replacing"
                " it. It now frees it last."
            )
            yield fix(
                [*remove(function, statement), *before(function, new, [statement.text])], why, 1.25
            )


def _leaves(jump: Node, statement: Node) -> bool:
    within = jump.inside(*LOOPS, "switch_statement")
    return jump.kind in ("return_statement", "goto_statement") or statement in within


def _same_object(context: CrashContext, free: Free, use: Site) -> Iterator[Fix]:
    """The old value is freed to make way for a new one, which may be the very same."""
    function = free.function
    kind = context.program.type_of(function, free.pointer)
    for holder in holders(context):
        alike = context.program.type_of(function, holder.text) == kind
        if (
            holder.function is function
            and holder.text in function.parameters
            and holder.text != free.pointer
            and alike
        ):
            why = (
                f"{function.name}() freed `{free.pointer}` even when `{holder.text}` is the same"
                " object."
            )
            yield fix(
                only_if(function, [free.call.statement], f"{free.pointer} != {holder.text}"),
                why,
                0.55,
            )

"""Fixes for an object that is freed while a list or a table still has it."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.frees import Free, Holder, reachable, tail
from crs.platforms.native.templates.analysis.syntax import Node, expression
from crs.platforms.native.templates.editing.statements import before, declare, like, style_of
from crs.platforms.templating.fix import Fix, fix, swap

_UNLINKS = re.compile(r"(?i)unlink|detach|remove|unregister|dequeue|_del(ete)?(_|$)")


def named_at(context: CrashContext, free: Free, holder: Holder) -> Iterator[str]:
    """The holder, as the freeing function can name it."""
    node = expression(holder.text)
    if not node.paths & holder.function.variables.keys():
        yield holder.text
    elif node.kind == "field_expression":
        owner = context.program.type_of(holder.function, node["argument"])
        for prefix in list(reachable(context, free.function, owner, free.call, free.pointer))[:2]:
            yield prefix + node["field"].text


def links_of(context: CrashContext, free: Free) -> list[str]:
    kind = context.program.type_of(free.function, free.pointer)
    fields = context.program.fields(kind).items()
    pointers = ((name, each) for name, each in fields if each.levels == ("*",))
    return [name for name, each in pointers if context.program.same_members(each, kind)]


def unlink(context: CrashContext, free: Free, holder: Holder, kept: list[Holder]) -> Iterator[Fix]:
    """What is freed is still on a list, whose head is the holder."""
    program, function, item = context.program, free.function, free.pointer
    links, style, statement = links_of(context, free), style_of(function), free.call.statement
    forward = next((n for n in links if n in holder.function.text and "prev" not in n.lower()), "")
    follows = forward and re.search(rf"(->|\.){forward}\b", holder.function.text)
    if not follows or tail(holder.text) in links:
        return
    back = next((name for name in links if "prev" in name.lower()), "")
    lasting = (store for store in flow.stores(function) if store.target not in function.variables)
    done = any(store.value.bare.text == f"{item}->{forward}" for store in lasting)
    cause = f"{function.name}() freed `{item}` while it was still on its list."
    walked = any(tail(each.text) in links for each in kept)
    heads = list(named_at(context, free, holder))
    if expression(holder.text).kind == "subscript_expression":
        table = tail(holder.text)
        heads += [
            n.text for n in function.body.find("subscript_expression") if tail(n.text) == table
        ][:1]
    for head in heads:
        name = program.declaration(function, expression(item))
        if not name:
            continue
        link = function.fresh("link", "place")
        following, is_linked = f"{item}->{forward}", style.is_set(f"*{link}")
        relink = style.block(style.is_set(following), [f"{following}->{back} = {item}->{back};"])
        lines = [
            f"{link} = &{head};",
            *style.block(
                f"{is_linked} && *{link} != {item}", [f"{link} = &(*{link})->{forward};"], "while"
            ),
            *style.block(is_linked, [f"*{link} = {following};", *(relink if back else [])]),
        ]
        first = _first_release(statement, item)
        changes = [declare(function, first, f"{like(name, '*' + link)};")]
        changes += before(function, first, lines)
        yield fix(
            changes, f"{cause} It is now unlinked first.", 0.45 if done or not walked else 0.95
        )


def _first_release(statement: Node, item: str) -> Node:
    """The first of the statements that take an item apart."""
    run = [s for s in statement.siblings if s.start <= statement.start] or [statement]
    while len(run) > 1 and RELEASE.search(run[-2].first.callee) and item in run[-2].paths:
        run.pop()
    return run[-1] if statement.parent.kind != "if_statement" else statement


def as_others_do(context: CrashContext, free: Free, kept: list[Holder]) -> Iterator[Fix]:
    """Call the function that takes such an object out of where it is held."""
    program, function = context.program, free.function
    kind = program.type_of(function, free.pointer)
    called = {call.callee for call in function.calls if flow.may_precede(call, free.call)}
    fields = {tail(holder.text) for holder in kept if holder.lasting}
    for other in dict.fromkeys(user for field in sorted(fields) for user in program.users(field)):
        changed = any(
            tail(store.target) in fields or store.target[:1] == "*" for store in flow.stores(other)
        )
        visible = "static" not in other.head or (
            other.source is function.source and other.source.code.find(other.name) < function.start
        )
        frees_too = any(call.callee in ("free", free.call.callee) for call in other.calls)
        unlinks = changed and visible and _UNLINKS.search(other.name)
        if not unlinks or other is function or other.name in called:
            continue
        arguments = []
        for name in other.parameters:
            wanted = program.type_of(other, name)
            prefix = next(reachable(context, function, wanted, free.call, free.pointer), "")
            way = (
                prefix.removesuffix("->") if prefix.endswith("->") else prefix and f"&{prefix[:-1]}"
            )
            arguments.append(free.pointer if wanted == kind else way if wanted.levels else "")
        if all(arguments) and free.pointer in arguments:
            line = f"{other.name}({', '.join(arguments)});"
            why = f"{function.name}() freed `{free.pointer}` without calling {other.name}(),"
            why += " so it could still be reached."
            statement = free.call.statement
            first = _first_release(statement, free.pointer)
            changes = [swap(statement, line)] if frees_too else before(function, first, [line])
            yield fix(changes, why, 1.15)

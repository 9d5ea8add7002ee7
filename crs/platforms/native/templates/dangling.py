"""Fixes for a pointer that outlives what it points to: clear it wherever it is kept."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.native.templates.exits import RELEASE
from crs.platforms.native.templates.folding import pure
from crs.platforms.native.templates.freed import Free, Holder, frees, holders, tail
from crs.platforms.native.templates.lists import as_others_do, links_of, named_at, unlink
from crs.platforms.native.templates.nulls import at_use
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import expression
from crs.platforms.native.templates.writing import after, before, declare, style_of
from crs.platforms.templating.fix import Change, Fix, fix
from crs.platforms.templating.tree import Node

_COUNT = re.compile(r"(?i)len|count|size|cap|used|num|alloc|^n[A-Z_a-z]?")


def dangling(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed or context.moved:
        return
    kept = holders(context)
    for free in frees(context, list(context.freed)):
        if "realloc" in free.call.callee.lower():
            continue
        ideas = [
            *_take_back(free, kept),
            *_clear(context, free, kept),
            *as_others_do(context, free, kept),
        ]
        for holder in (each for each in kept if each.lasting):
            own = [*_forget(context, free, holder, kept), *unlink(context, free, holder, kept)]
            ideas += [each.times(holder.score) for each in own]
        yield from (each.times(free.score) for each in ideas)


def _with_guard(
    context: CrashContext, changes: list[Change], kept: list[Holder], why: str, score: float
) -> Iterator[Fix]:
    """A cleared pointer must also be tested by whoever uses it next."""
    tested = context.crash.kind == "double-free" or any(
        flow.known_set(holder.text, holder.node) or flow.known_set(holder.text, kept[0].node)
        for holder in kept
    )
    yield fix(changes, why, score * (1 if tested else 0.75))
    for holder in kept[:4] if not tested else ():
        if holder.text not in holder.function.parameters and holder.score >= 0.9 * kept[0].score:
            guards = sorted(
                at_use(context, holder.function, holder.text, holder.node), key=lambda f: -f.score
            )
            for number, guard in enumerate(guards[:2]):
                yield fix(
                    [*changes, *guard.changes],
                    f"{why} Its user now tests it.",
                    score * (0.8 - 0.2 * number),
                )
            break


def _clear(context: CrashContext, free: Free, kept: list[Holder]) -> Iterator[Fix]:
    function, statement = free.function, free.call.statement
    if statement.kind != "expression_statement":
        return
    null = style_of(function).null
    aliases = [
        s.value.bare.text
        for s in flow.definitions(function, free.pointer, free.call)
        if s.value.bare.kind
        in ("field_expression", "subscript_expression", "identifier", "pointer_expression")
    ]
    for target in [free.pointer, *aliases]:
        local = target in function.variables
        here = context.same_call(function) and any(
            h.function is function and h.text == target for h in kept
        )
        if local and not here:
            continue
        owner = expression(target)["argument"].text
        dies = any(
            RELEASE.search(c.callee)
            and c["arguments"].last.bare.text == owner
            and c.start >= free.call.start
            and flow.dominates(free.call, c)
            for c in function.calls
        )
        renewed = any(
            s.node.statement in statement.siblings[statement.siblings.index(statement) :][:4]
            and s.value.text == null
            for s in flow.stores_to(function, target)
        )
        if (
            dies
            or renewed
            or not _is_pointer(context, function, target)
            or not pure(context.program, target)
            or target in flow.NULLS
        ):
            continue
        matches = any(tail(holder.text) == tail(target) for holder in kept)
        score = (1.1 if matches else 0.4) * (
            0.65 if local and context.crash.kind != "double-free" else 1
        )
        why = (
            f"{function.name}() freed `{target}` and left the pointer in place. It is now cleared."
        )
        line = f"{target} = {null};"
        counts = _counts(context, function, target, statement)
        if counts:
            yield fix(after(function, statement, [line, *counts]), why, score)
        yield from _with_guard(
            context, after(function, statement, [line]), kept, why, score * (0.8 if counts else 1)
        )


def _take_back(free: Free, kept: list[Holder]) -> Iterator[Fix]:
    """The function has just appended to an array what it now frees."""
    function = free.function
    for store in flow.stores(function):
        slot = store.node["left"]
        appended = slot["index"].op == "++" and store.value.bare.text == free.pointer
        if (
            appended
            and flow.dominates(store.node, free.call)
            and any(tail(h.text) == tail(slot.text) for h in kept)
        ):
            why = (
                f"{function.name}() freed `{free.pointer}` and left it counted."
                " It now takes it back."
            )
            yield fix(
                after(function, free.call.statement, [f"{slot['index'].first.text}--;"]), why, 1.15
            )


def _is_pointer(context: CrashContext, function: Function, text: str) -> bool:
    kind = context.program.type_of(function, text)
    return text[0] != "&" and (kind.levels[:1] == ("*",) or not kind.base)


def _counts(context: CrashContext, function: Function, target: str, at: Node) -> list[str]:
    """Statements that zero the lengths which are set together with a member elsewhere."""
    member = expression(target)
    field = member["field"].text
    if not field:
        return []
    prefix = target.removesuffix(field)
    fields = context.program.fields(context.program.type_of(function, member["argument"]))
    names: dict[str, None] = {}
    for user in context.program.users(field):
        for store in flow.stores(user):
            if store.value.paths - set(flow.NULLS) and store.target.endswith(
                (f">{field}", f".{field}")
            ):
                theirs = store.target.removesuffix(field)
                for other in flow.stores(user):
                    name = other.target.removeprefix(theirs)
                    near = (
                        abs(
                            user.source.line_of(other.node.start)
                            - user.source.line_of(store.node.start)
                        )
                        < 9
                    )
                    if (
                        name in fields
                        and fields[name].width
                        and _COUNT.search(name)
                        and near
                        and other.value.text != "0"
                    ):
                        names[name] = None
    already = {s.target for s in flow.stores(function) if s.node in at.parent}
    return [f"{prefix}{name} = 0;" for name in names if prefix + name not in already]


def _forget(context: CrashContext, free: Free, holder: Holder, kept: list[Holder]) -> Iterator[Fix]:
    """Some other member or global has the same address."""
    function, style = free.function, style_of(free.function)
    kinds = [
        context.program.type_of(f, text)
        for f, text in ((function, free.pointer), (holder.function, holder.text))
    ]
    walked = any(tail(h.text) in links_of(context, free) for h in kept)
    for name in named_at(context, free, holder):
        if (
            name == free.pointer
            or not _is_pointer(context, function, name)
            or tail(name) in links_of(context, free)
        ):
            continue
        why = f"`{name}` still pointed to what {function.name}() had freed. It is now cleared."
        clear = [f"{name} = {style.null};"]
        if (
            context.program.members(kinds[0].base).keys()
            == context.program.members(kinds[1].base).keys()
        ):
            lines = style.block(f"{name} == {free.pointer}", clear)
            yield from _with_guard(
                context,
                before(function, free.call.statement, lines),
                kept,
                why,
                0.5 if walked else 1.05,
            )
        if free.call.statement.kind == "expression_statement":
            yield from _with_guard(
                context,
                after(function, free.call.statement, clear),
                kept,
                why,
                0.4 if walked else 0.62,
            )
    node = expression(holder.text)
    if node.kind == "subscript_expression":
        table = Holder(holder.function, holder.node, node["argument"].text, 1)
        for name in named_at(context, free, table):
            if context.program.type_of(function, name).is_array and not free.pointer.startswith(
                name
            ):
                i = function.fresh("i", "slot")
                body = style.block(
                    f"{name}[{i}] == {free.pointer}", [f"{name}[{i}] = {style.null};"]
                )
                loop = style.block(
                    f"{i} = 0; {i} < sizeof({name}) / sizeof({name}[0]); {i}++", body, "for"
                )
                changes = [
                    declare(function, free.call, f"size_t {i};"),
                    *before(function, free.call.statement, loop),
                ]
                why = (
                    f"`{name}` still held what {function.name}() had freed."
                    " That entry is now cleared."
                )
                yield from _with_guard(context, changes, kept, why, 0.8)

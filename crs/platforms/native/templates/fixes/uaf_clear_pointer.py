"""Fixes for a pointer that outlives what it points to: clear it wherever it is kept."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE, is_realloc
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.frees import Free, Holder, frees, holders, tail
from crs.platforms.native.templates.analysis.syntax import Node, expression
from crs.platforms.native.templates.editing.statements import after, before, declare, style_of
from crs.platforms.native.templates.fixes.null_dereference import at_use
from crs.platforms.native.templates.fixes.uaf_unlink import as_others_do, links_of, named_at, unlink
from crs.platforms.templating.fix import Change, Fix, fix, weighted

_PLACES = ("field_expression", "subscript_expression", "identifier", "pointer_expression")
_COUNT = re.compile(r"(?i)len|count|size|cap|used|num|alloc|^n[A-Z_a-z]?")


def dangling(context: CrashContext) -> Iterator[Fix]:
    if not context.is_freed or context.moved:
        return
    kept = holders(context)
    for free in frees(context, context.freed):
        if is_realloc(free.call):
            continue
        ideas = [*_take_back(free, kept), *_clear(context, free, kept)]
        ideas += as_others_do(context, free, kept)
        for holder in (each for each in kept if each.lasting):
            own = [*_forget(context, free, holder, kept), *unlink(context, free, holder, kept)]
            ideas += [each.times(holder.score) for each in own]
        yield from weighted(free.score, ideas)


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
                both = [*changes, *guard.changes]
                yield fix(both, f"{why} Its user now tests it.", score * (0.8 - 0.2 * number))
            break


def _clear(context: CrashContext, free: Free, kept: list[Holder]) -> Iterator[Fix]:
    function, statement = free.function, free.call.statement
    if statement.kind != "expression_statement":
        return
    null = style_of(function).null
    given = (s.value.bare for s in flow.definitions(function, free.pointer, free.call))
    aliases = [value.text for value in given if value.kind in _PLACES]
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
        nearby = statement.siblings[statement.siblings.index(statement) :][:4]
        renewed = any(
            s.node.statement in nearby and s.value.text == null
            for s in flow.stores_to(function, target)
        )
        clearable = _is_pointer(context, function, target) and pure(context.program, target)
        if dies or renewed or not clearable or target in flow.NULLS:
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
        is_stale = any(tail(holder.text) == tail(slot.text) for holder in kept)
        if appended and is_stale and flow.dominates(store.node, free.call):
            cause = f"{function.name}() freed `{free.pointer}` and left it counted."
            changes = after(function, free.call.statement, [f"{slot['index'].first.text}--;"])
            yield fix(changes, f"{cause} It now takes it back.", 1.15)


def _is_pointer(context: CrashContext, function: Function, text: str) -> bool:
    kind = context.program.type_of(function, text)
    return text[:1] != "&" and (kind.levels[:1] == ("*",) or not kind.base)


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
                    near = abs(other.node.line - store.node.line) < 9
                    is_count = name in fields and fields[name].width and _COUNT.search(name)
                    if is_count and near and other.value.text != "0":
                        names[name] = None
    already = flow.changed_in(function, at.parent)
    return [f"{prefix}{name} = 0;" for name in names if prefix + name not in already]


def _forget(context: CrashContext, free: Free, holder: Holder, kept: list[Holder]) -> Iterator[Fix]:
    """Some other member or global has the same address."""
    function, style = free.function, style_of(free.function)
    program, statement, links = context.program, free.call.statement, links_of(context, free)
    freed = program.type_of(function, free.pointer)
    walked = any(tail(h.text) in links for h in kept)
    for name in named_at(context, free, holder):
        if name == free.pointer or not _is_pointer(context, function, name) or tail(name) in links:
            continue
        why = f"`{name}` still pointed to what {function.name}() had freed. It is now cleared."
        clear = [f"{name} = {style.null};"]
        if program.same_members(freed, program.type_of(holder.function, holder.text)):
            lines = style.block(f"{name} == {free.pointer}", clear)
            changes = before(function, statement, lines)
            yield from _with_guard(context, changes, kept, why, 0.5 if walked else 1.05)
        if statement.kind == "expression_statement":
            changes = after(function, statement, clear)
            yield from _with_guard(context, changes, kept, why, 0.4 if walked else 0.62)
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
                changes = [declare(function, free.call, f"size_t {i};")]
                changes += before(function, statement, loop)
                why = f"`{name}` still held what {function.name}() had freed."
                why += " That entry is now cleared."
                yield from _with_guard(context, changes, kept, why, 0.8)

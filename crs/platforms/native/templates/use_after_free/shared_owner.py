"""One object has two owners: the reference is counted, or the object copied or handed over."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import Expression, expression, member
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.editing.statements import after, replaced, style_of
from crs.platforms.native.templates.capacity import allocated_sizes
from crs.platforms.native.templates.crash_context import CrashContext, is_alone, statement_of
from crs.platforms.native.templates.use_after_free.ends import (
    first_frees,
    holders,
    pointee,
    text_of,
)
from crs.platforms.templating.fix import Fix

# The usual names for giving up a counted reference, and for taking one.
_PAIRS = {"put": "get", "unref": "ref", "release": "retain", "decref": "incref"}


def shared_pointer(context: CrashContext) -> Iterator[Fix]:
    """At the assignment by which the holder got its pointer."""
    kept = [each.node for each in holders(context) if each.is_lasting and not context.moved]
    freed = [each.pointer for each in first_frees(context) if not flow.is_local(each.pointer)]
    keys = {flow.key(each) for each in (*kept, *freed) if kept}
    for place, given, node in context.assignments:
        value = text_of(given)
        if not (flow.key(place) in keys and flow.key(given) and value and is_alone(node)):
            continue
        # A new object has had no other owner, and a list's link is none.
        is_new = any(a.value.uncast.callee for a in flow.definitions(given.uncast))
        if is_new and not any(node in site.function for site in context.freed):
            continue
        weight, null = (
            1.15 if context.is_guilty(node) else 0.8,
            style_of(scope.function_of(node)).null,
        )
        for line in _references(context, value):
            how = f"takes a reference where `{place.text}` is set"
            yield context.fix(after(node, [line]), how, 1.4 * weight)
        if pointee(place) == "char":
            copy = replaced(given, f"{value} ? strdup({value}) : {null}")
            yield context.fix([copy], f"gives `{place.text}` a copy of `{value}`", 1.3 * weight)
        if not flow.is_local(given) or is_new:
            how = f"lets `{place.text}` take the object over from `{value}`"
            yield context.fix(after(node, [f"{value} = {null};"]), how, 0.6 * weight)


def _references(context: CrashContext, value: str) -> Iterator[str]:
    """The opposite of what the freeing function does to give a reference up."""
    defined = {function.name for function in context.functions}
    for free in first_frees(context)[:3]:
        stem, _, verb = free.call.callee.rpartition("_")
        if verb in _PAIRS and (name := f"{stem}_{_PAIRS[verb]}") in defined:
            yield f"{name}({value});"
        for place, by in scope.stores(free.function):
            if by.op in ("--", "-=") and place[0].text == free.pointer.text and place.name:
                yield f"{value}->{place.name}++;"


def shallow_copy(context: CrashContext) -> Iterator[Fix]:
    """A whole struct is copied, and one of its pointers with it."""
    members = (h.node for h in holders(context) if h.node.kind == "MemberExpr")
    for field in members if not context.moved else ():
        record = flow.record_of(field, field[0].bare.type)
        for copy in (each for function in context.functions for each in function.all):
            if not (sides := _copied(copy, record)):
                continue
            to, source = (member(each, field.name, field.type).text for each in sides)
            statement, style = statement_of(copy), style_of(scope.function_of(copy))
            own = [[f"{to} = {source} ? strdup({source}) : {style.null};"]]
            own *= pointee(field) == "char"
            for size in allocated_sizes(context, field, sides[1], in_bytes=True)[:1]:
                fill = style.if_statement(to, [f"memcpy({to}, {source}, {size.text});"])
                own.append(style.if_statement(source, [f"{to} = malloc({size.text});", *fill]))
            for lines in own:
                yield context.fix(after(statement, lines), f"gives `{to}` a copy of its own", 1.2)
            for name, score in ((to, 0.85), (source, 0.65)):
                changes = after(statement, [f"{name} = {style.null};"])
                yield context.fix(changes, f"clears `{name}` once the struct is copied", score)


def _copied(node: Node, record: str) -> list[Expression]:
    """Where to and where from, if a node copies such a struct."""
    sides = node.arguments[:2] if node.callee == "memcpy" else node.children[:2] * (node.op == "=")
    wanted = "pointer" if node.callee else "other"
    inner = [each.uncast for each in sides if each.uncast.type.kind == wanted]
    owners = [
        each[0] if each.op in ("*", "&") else each for each in inner if pointee(each) == record
    ]
    found = [owner for each in owners if (owner := expression(each))]
    return found if len(found) == 2 else []


FAMILIES = (shared_pointer, shallow_copy)

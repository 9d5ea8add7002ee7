"""An object is freed while a list or a table still has it."""

import re
from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.clang.types import Type
from crs.platforms.native.editing.statements import before, declared, style_of
from crs.platforms.native.templates.crash_context import (
    CrashContext,
    is_alone,
    siblings,
    statement_of,
)
from crs.platforms.native.templates.use_after_free.ends import (
    Free,
    first_frees,
    holders,
    names_at,
    pointee,
    text_of,
)
from crs.platforms.templating.fix import Fix

_EARLIER_STATEMENTS = 3


def as_others_do(context: CrashContext) -> Iterator[Fix]:
    """Make the call that other functions make on such an object before they free it."""
    for free in first_frees(context):
        made = {each.callee for each in free.function.find(*CALLS)}
        for call in (each for function in context.functions for each in function.find(*CALLS)):
            pointer = call[-1].uncast
            alike = call.callee == free.call.callee and pointee(pointer) == pointee(free.pointer)
            if not alike or not flow.is_local(pointer) or pointee(pointer) in ("void", "char"):
                continue
            for other in list(scope.preceding_statements(call))[:_EARLIER_STATEMENTS]:
                step = other.uncast
                if step.callee not in {"", *made} and flow.uses(step, flow.key(pointer)):
                    name = rf"(?<![\w.>]){flow.name_of(pointer)}\b"
                    line = text_of(free.pointer).join(re.split(name, step.text)) + ";"
                    model = scope.function_of(call).name
                    how = f"calls {step.callee} before the free, as {model} does"
                    yield context.fix(before(_first_release(free), [line]), how, 1.15 * free.score)


def from_list(context: CrashContext) -> Iterator[Fix]:
    """A walk reached the object from a list's head, by a member that links such objects."""
    kept = holders(context)
    for free in first_frees(context):
        item, record = text_of(free.pointer), pointee(free.pointer)
        fields = free.call.unit.types.fields(Type("other", record))
        links = [name for name, kind in fields.items() if _links(free.call, kind, record)]
        walked = [each.node.name for each in kept if each.node.name in links][:1]
        for holder in (each for each in kept if each.is_lasting and walked and item):
            for head in names_at(free.call, holder.node) if holder.node.name not in links else ():
                first, style = _first_release(free), style_of(free.function)
                link, changes = declared(first, free.pointer.data["type"]["qualType"] + "*", "link")
                following = f"{item}->{walked[0]}"
                backward = [f"{following}->{n} = {item}->{n};" for n in links if n not in walked]
                relink = style.if_statement(following, backward) if len(backward) == 1 else []
                step = [f"{link} = &(*{link})->{walked[0]};"]
                lines = [
                    f"{link} = &{head};",
                    *style.if_statement(f"*{link} && *{link} != {item}", step, "while"),
                    *style.if_statement(f"*{link}", [f"*{link} = {following};", *relink]),
                ]
                done = any(a.value.text == following for a in flow.assignments(free.function))
                score = free.score * holder.score * (0.45 if done else 1.05)
                how = f"takes `{item}` off the list `{head}` before it is freed"
                yield context.fix([*changes, *before(first, lines)], how, score)


def _links(at: Node, kind: Type, record: str) -> bool:
    return kind.kind == "pointer" and flow.record_of(at, kind) == record


def _first_release(free: Free) -> Node:
    """The first of the calls in a row that take the object apart."""
    run = [each for each in siblings(free.statement) if each.start <= free.statement.start]
    while run[1:] and is_alone(call := run[-2].uncast) and call.callee == free.call.callee:
        run.pop()
    return statement_of(run[-1])


FAMILIES = (as_others_do, from_list)

"""A string is written without a limit, or read past a terminator that is missing or skipped."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import size_in
from crs.platforms.native.clang.expressions import SUM, expression, string_length
from crs.platforms.native.clang.hazards import Access, hazards
from crs.platforms.native.clang.syntax_tree import LOOPS, ORDERINGS
from crs.platforms.native.editing.comparisons import Comparison, exceeds
from crs.platforms.native.editing.statements import after, replaced
from crs.platforms.native.templates.capacity import capacities
from crs.platforms.native.templates.crash_context import CrashContext, is_alone
from crs.platforms.templating.fix import Doubt, Fix

_CUT = Doubt(0.75, "it cuts a long text short, and the caller is not told")


def limit_writes(context: CrashContext) -> Iterator[Fix]:
    for call in (site.call for site in context.stack[:1] if context.is_overrun):
        name, target = call.callee, call[1].uncast
        for room in capacities(context, target, in_bytes=True)[:2] if target else ():
            if name in ("sprintf", "vsprintf"):
                bounded = name.replace("sprintf", "snprintf")
                sized = replaced(call[1], f"{call[1].text}, {room.value.text}")
                how = f"limits {name} to `{room.value.text}`"
                yield context.fix([replaced(call[0], bounded), sized], how, 1, _CUT)
            elif name == "strcat":
                lengths = [string_length(e) for e in map(expression, call.arguments) if e]
                yield from context.guards(call, exceeds(lengths, room.value, -1), lengths, 1)


def terminate(context: CrashContext) -> Iterator[Fix]:
    """After a copy that leaves no terminator, where text is then read past its buffer."""
    for function in context.near if context.is_overrun and context.crash.access == "read" else ():
        for call in (c for c in function.find("CallExpr") if c.callee in ("strncpy", "memcpy")):
            to, count = expression(call[1].uncast), expression(call[3])
            if not (to and count and to.type.name == "char" and is_alone(call)):
                continue
            made = (size_in(a.value) for a in flow.definitions(call[1].uncast))
            size = next((each for each in made if each and each.text == count.text), None)
            if size:
                changes = [replaced(size, f"{count.operand(SUM)} + 1")]
                changes += after(call, [f"{to.text}[{count.text}] = '\\0';"])
                yield context.fix(changes, f"adds a terminator to `{to.text}`", 1.2)
            elif call.callee == "strncpy":
                changes = after(call, [f"{to.text}[{count.operand(SUM)} - 1] = '\\0';"])
                yield context.fix(changes, f"ends `{to.text}` with a terminator", 1.2, _CUT)


def stop_at_terminator(context: CrashContext) -> Iterator[Fix]:
    """In a loop that scans text: at its test, and at a step that may skip the terminator."""
    for site in context.stack[:1] if context.is_overrun and context.crash.access == "read" else ():
        loop = next((each for each in site.evaluated.upward() if each.kind in LOOPS), None)
        for read in (h for h in hazards(site.evaluated) if isinstance(h, Access) and loop):
            character = expression(read.node)
            if not (loop and character and read.certain and character.type.name == "char"):
                continue
            # A loop that counts is not over a terminated text.
            if any(each.op in ORDERINGS for each in scope.condition_of(loop).all):
                continue
            yield from context.guards(
                read.node, [Comparison(character.text, "!")], [character], 0.8
            )
            cursor = read.index or read.base
            for place, step in scope.stores(site.function):
                is_extra = any(n.kind == "IfStmt" and n in loop for n in step.upward())
                if place.text == cursor.text and step.op in ("++", "+=") and is_extra:
                    ahead = f"{read.base.text}[{f'{cursor.text} + 1' if read.index else 1}]"
                    test = scope.condition_of(next(n for n in step.upward() if n.kind == "IfStmt"))
                    loose = test.bare.op == "||" or test.bare.kind == "ConditionalOperator"
                    change = replaced(
                        test, f"{f'({test.text})' if loose else test.text} && {ahead}"
                    )
                    yield context.fix([change], f"steps on only if `{ahead}` is no terminator", 1.1)


FAMILIES = (limit_writes, terminate, stop_at_terminator)

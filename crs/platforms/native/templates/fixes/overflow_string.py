"""Fixes for C strings: unbounded formats, missing terminators, and scans that pass the end."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import folded
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.sums import ZERO, Sum, linear
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, plus, tight
from crs.platforms.native.templates.buffers import memory_access
from crs.platforms.native.templates.buffers.capacity import rooms
from crs.platforms.native.templates.buffers.overrun import suspects
from crs.platforms.native.templates.editing.error_exits import exits
from crs.platforms.native.templates.editing.guards import Danger, remedies
from crs.platforms.native.templates.editing.statements import (
    after,
    also,
    before,
    operand_of,
    rewrite,
    style_of,
)
from crs.platforms.templating.fix import Change, Fix, fix, swap, weighted

_READS_A_STRING = re.compile(r"str(?!n)|printf|puts|ato[il]|scanf")
_UNBOUNDED = ("sprintf", "vsprintf", "strcpy", "strcat", "strncat")
_NUL = r"'\\0'|\b0\b"


def strings(context: CrashContext) -> Iterator[Fix]:
    for site, weight in context.frames(3):
        yield from weighted(weight, _calls(context, site))
    if context.is_overrun and context.crash.access != "read":
        yield from _filled_to_the_brim(context)
    if context.is_overrun and context.crash.access == "read":
        yield from _terminators(context)
        for function, access, score in suspects(context):
            if context.program.type_of(function, access.pointer).of_bytes and not access.in_bytes:
                yield from weighted(score, _scans(context, function, access))


def _calls(context: CrashContext, site: CrashSite) -> Iterator[Fix]:
    function, call = site.function, site.call
    name, arguments = call.callee, call.arguments
    if "param-overlap" in context.crash.kind and name == "memcpy":
        why = f"{function.name}() copied between ranges that overlap."
        yield fix(swap(call["function"], "memmove"), why, 1.5)
    formats = {"printf": 1, "fprintf": 2, "sprintf": 2, "snprintf": 3, "syslog": 2}
    if formats.get(name) == len(arguments) and arguments[-1].bare.paths:
        why = f"{function.name}() used its data as a format."
        yield fix(swap(arguments[-1], f'"%s", {arguments[-1].text}'), why, 1.2)
    if not context.is_overrun or len(arguments) < 2:
        return
    pointer, offset = memory_access.split(context.program, function, arguments[0])
    if name in _UNBOUNDED and context.crash.access != "read":
        for room in rooms(context, function, pointer, call, True):
            sized = room.allocation and folded(context.program, function, room.size).terms
            for each in _bounded(context, function, call, room.size - offset):
                score = each.score * room.score * (0.5 if sized else 1)
                yield fix([*room.setup, *each.changes], each.why, score)


def _bounded(context: CrashContext, function: Function, call: Node, room: Sum) -> Iterator[Fix]:
    name, (target, *rest) = call.callee, [each.text for each in call.arguments]
    why = f"{function.name}() called {name}() with no regard to the room in `{target}`."
    if name.endswith("printf"):
        new = f"{name.replace('sprintf', 'snprintf')}({target}, {room}, {', '.join(rest)})"
        if call.parent.kind == "expression_statement":
            yield fix(swap(call, new), f"{why} The text is now cut to fit.", 0.97)
        elif name == "sprintf":
            # The result is the length that was wanted, so a cursor must not move by it.
            test = f"(size_t)snprintf(NULL, 0, {', '.join(rest)}) >= (size_t){tight(str(room))}"
            for way in exits(context.program, function, call.statement):
                changes = way.guard(function, call.statement, test)
                yield fix(changes, f"{why} It now fails.", way.score * 1.03)
    elif name == "strcpy" and call.wrapped.parent.kind != "expression_statement":
        return  # Its result is used, and neither stand-in gives the same.
    elif name == "strcpy" and "printf" in function.source.code:
        new = f'snprintf({target}, {room}, "%s", {rest[0]})'
        yield fix(swap(call, new), f"{why} The text is now cut to fit.", 0.72)
    elif name == "strcpy":
        lines = [f"strncpy({target}, {rest[0]}, {room - 1});"]
        lines.append(f"{tight(target)}[{room - 1}] = '\\0';")
        yield fix(
            rewrite(function, call.statement, lines), f"{why} The text is now cut to fit.", 0.7
        )
    elif name == "strcat" or "sizeof" in rest[-1]:
        new = f"strncat({target}, {rest[0]}, {room} - strlen({target}) - 1)"
        yield fix(
            swap(call, new), f"{why} The text is now cut to fit.", 0.72 if name == "strcat" else 1.2
        )


def _filled_to_the_brim(context: CrashContext) -> Iterator[Fix]:
    """A call may fill the whole buffer, and a terminator is then put after what it wrote."""
    program = context.program
    for function, access, score in suspects(context):
        if not access.terminates:
            continue
        origins = [
            n for s in flow.stores_to(function, access.pointer) for n in linear(s.value).added[:1]
        ]
        for buffer in [access.pointer, *origins]:
            for room in rooms(context, function, buffer, access.node, True)[:1]:
                size = folded(program, function, room.size)
                earlier = (c for c in function.calls_before(access.node) if buffer in c.paths)
                fills = (c for c in earlier if not re.search(r"alloc|memset", c.callee))
                for argument in (each.bare for call in fills for each in call.arguments):
                    limit = linear(argument) - linear(argument).only([buffer])
                    if limit != ZERO and folded(program, function, limit) == size:
                        why = f"{function.name}() let `{buffer}` be filled,"
                        why += " with no room left for the terminator."
                        yield fix(swap(argument, plus(argument, -1)), why, 1.15 * score)


def _terminators(context: CrashContext) -> Iterator[Fix]:
    """A buffer that is filled by length, and then read as a string."""
    program, crash = context.program, context.crash
    as_string = any(_READS_A_STRING.search(s.below + s.call.callee) for s in context.stack[:1])
    owners = [site.function for site in context.allocated[:3]]
    for function in context.suspects:
        for access in memory_access.accesses(program, function):
            call, pointer = access.node, access.pointer
            if not (access.write and access.count and re.search(r"cpy|move|read", call.callee)):
                continue
            later = (
                a for a in memory_access.accesses(program, function) if a.node.start > call.start
            )
            if any(
                a.pointer == pointer and (a.terminates or a.in_bytes) and a.write for a in later
            ):
                continue
            is_statement = call.parent.kind == "expression_statement"
            if not (is_statement and program.type_of(function, pointer).of_bytes):
                continue
            named = not crash.variable or crash.variable in re.findall(r"\w+", pointer)
            score = (1.1 if as_string else 0.55) * (1 if named else 0.5)
            score *= 1 if function in owners else 0.7
            why = f"{function.name}() left `{pointer}` without a terminator,"
            why += " and it is read as a string."
            for room in rooms(context, function, pointer, call, True)[:1]:
                spare = folded(program, function, room.size - access.reach).number
                changes: list[Change] = list(room.setup)
                end = access.reach
                if spare == 0 and room.allocation and folded(program, function, end).terms:
                    made = room.allocation
                    changes.append(swap(made.size, f"{made.size.text} + 1"))
                elif spare == 0:
                    end -= 1
                elif spare is None:
                    style = style_of(function)
                    test = f"(size_t){tight(str(end))} >= {room.size}"
                    if access.offset == ZERO and access.count.bare.kind == "identifier":
                        cut = f"{access.count.bare.text} = {room.size - 1};"
                        changes += before(function, call.parent, style.block(test, [cut]))
                changes += after(function, call.parent, [f"{pointer}[{end}] = '\\0';"])
                yield fix(changes, why, score)


def _scans(
    context: CrashContext, function: Function, access: memory_access.Access
) -> Iterator[Fix]:
    """A walk along a string that does not stop at its terminator, or steps over it."""
    moving = {access.pointer, *access.offset.names}
    steps = [s for s in flow.stores(function) if s.target in moving and s.step is not None]

    def element(ahead: int) -> str:
        index = Sum(access.offset.terms, ahead)
        return f"*{access.pointer}" if index == ZERO else f"{access.pointer}[{index}]"

    here = re.escape(element(0))
    watched = re.compile(rf"{here}\s*[!=]=\s*({_NUL})|[(!&]\s*{here}\s*[)&]|; {here};|{here}\s*&&")
    known = rooms(context, function, access.pointer, access.node, False)
    is_string = watched.search(function.body.text) or not any(
        room.score > 0.7 and not room.allocation and not room.array for room in known
    )
    weight = 1 if is_string and access.pointer in access.node.paths else 0.4
    why = f"{function.name}() could walk past the terminator of `{access.pointer}`."
    loops = {loop: None for step in steps if (loop := step.node.inside(*LOOPS))}
    for loop in loops:
        condition = loop["condition"].bare
        stops = watched.search(f"({condition.text})") or re.search(
            rf"{here}\s*==|\bis\w+\(", condition.text
        )
        if condition.paths & moving and not stops and access.node in loop:
            change = also(operand_of(condition), f"{element(0)} != '\\0'")
            yield fix(change, f"{why} The loop now stops there.", 0.95 * weight)
    for step in steps:
        statement, amount = step.node.statement, step.step.number if step.step else None
        if amount is None or amount < 1 or statement.kind in LOOPS:
            continue
        tests = [test.text for test, _ in flow.conditions(step.node)]
        if amount > 1:
            ahead = [
                n for n in range(1, min(amount, 7)) if not any(element(n) in t for t in tests[:3])
            ]
        else:
            # The second of two steps, as after a backslash, or one that follows the loop.
            loop = step.node.inside(*LOOPS)
            others = [s.node for s in steps if s is not step and s.node.inside(*LOOPS) is loop]
            twice = any(
                node.role == "update"
                or (node.start > step.node.start and flow.may_precede(step.node, node))
                for node in others
            )
            ahead = [1] if twice and statement.parent.role != "body" else [] if loop else [0]
        if not ahead:
            continue
        unsafe = " || ".join(f"{element(n)} == '\\0'" for n in ahead)
        safe = " && ".join(f"{element(n)} != '\\0'" for n in ahead)
        branch = statement.inside("if_statement")
        score = weight * (0.85 if ahead != [0] else 0.55)
        if (
            ahead != [0]
            and statement in branch["consequence"]
            and branch["condition"].paths & moving
        ):
            condition = branch["condition"].last
            own = f"({condition.text})" if condition.op == "||" else condition.text
            yield fix(
                swap(condition, f"{own} && {safe}"), f"{why} It now looks before it steps.", score
            )
        for remedy in remedies(context.program, function, [Danger(step.node, unsafe, safe)]):
            weighed = score * 0.9 * max(remedy.score, 0.8)
            yield fix(remedy.changes, f"{why} It now {remedy.how} there.", weighed)

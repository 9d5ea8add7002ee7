"""Recursion that the input can drive until the stack runs out gets a limit."""

import re
from collections import Counter
from collections.abc import Iterator

from crs.code.symbols import plain_name
from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import Expression
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.editing.comparisons import Comparison
from crs.platforms.native.editing.exits import exits
from crs.platforms.native.editing.statements import before, style_of
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import NO_DOUBT, Change, Doubt, Fix

# Deep enough for honest input, and shallow enough for the large frames of a sanitized build.
_LIMIT = 1000
_JUMPS = Doubt(0.4, "a `longjmp` out of the recursion would leave its count too high")


def _cycle(context: CrashContext) -> list[Node]:
    counts = Counter(plain_name(frame.function) for frame in context.crash.stack)
    repeated = (each for each in context.functions if counts[each.name] > 2)
    is_deep = context.crash.kind == "stack-overflow"
    return sorted(repeated, key=lambda each: -counts[each.name])[: 4 * is_deep]


def limit_parameter(context: CrashContext) -> Iterator[Fix]:
    """One that each call passes on with one added."""
    for function in _cycle(context):
        passed = {a.text.replace(" ", "") for c in function.find(*CALLS) for a in c.arguments}
        for each in (p for p in flow.parameters(function) if f"{p.name}+1" in passed):
            if each.type.kind == "integer":
                tests = [Comparison(each.name, ">", str(_LIMIT))]
                first = scope.body_of(function)[0]
                yield from context.guards(first, tests, [Expression(each.name, each.type)], 1)


def count_depth(context: CrashContext) -> Iterator[Fix]:
    """In a counter of the thread's, which a clean-up takes one from on every way out."""
    for function in _cycle(context):
        first, style, source = scope.body_of(function)[0], style_of(function), function.source
        name = re.sub(r"\W", "", function.name) + "_depth"
        top = source.start_of(function.line)
        helper = (
            f"static __thread int {name};\n"
            f"static void leave_{name}(int *depth) {{ {name} = *depth - 1; }}\n\n"
        )
        ways = exits(first, set(), "nested too deeply")
        jumps = any("longjmp" in each for each in function.unit.never_return)
        for way in [each for each in ways if each.lines[-1].startswith(("return", "throw"))][:2]:
            entered = f"int nesting __attribute__((cleanup(leave_{name}))) = ++{name};"
            lines = [entered, *style.if_statement(f"nesting > {_LIMIT}", way.lines)]
            changes = [Change(source, top, top, helper), *before(first, lines)]
            how = f"makes {function.name} fail past {_LIMIT} levels"
            yield context.fix(changes, how, 0.8 * 0.9**way.cost, _JUMPS if jumps else NO_DOUBT)


FAMILIES = (limit_parameter, count_depth)

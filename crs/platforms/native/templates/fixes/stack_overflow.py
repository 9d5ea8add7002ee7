"""Fixes for recursion that the input can drive until the stack runs out."""

import re
from collections import Counter
from collections.abc import Iterator

from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.syntax import NONE
from crs.platforms.native.templates.editing.error_exits import exits, failure_value
from crs.platforms.native.templates.editing.statements import style_of
from crs.platforms.templating.fix import Change, Fix, fix

# Deep enough for honest input, and shallow enough for the large frames of a sanitized build.
_LIMIT = 1000


def recursion(context: CrashContext) -> Iterator[Fix]:
    if context.crash.kind != "stack-overflow":
        return
    counts = Counter(frame.function for frame in context.crash.stack)
    cycle = (context.program.function(name) for name, count in counts.most_common(6) if count > 2)
    for function in filter(None, cycle):
        why = f"{function.name}() could recurse without limit. It now fails past {_LIMIT} levels."
        first = next((s for s in function.body.statements if s.kind != "declaration"), NONE)
        for name in function.parameters:
            if first and re.search(r"(?i)depth|level|nest", name):
                way = exits(context.program, function, first)[0]
                yield fix(way.guard(function, first, f"{name} > {_LIMIT}"), why, 1)
        if function.head and "..." not in function.parameter_list.text and "(" not in function.head:
            yield fix(_counted(context, function), why, 0.8)


def _counted(context: CrashContext, function: Function) -> list[Change]:
    """Put a wrapper that counts the depth in the function's place."""
    source, style = function.source, style_of(function)
    inner, parameters = f"{function.name}_unlimited", function.parameter_list.text
    kind = re.sub(r"\b(static|inline|extern)\b ", "", function.head)
    kind = re.sub(r"\b[A-Z_]*(INLINE|API|EXPORT)[A-Z_]*\b ", "", kind)
    kind += "" if kind.endswith("*") else " "
    returns = context.program.returns(function)
    gives = returns.base != "void" or bool(returns.levels)
    failure = f"return {failure_value(context.program, function)};" if gives else "return;"
    body = [
        "static __thread int nesting;",
        *[f"{kind}outcome;"] * gives,
        *style.block(f"nesting >= {_LIMIT}", [failure]),
        "nesting++;",
        f"{'outcome = ' * gives}{inner}({', '.join(function.parameters)});",
        "nesting--;",
        *["return outcome;"] * gives,
    ]
    head = source.code.rindex(function.head.split()[0], 0, function.start)
    wrapper = "".join(f"{style.unit}{line}\n" for line in body)
    own = f"static {kind}{inner}"
    text = (
        f"{own}{parameters};\n\n{source.text[head : function.body.start]}{{\n{wrapper}}}\n\n{own}"
    )
    return [Change(source, head, function.start + len(function.name), text)]

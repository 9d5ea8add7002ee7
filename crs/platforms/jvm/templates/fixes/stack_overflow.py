"""Stack overflow: a limit on how deeply the input may nest."""

import re
from collections import Counter
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.symbols import unit_of
from crs.platforms.jvm.templates.analysis.syntax import Node
from crs.platforms.jvm.templates.editing.guards import check
from crs.platforms.jvm.templates.editing.imports_and_names import fresh
from crs.platforms.jvm.templates.editing.statements import ahead, step, styled
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt

_DEPTH = 500
_PER_THREAD = """
    private static final ThreadLocal<int[]> $N = new ThreadLocal<int[]>() {
        @Override
        protected int[] initialValue() {
            return new int[1];
        }
    };"""


def recursion(context: CrashContext) -> Iterator[Fix]:
    counts = Counter(site.method for site in context.stack if site.method)
    for rank, (method, count) in enumerate(counts.most_common(3)):
        if count > 2 and method.kind == "method_declaration":
            why = f"{method.name} recurses as deeply as the input nests. It now has a limit."
            # A field of the object is plainer, and serves unless each level has a new object.
            for shared in dict.fromkeys(["static" in method.modifiers, True]):
                score = 0.9**rank * (0.8 if shared else 1)
                yield from attempt(why, score, _limited, context, method, shared)


def _limited(context: CrashContext, method: Node, shared: bool) -> list[Change]:
    unit, body = unit_of(method), method["body"]
    if not body.first or '"""' in body.text:
        raise Unfit
    name = fresh(unit.root, "NESTING" if shared else "nesting", method.start)
    count = f"{name}.get()[0]" if shared else name
    field = _PER_THREAD.replace("$N", name) if shared else f"private int {name};"
    outer, indent = unit.indent_at(method.start), unit.indent_at(body.first.start)
    test = check(context, body.first, f"{count} >= {_DEPTH}", '"Nested too deeply"')
    lines = unit.text[body.first.start : body.last.end].replace("\r", "")
    inner = step(unit) + re.sub(r"\n(?=.)", f"\n{step(unit)}", lines)
    opening, closing = styled(unit, f"try {{\n$B\n}} finally {{\n    {count}--;\n}}", indent).split(
        "$B"
    )
    return [
        *ahead(body.first, f"{test}\n{count}++;"),
        Change(unit, body.first.start, body.last.end, opening + inner + closing),
        Change(unit, method.end, method.end, f"\n\n{outer}{styled(unit, field, outer)}"),
    ]

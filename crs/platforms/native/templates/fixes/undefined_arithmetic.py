"""Fixes for signed overflow, division by zero and bad shifts."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import allocations
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, expression, tight
from crs.platforms.native.templates.editing.comparisons import Comparison
from crs.platforms.native.templates.editing.guards import Danger, guards
from crs.platforms.native.templates.fixes.size_wraparound import largest, widen, wrapped
from crs.platforms.templating.fix import Fix, fix, swap, weighted

_OPERATIONS = tuple(f"{kind}_expression" for kind in ("binary", "assignment", "unary", "update"))


def arithmetic(context: CrashContext) -> Iterator[Fix]:
    if context.stack:
        site = context.stack[0]
        for node in site.nodes:
            if node.kind in _OPERATIONS:
                weight = 1 if node is site.point or not site.column else 0.7
                yield from weighted(weight, _undefined(context, site, node))
    if context.is_overrun:
        for made, weight in allocations(context):
            yield from weighted(weight, wrapped(context, made.function, made.size, made.call, 0))
        for site, weight in context.frames(3):
            for test, _ in list(flow.conditions(site.point))[:6]:
                related = test.paths & site.point.statement.paths or _feeds(site, test)
                for side in test.children if related and test.op in flow.ORDER else ():
                    yield from weighted(
                        0.7 * weight, wrapped(context, site.function, side, test, 0)
                    )


def _feeds(site: CrashSite, test: Node) -> set[str]:
    given = flow.values(site.function, test.paths)
    return {name for value in given for name in value.paths} & site.point.statement.paths


def _guard(
    context: CrashContext, node: Node, tests: list[Comparison] | str, what: str, score: float
) -> Iterator[Fix]:
    function, danger = context.stack[0].function, Danger.when(node, tests)
    if pure(context.program, danger.unsafe):
        why = f"In {function.name}(), `{node.text}` {what}. It now $HOW in that case."
        yield from guards(context.program, function, danger, why, score)


def _undefined(context: CrashContext, site: CrashSite, node: Node) -> Iterator[Fix]:
    function, crash, op = site.function, context.crash, node.op.rstrip("=")
    left, right = tight(node.first.text), tight(node["right"].text)
    kind = context.program.type_of(function, node.first)
    wide = re.search(r"type '[^']*(long|64)", crash.text) or kind.width == 8
    most = largest(function, 8 if wide else 4)
    divided = re.search(r"FPE|divide|signed-integer", crash.kind)
    if divided and op in ("/", "%") and node["right"].paths:
        zero = [(right, "==", "0")]
        yield from _guard(context, node, zero, "could divide by zero", 1)
        if kind.signed and context.program.type_of(function, node["right"]).signed:
            unsafe = f"{right} == 0 || ({right} == -1 && {left} == -{most} - 1)"
            yield from _guard(context, node, unsafe, "could divide by zero or overflow", 1.05)
        if node.kind == "binary_expression":
            why = f"In {function.name}(), `{node.text}` could divide by zero. It now gives 0."
            yield fix(swap(node, f"({right} ? {node.text} : 0)"), why, 0.6)
    elif op in ("<<", ">>") and "shift" in crash.kind:
        bits = re.search(r"for (\d+)-bit", crash.text)
        width = int(bits[1]) if bits else 64 if wide else 32
        cast = f"(unsigned{' long long' if width == 64 else ''})"
        promotes = op == "<<" == node.op and (kind.signed or kind.width < 4)
        unsigned = [swap(node.first, cast + left)] if promotes else []
        if crash.kind == "invalid-shift-base" and unsigned:
            why = f"In {function.name}(), `{node.text}` shifted into the sign. It is now unsigned."
            yield fix(unsigned, why, 1.1)
        if node["right"].paths:
            signed = context.program.type_of(function, node["right"]).signed
            tests = [(right, "<", "0")] * signed + [(right, ">=", str(width))]
            for each in _guard(context, node, tests, "could shift too far", 1.2):
                both = fix([*each.changes, *unsigned], each.why, each.score)
                yield both if both.texts() else each
    elif op in ("+", "-", "*", "++", "--") and "integer-overflow" in crash.kind:
        yield from _overflow(context, function, node, most)


def _overflow(context: CrashContext, function: Function, node: Node, most: str) -> Iterator[Fix]:
    op, left, right = node.op[0], tight(node.first.text), tight(node["right"].text or "1")
    what = "could overflow"
    cause = f"In {function.name}(), `{node.text}` {what}."
    if node.kind == "unary_expression":
        yield from _guard(context, node, [(left, "<", f"-{most}")], what, 1)
        return
    kept = next((s.target for s in flow.stores(function) if s.node is node or node in s.value), "")
    if context.program.type_of(function, kept).width == 4 and not node.inside(*LOOPS):
        wide = "int64_t" if "int64_t" in function.source.code else "long long"
        changes = widen(function, kept, wide)
        if changes and node.kind == "binary_expression":
            changes.append(swap(node.first, f"({wide}){left}"))
        tests = (t for t in function.body.find("binary_expression") if t.op in flow.ORDER)
        limited = any(t.start > node.end and kept in t.paths for t in tests)
        why = f"{cause} `{kept}` is now wide enough for it."
        yield fix(changes, why, 1.25 if limited else 0.6)
    whole = node.wrapped.parent if node.op == "*" and node.wrapped.parent.op == "+" else node
    product = whole["left"].bare
    if whole.op == "+" and product.op == "*" and not product["right"].paths:
        # Digits are being gathered into a number.
        limit = f"({most} - {tight(whole['right'].text)}) / {product['right'].text}"
        yield from _guard(context, whole, [(product["left"].text, ">", limit)], what, 1.2)
    least = f"-{most} - 1"
    if op == "*":
        unsafe = f"{right} != 0 && ({left} > {most} / {right} || {left} < -{most} / {right})"
        if min(context.crash.operands, default=0) >= 0:
            unsafe = f"{left} < 0 || {right} < 0 || ({right} != 0 && {left} > {most} / {right})"
    elif op == "+":
        unsafe = f"{right} > 0 ? {left} > {most} - {right} : {left} < {least} - {right}"
    else:
        unsafe = f"{right} < 0 ? {left} > {most} + {right} : {left} < {least} + {right}"
    if not expression(right).paths:
        unsafe = {
            "*": f"{left} > {most} / {right} || {left} < -{most} / {right}",
            "+": f"{left} > {most} - {right}",
            "-": f"{left} < {least} + {right}",
        }[op]
    yield from _guard(context, node, unsafe, what, 1)
    if node.kind == "binary_expression":
        store = next((s for s in flow.stores(function) if node in s.value), None)
        into = context.program.type_of(function, store.target).width if store else 0
        change = swap(node.first, f"({'long long' if into == 8 else 'unsigned'}){left}")
        hashing = re.search(r"(?i)hash|sum|crc|seed", function.name + node.text)
        why = f"{cause} It is now worked out in a type that holds it."
        yield fix(change, why, 1.3 if into == 8 or hashing else 0.5)

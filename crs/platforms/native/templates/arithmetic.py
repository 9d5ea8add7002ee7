"""Fixes to arithmetic: sizes that wrap or are cut short, divisions and shifts."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.compare import Test, any_of, none_of
from crs.platforms.native.templates.crash_context import CrashContext, Site
from crs.platforms.native.templates.folding import pure
from crs.platforms.native.templates.growth import allocations
from crs.platforms.native.templates.guards import Danger, remedies
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import LOOPS, expression, tight
from crs.platforms.native.templates.widths import largest, widen, wrapped
from crs.platforms.native.templates.writing import swap
from crs.platforms.templating.fix import Fix, fix
from crs.platforms.templating.tree import Node


def arithmetic(context: CrashContext) -> Iterator[Fix]:
    if context.stack:
        site = context.stack[0]
        for node in site.nodes:
            if node.kind in (
                "binary_expression",
                "assignment_expression",
                "unary_expression",
                "update_expression",
            ):
                weight = 1 if node is site.point or not site.column else 0.7
                yield from (each.times(weight) for each in _undefined(context, site, node))
    if context.is_overrun:
        for made, weight in allocations(context):
            for each in wrapped(context, made.function, made.size, made.call, 0):
                yield each.times(weight)
        for site, weight in context.frames(3):
            for test, _ in list(flow.conditions(site.point))[:6]:
                if test.op in flow.ORDER and test.paths & site.point.statement.paths | _feeds(
                    site, test
                ):
                    for side in test.children:
                        yield from (
                            e.times(0.7 * weight)
                            for e in wrapped(context, site.function, side, test, 0)
                        )


def _feeds(site: Site, test: Node) -> set[str]:
    given = (s for name in test.paths for s in flow.stores_to(site.function, name))
    return {name for store in given for name in store.value.paths} & site.point.statement.paths


def _guard(
    context: CrashContext,
    function: Function,
    node: Node,
    tests: list[Test],
    what: str,
    score: float,
) -> Iterator[Fix]:
    if all(pure(context.program, side) for left, _, right in tests for side in (left, right)):
        for remedy in remedies(
            context.program, function, [Danger(node, any_of(tests), none_of(tests))]
        ):
            why = f"In {function.name}(), `{node.text}` {what}. It now {remedy.how} in that case."
            yield fix(remedy.changes, why, score * remedy.score)


def _undefined(context: CrashContext, site: Site, node: Node) -> Iterator[Fix]:
    function, crash, op = site.function, context.crash, node.op.rstrip("=")
    left, right = tight(node.first.text), tight(node["right"].text)
    kind = context.program.type_of(function, node.first)
    wide = re.search(r"type '[^']*(long|64)", crash.text) or kind.width == 8
    most = largest(function, 8 if wide else 4)
    if (
        op in ("/", "%")
        and node["right"].paths
        and re.search(r"FPE|divide|signed-integer", crash.kind)
    ):
        zero = [(right, "==", "0")]
        yield from _guard(context, function, node, zero, "could divide by zero", 1)
        if kind.signed and context.program.type_of(function, node["right"]).signed:
            unsafe = f"{right} == 0 || ({right} == -1 && {left} == -{most} - 1)"
            for remedy in remedies(
                context.program, function, [Danger(node, unsafe, f"!({unsafe})")]
            ):
                why = (
                    f"In {function.name}(), `{node.text}` could divide by zero or overflow."
                    f" It now {remedy.how} in those cases."
                )
                yield fix(remedy.changes, why, 1.05 * remedy.score)
        if node.kind == "binary_expression":
            why = f"In {function.name}(), `{node.text}` could divide by zero. It now gives 0."
            yield fix(swap(function, node, f"({right} ? {node.text} : 0)"), why, 0.6)
    elif op in ("<<", ">>") and "shift" in crash.kind:
        bits = re.search(r"for (\d+)-bit", crash.text)
        width = int(bits[1]) if bits else 64 if wide else 32
        cast = f"(unsigned{' long long' if width == 64 else ''})"
        unsigned = (
            [swap(function, node.first, cast + left)]
            if op == "<<" == node.op and (kind.signed or kind.width < 4)
            else []
        )
        if crash.kind == "invalid-shift-base" and unsigned:
            yield fix(
                unsigned,
                f"In {function.name}(), `{node.text}` shifted into the sign. It is now unsigned.",
                1.1,
            )
        if node["right"].paths:
            tests = [(right, "<", "0")] * context.program.type_of(
                function, node["right"]
            ).signed + [(right, ">=", str(width))]
            for each in _guard(context, function, node, tests, "could shift too far", 1.2):
                both = fix([*each.changes, *unsigned], each.why, each.score)
                yield both if both.texts() else each
    elif op in ("+", "-", "*", "++", "--") and "integer-overflow" in crash.kind:
        yield from _overflow(context, function, node, most)


def _overflow(context: CrashContext, function: Function, node: Node, most: str) -> Iterator[Fix]:
    op, left, right = node.op[0], tight(node.first.text), tight(node["right"].text or "1")
    what = "could overflow"
    if node.kind == "unary_expression":
        yield from _guard(context, function, node, [(left, "<", f"-{most}")], what, 1)
        return
    kept = next((s.target for s in flow.stores(function) if s.node is node or node in s.value), "")
    if context.program.type_of(function, kept).width == 4 and not node.inside(*LOOPS):
        wide = "int64_t" if "int64_t" in function.source.code else "long long"
        changes = widen(function, kept, wide)
        if changes and node.kind == "binary_expression":
            changes.append(swap(function, node.first, f"({wide}){left}"))
        tests = (t for t in function.body.find("binary_expression") if t.op in flow.ORDER)
        limited = any(t.start > node.end and kept in t.paths for t in tests)
        why = f"In {function.name}(), `{node.text}` {what}. `{kept}` is now wide enough for it."
        yield fix(changes, why, 1.25 if limited else 0.6)
    whole = node.wrapped.parent if node.op == "*" and node.wrapped.parent.op == "+" else node
    product = whole["left"].bare
    if whole.op == "+" and product.op == "*" and not product["right"].paths:
        # Digits are being gathered into a number.
        limit = f"({most} - {tight(whole['right'].text)}) / {product['right'].text}"
        yield from _guard(context, function, whole, [(product["left"].text, ">", limit)], what, 1.2)
    least = f"-{most} - 1"
    if op == "*":
        unsafe = f"{right} != 0 && ({left} > {most} / {right} || {left} < -{most} / {right})"
        unsafe = (
            f"{left} < 0 || {right} < 0 || ({right} != 0 && {left} > {most} / {right})"
            if min(context.crash.operands, default=0) >= 0
            else unsafe
        )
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
    if pure(context.program, unsafe):
        for remedy in remedies(context.program, function, [Danger(node, unsafe, f"!({unsafe})")]):
            why = f"In {function.name}(), `{node.text}` {what}. It now {remedy.how} in that case."
            yield fix(remedy.changes, why, remedy.score)
    if node.kind == "binary_expression":
        store = next((s for s in flow.stores(function) if node in s.value), None)
        into = context.program.type_of(function, store.target).width if store else 0
        change = swap(function, node.first, f"({'long long' if into == 8 else 'unsigned'}){left}")
        hashing = re.search(r"(?i)hash|sum|crc|seed", function.name + node.text)
        yield fix(
            change,
            f"In {function.name}(), `{node.text}` {what}."
            " It is now worked out in a type that holds it.",
            1.3 if into == 8 or hashing else 0.5,
        )

"""Arithmetic that is undefined, or that wraps and so defeats a check or shrinks a size."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import size_in
from crs.platforms.native.clang.expressions import (
    SUM,
    UNARY,
    binary,
    changes_state,
    expression,
    widened,
)
from crs.platforms.native.clang.hazards import ZeroOperand, hazards
from crs.platforms.native.clang.syntax_tree import CALLS, ORDERINGS, Node
from crs.platforms.native.clang.types import LONG
from crs.platforms.native.editing.comparisons import Comparison, is_zero
from crs.platforms.native.editing.statements import replaced
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import Change, Fix


def guard_undefined(context: CrashContext) -> Iterator[Fix]:
    kind = context.crash.kind
    for site in context.stack[:1]:
        for each in hazards(site.evaluated) if kind == "FPE" or "zero" in kind else ():
            if isinstance(each, ZeroOperand):
                yield from context.guards(each.node, [is_zero(each.value)], [each.value], 1)
        for node in site.evaluated.all:
            left, right = expression(node[0]), expression(node[1])
            if not (left and right and node.type.kind == "integer"):
                continue
            bits, op = max(32, node.type.bits), node.op.removesuffix("=")
            if op in ("<<", ">>") and "shift" in kind:
                amount = right.operand(SUM)
                tests = [Comparison(amount, "<", "0")] * right.type.signed
                tests.append(Comparison(amount, ">=", str(bits)))
                yield from context.guards(node, tests, [right], 1) if right.paths else ()
                if node.type.signed and node.op == "<<":
                    text = f"(unsigned{' long long' * (bits > 32)}){left.operand(UNARY)}"
                    yield context.fix([replaced(node[0], text)], f"shifts `{text}`", 0.95)
            elif op in ("+", "-", "*") and "integer-overflow" in kind and bits == 32:
                yield from _in_range(context, node)


def _in_range(context: CrashContext, node: Node) -> Iterator[Fix]:
    """The whole sum is worked out in 64 bits, so that no later step of it overflows either."""
    if any(each.op in ("+", "-", "*") for each in node.upward() if each is not node):
        return
    if any(changes_state(each) for each in node.all[1:]):
        return
    first = node
    while first.bare.op in ("+", "-", "*") and first.bare[1]:
        first = first.bare[0]
    if (start := expression(first)) and (right := expression(node[1])):
        wide = node.text.replace(first.text, widened(start).text, 1)
        if node.kind == "CompoundAssignOperator":
            wide = binary(widened(start), node.op[0], right, LONG).text
        tests = [Comparison(wide, ">", "0x7fffffff"), Comparison(wide, "<", "-0x7fffffff - 1")]
        yield from context.guards(node, tests, [start], 1)


def widen(context: CrashContext) -> Iterator[Fix]:
    """A sum or a product of narrow numbers, in a comparison or in an allocation's size."""
    called = (context.callee(c) for f in context.near for c in f.find(*CALLS) if _is_tested(c))
    functions = dict.fromkeys([*context.near, *filter(None, called)]) if context.is_overrun else {}
    tests = [n for function in functions for n in function.all if n.op in ORDERINGS]
    sizes = list(filter(None, (size_in(site.evaluated) for site in context.allocated)))
    # Only a wrapped size takes an access far from its object.
    score = 0.9 if context.crash.kind in ("SEGV", "negative-size-param") else 0.8
    for value in (*(side for test in tests for side in test.children), *sizes):
        total = value.bare
        operands = [found for each in total.children if (found := expression(each))]
        varied = len(operands) == 2 and all(each.type.bits == 32 for each in operands)
        is_narrow = varied and total.type.bits == 32 and total[0].is_written
        if total.op in ("+", "*") and is_narrow and operands[0].paths:
            kind = "long long" if total.type.signed else "unsigned long long"
            text = f"({kind}){operands[0].operand(UNARY)}"
            weight = (1 if operands[1].paths else 0.5) * (0.7 if total.type.signed else 1.2)
            how = f"works out `{total.text}` in 64 bits"
            yield context.fix([replaced(total[0], text)], how, score * weight)
    for size in sizes if context.is_overrun else ():
        local = scope.locals_of(scope.function_of(size)).get(flow.key(size))
        if local and local.type.bits < 32 and (at := local.text.find(f" {local.name}")) > 0:
            change = Change(local.source, local.start, local.start + at, "size_t")
            yield context.fix([change], f"makes `{local.name}` a `size_t`", 1.2)


def _is_tested(call: Node) -> bool:
    return any(call in scope.condition_of(each) for each in scope.enclosing_statements(call)[:1])


FAMILIES = (guard_undefined, widen)

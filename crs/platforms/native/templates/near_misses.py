"""Small slips near an overflow: a bound that is off by one or tested late, a wrong `sizeof`."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import count_in
from crs.platforms.native.clang.expressions import SUM, changes_state, expression
from crs.platforms.native.clang.syntax_tree import LOOPS, ORDERINGS, Node
from crs.platforms.native.editing.statements import replaced
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import Change, Fix

_SHIFTED = {"<=": "<", ">": ">=", "<": "<=", ">=": ">"}


def _related(context: CrashContext) -> Iterator[tuple[Node, float]]:
    """The comparisons of what the faulting statement, or a call on the way to it, reads."""
    for depth, site in enumerate(context.stack[:2] if context.is_overrun else ()):
        keys = [flow.key(each) for each in site.evaluated.all if each.type.kind == "integer"]
        tests = (n for n in site.function.all if n.op in ORDERINGS and flow.uses(n, *keys))
        for test in sorted(tests, key=lambda each: abs(each.start - site.evaluated.start))[:4]:
            yield test, 0.7**depth


def off_by_one(context: CrashContext) -> Iterator[Fix]:
    """Only towards letting less through."""
    for test, weight in _related(context):
        statement = scope.enclosing_statements(test)[0]
        encloses = any(site.evaluated in statement for site in context.stack)
        stops = statement.kind not in LOOPS and not encloses
        at = test.source.text.find(test.op, test[0].end, test[1].start)
        if (test.op in ("<", ">")) == stops and at >= 0:
            change = Change(test.source, at, at + len(test.op), _SHIFTED[test.op])
            how = f"changes `{test.op}` to `{_SHIFTED[test.op]}` in `{test.text}`"
            yield context.fix([change], how, 0.9 * weight)


def tested_late(context: CrashContext) -> Iterator[Fix]:
    for test, weight in _related(context):
        both = next((each for each in test.upward() if each.op == "&&"), None)
        if not (both and test in both[1]) or any(map(changes_state, both.all)):
            continue
        read = scope.operands_of(both[0])[-1]
        if read.find("ArraySubscriptExpr", "UnaryOperator") and read.is_written:
            changes = [replaced(read, both[1].text), replaced(both[1], read.text)]
            is_at_fault = both in context.stack[0].evaluated
            yield context.fix(
                changes, f"tests `{test.text}` first", weight * (1.3 if is_at_fault else 0.3)
            )


def wrong_sizeof(context: CrashContext) -> Iterator[Fix]:
    """That of a pointer for its object's, or an array's bytes for its elements."""
    for function in context.near if context.is_overrun or context.is_unset else ():
        for node in (each for each in function.find("UnaryExprOrTypeTraitExpr") if each[0]):
            measured, user = node[0].bare, next(n for n in node.upward() if n.uncast is not node)
            wide = node.unit.types.named(measured.type.name).bits != 8
            if measured.type.kind == "pointer" and measured.kind == "DeclRefExpr":
                text = f"sizeof(*{measured.text})"
            elif measured.type.kind == "array" and wide and user.op != "/":
                text = f"{node.text} / sizeof({measured.text}[0])"
            else:
                continue
            whole = user.callee.startswith("mem") and measured.type.kind == "array"
            if not whole and node.is_written:
                yield context.fix([replaced(node, text)], f"uses `{text}` for `{node.text}`", 1.2)


def too_long(context: CrashContext) -> Iterator[Fix]:
    """A pointer is passed with something added, and a length with nothing taken off."""
    for depth, site in enumerate(context.stack[:3] if context.is_overrun else ()):
        steps = [
            a.uncast[1] for a in site.call.arguments if a.uncast.op == "+" and a.type.is_address
        ]
        sizes = [count_in(each) for each in site.call.arguments if each.type.kind == "integer"]
        for step, size in zip(steps[-1:], sizes[-1:], strict=False):
            if step.text.isdigit() and not size.bare[1].text.isdigit() and (n := expression(size)):
                text = f"{size.bare.text if size.bare.op == '-' else n.operand(SUM)} - {step.text}"
                change = replaced(size.bare, text)
                yield context.fix([change], f"passes `{text}` for `{size.text}`", 0.85 * 0.9**depth)


FAMILIES = (off_by_one, tested_late, wrong_sizeof, too_long)

"""The ways to keep a function from going on at some place while a condition holds."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crs.platforms.native.clang import scope
from crs.platforms.native.clang.expressions import Expression, expression
from crs.platforms.native.clang.syntax_tree import LOOPS, Node
from crs.platforms.native.editing.comparisons import Comparison, any_of, none_of
from crs.platforms.native.editing.exits import exits, is_failure
from crs.platforms.native.editing.statements import before, style_of
from crs.platforms.templating.fix import NO_DOUBT, Change, Doubt

_EXITS = 4
SILENT = Doubt(0.75, "it skips the rest of the work, and the caller is not told")
_STRICTER = {"<=": "<", ">": ">="}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Guard(NamedTuple):
    """`how` says what the patch does."""

    changes: tuple[Change, ...]
    how: str
    cost: float
    doubt: Doubt = NO_DOUBT


def guarded(
    node: Node, tests: Sequence[Comparison], operands: Sequence[Expression]
) -> Iterator[Guard]:
    """Just before a statement, or an operand of a condition. Any of the `tests` stops it."""
    for change in _corrected_tests(node, tests[-1]):
        line = node.source.line_of(change.start)
        yield Guard((change,), f"corrects the test on line {line}, which let that pass", -2.5)
    if not scope.is_statement(node):
        likely = _answer(node)
        for answer, cost in ((likely, 0.2), (False, 1.2))[: 1 + likely]:
            yield Guard(tuple(_shielded(node, tests, answer=answer)), "tests that first", cost)
        return
    style = style_of(scope.function_of(node))
    about = {path for each in operands for path in each.paths}
    # A one-letter counter says less than what it is held to.
    names = [n for each in operands for n in re.findall(r"(?!sizeof)\b[A-Za-z_]\w+", each.text)]
    subject = next(iter(re.findall(r"[A-Za-z_]\w+$", operands[0].text) or names), "value")
    for way in exits(node, about, f"invalid {subject}")[:_EXITS]:
        changes = before(node, style.if_statement(any_of(tests), way.lines))
        how = f"then leaves by `{way.lines[-1].removesuffix(';')}`"
        yield Guard(tuple(changes), how, way.cost, NO_DOUBT if way.reports else SILENT)


def _corrected_tests(node: Node, wanted: Comparison) -> Iterator[Change]:
    """A test of the same two values that is off by one."""
    holders = (*node.upward(), *scope.preceding_statements(node)) if wanted.op == ">=" else ()
    for test in (each for holder in holders for each in scope.condition_of(holder).all):
        sides = [found.text for each in test.children if (found := expression(each))]
        if test.op in _MIRRORED and test.is_written and test[0].end < test[1].start:
            names = [side.removeprefix("(size_t)") for side in (wanted.left, wanted.right)]
            op = test.op if sides == names else _MIRRORED[test.op] if sides == names[::-1] else ""
            at = test.source.text.find(test.op, test[0].end, test[1].start)
            if op in _STRICTER and at >= 0:
                new = _STRICTER[op] if sides == names else _MIRRORED[_STRICTER[op]]
                yield Change(test.source, at, at + len(test.op), new)


def _answer(operand: Node) -> bool:
    """What an operand of a condition would say of data that is not there."""
    statement, bare = scope.enclosing_statements(operand)[0], operand.bare
    differs = bare.op == "!=" or (bare.kind == "CallExpr" and bare.callee.endswith("cmp"))
    return statement.kind not in LOOPS and (is_failure(scope.branches_of(statement)[0]) or differs)


def _shielded(operand: Node, tests: Sequence[Comparison], *, answer: bool) -> list[Change]:
    """The operand is not evaluated if a test holds, and gives `answer`."""
    bare, outer = operand.bare, next(n for n in operand.upward() if n.bare is not operand.bare)
    op = "||" if answer else "&&"
    text = f"{any_of(tests) if answer else none_of(tests)} {op} "
    loose = bare.op in ("=", ",") or bare.kind in ("ConditionalOperator", "CompoundAssignOperator")
    inner = loose and not operand.text.startswith("(")
    wrap = outer.op in ("&&", "||") and outer.op != op
    source, closing = operand.source, ")" * (inner + wrap)
    opened = Change(source, operand.start, operand.start, "(" * wrap + text + "(" * inner)
    return [opened, *[Change(source, operand.end, operand.end, closing)] * bool(closing)]

"""From a condition to the edits that keep the program from going on while it holds."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crs.platforms.native.clang.syntax_tree import LOOPS, Node
from crs.platforms.native.root_cause import scope
from crs.platforms.native.root_cause.conditions import Condition, conditions
from crs.platforms.native.root_cause.exits import exits, is_failure
from crs.platforms.native.root_cause.expressions import expression
from crs.platforms.native.root_cause.quantities import Hits
from crs.platforms.native.root_cause.statements import before, style_of
from crs.platforms.templating.fix import Change

_CONDITIONS_A_POINT, _EXITS = 3, 4
_FRAME_COST, _UNCOVERED_COST = 0.4, 4
_STRICTER = {"<=": "<", ">": ">="}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Doubt(NamedTuple):
    """What a patch may give up, and the chance that it is right all the same."""

    chance: float = 1
    text: str = ""


_SILENT = Doubt(0.65, "it skips the rest of the work, and the caller is not told")
NO_DOUBT = Doubt()


@dataclass(frozen=True)
class Edit:
    """A part of a patch. `why` says what was observed."""

    changes: tuple[Change, ...]
    why: str
    cost: float
    doubt: Doubt = NO_DOUBT
    condition: str = ""


def guards(frames: Sequence[Hits], own: int) -> list[Edit]:
    """Cheapest first. The first `own` crashing runs end at the crash in hand."""
    found: list[Edit] = []
    for hits in frames:
        costs = {}
        for each in conditions(hits):
            if sum(number < own for number in each.covers) >= own / 2:
                missed = 1 - len(each.covers) / len(hits.crashes)
                costs[each] = each.cost + _UNCOVERED_COST * missed + _place_cost(hits)
        for each in sorted(costs, key=costs.__getitem__)[:_CONDITIONS_A_POINT]:
            found += _edits(hits, each, costs[each])
    unique = {edit.changes: edit for edit in sorted(found, key=lambda edit: -edit.cost)}
    return sorted(unique.values(), key=lambda edit: edit.cost)


def _place_cost(hits: Hits) -> float:
    """An earlier check is better, unless it refuses inputs that would take another branch."""
    point = hits.point
    between = (n for n in point.evaluated.upward() if n.parent and n.start >= point.node.start)
    tests = (n for n in between if n.kind in ("IfStmt", "SwitchStmt"))
    branches = any(point.evaluated not in scope.condition_of(test) for test in tests)
    return _FRAME_COST * point.depth + (0.6 if branches else -0.03 * point.steps)


def _edits(hits: Hits, condition: Condition, cost: float) -> Iterator[Edit]:
    node = hits.point.node
    seen = _observed(hits, condition)

    def edit(changes: Sequence[Change], how: str, more: float, gives_up: Doubt = NO_DOUBT) -> Edit:
        return Edit(tuple(changes), f"{seen} {how}", cost + more, gives_up, condition.text)

    for change in _corrected_tests(node, condition):
        yield edit(
            [change], f"The test on line {node.source.line_of(change.start)} let that pass.", -2.5
        )
    if hits.point.is_operand:
        yield edit(_shielded(node, condition), "The patch tests that first.", 0.2)
        return
    style = style_of(scope.function_of(node))
    about = {path for each in condition.shown for path in each.expression.paths}
    # A one-letter counter says less than what it is held to.
    names = [
        name
        for each in condition.shown
        for name in re.findall(r"(?!sizeof)\b[A-Za-z_]\w+", each.text)
    ]
    subject = next(iter(re.findall(r"[A-Za-z_]\w+$", condition.shown[0].text) or names), "value")
    for way in exits(node, about, f"invalid {subject}")[:_EXITS]:
        changes = before(node, style.if_statement(condition.text, way.lines))
        silent = NO_DOUBT if way.reports else _SILENT
        yield edit(changes, f"The patch then does `{way.lines[-1]}`", way.cost, silent)


def _observed(hits: Hits, condition: Condition) -> str:
    node = hits.point.node
    values = [
        f"`{each.text}` is {each.values[condition.row]}"
        for each in condition.shown
        if not (each.expression.type.is_address or each.text.isdigit())
        if not math.isnan(each.values[condition.row])
    ]
    return (
        f"At {node.source.path}:{node.line}, `{condition.text}` holds in "
        f"{len(condition.covers)} of {len(hits.crashes)} crashing runs, and in none of "
        f"{hits.clean_runs} clean runs that get there."
    ) + (f" In the first crash, {' and '.join(values)}." if values else "")


def _corrected_tests(node: Node, condition: Condition) -> Iterator[Change]:
    """A test of the same two values that is off by one."""
    wanted = condition.tests[-1]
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


def _shielded(operand: Node, condition: Condition) -> list[Change]:
    """An operand of a condition gets the answer that it would have for data that is not there."""
    statement = scope.enclosing_statements(operand)[0]
    bare, outer = operand.bare, next(n for n in operand.upward() if n.bare is not operand.bare)
    differs = bare.op == "!=" or (bare.kind == "CallExpr" and bare.callee.endswith("cmp"))
    answer = statement.kind not in LOOPS and (
        is_failure(scope.branches_of(statement)[0]) or differs
    )
    op = "||" if answer else "&&"
    text = f"{condition.text if answer else condition.negation} {op} "
    loose = bare.op in ("=", ",") or bare.kind in ("ConditionalOperator", "CompoundAssignOperator")
    inner = loose and not operand.text.startswith("(")
    wrap = outer.op in ("&&", "||") and outer.op != op
    source, closing = operand.source, ")" * (inner + wrap)
    opened = Change(source, operand.start, operand.start, "(" * wrap + text + "(" * inner)
    return [opened, *[Change(source, operand.end, operand.end, closing)] * bool(closing)]

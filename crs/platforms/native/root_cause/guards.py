"""From a condition to the edits that keep the program from going on while it holds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crs.platforms.native.clang import scope
from crs.platforms.native.clang.hazards import hazards, operands
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.editing.guards import guarded
from crs.platforms.native.root_cause.conditions import Condition, conditions
from crs.platforms.native.root_cause.quantities import Hits
from crs.platforms.templating.fix import NO_DOUBT, Change, Doubt

_CONDITIONS_A_POINT = 3
_FRAME_COST, _UNCOVERED_COST = 0.4, 4
_FITTED = Doubt(0.4, "its condition fits the runs that were made, and is not the fault itself")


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
    seen, shown = _observed(hits, condition), [each.expression for each in condition.shown]
    twins = _twins(hits, condition)
    for way in guarded(hits.point.node, condition.tests, shown):
        why = f"{seen} The patch {way.how}."
        doubt = min(way.doubt, _FITTED if condition.fitted else NO_DOUBT)
        yield Edit(way.changes, why, cost + way.cost, doubt, condition.text)
        alike = (w for s in twins for w in guarded(s, condition.tests, shown) if w.how == way.how)
        if more := [change for each in alike for change in each.changes]:
            why += " It does the same before the function's other such accesses."
            yield Edit((*way.changes, *more), why, cost + way.cost - 0.1, doubt, condition.text)


def _twins(hits: Hits, condition: Condition) -> list[Node]:
    """If some runs crash elsewhere: the other plain statements that make the very same access."""
    access, node = condition.access, hits.point.node
    if not access or len(condition.covers) == len(hits.crashes):
        return []
    parts = operands(access)
    same = (h for h in hazards(scope.function_of(node)) if operands(h) == parts)
    statements = (s for each in same for s in scope.enclosing_statements(each.node)[:1])
    return list(dict.fromkeys(s for s in statements if s is not node and s.op == "="))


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

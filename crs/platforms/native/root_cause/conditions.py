"""The conditions at a point that hold in crashing runs and in no clean one.

An exact condition is the fault itself, written with the program's own variables: an index against
an expression that always equals the object's size, a null pointer, a zero divisor. Any other is
learned, as the simplest comparison that separates the runs. Its limit must be one that the program
has: zero, an object's size, or a value that the function compares with already.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from crs.platforms.native.clang import scope
from crs.platforms.native.clang.expressions import (
    SUM,
    changes_state,
    container_size,
    element_count,
    expression,
    number,
    parts,
    size_of,
)
from crs.platforms.native.clang.hazards import Access, Hazard, ZeroOperand, operands
from crs.platforms.native.clang.syntax_tree import ORDERINGS
from crs.platforms.native.editing.comparisons import Comparison, any_of, exceeds, is_zero
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import Run
from crs.platforms.native.root_cause.quantities import Column, Hits, Quantity, Room

_LEAST_CLEAN_RUNS = 3
_LARGEST_OFFSET = 64
_NEAR, _MOST_NEAR = 1, 9
_LEARNED = 2.0


@dataclass(frozen=True)
class Condition:
    """Alternatives, of which one holds in each of the crashing runs that it `covers`.

    `shown` has its operands.
    """

    tests: tuple[Comparison, ...]
    covers: frozenset[int]
    cost: float
    shown: tuple[Quantity, ...]
    row: int
    """Where it first holds in the first crashing run."""
    exact: bool = False
    access: Access | None = None
    """Set if it says that this access leaves an array, as it would anywhere in the function."""
    fitted: bool = False
    """Whether it compares values that only happen to separate the runs that were made."""

    @property
    def text(self) -> str:
        return any_of(self.tests)


def conditions(hits: Hits) -> list[Condition]:
    """Each covers the first of the crashing runs."""
    if not hits.crashes[0]:
        return []
    found = [each for hazard in hits.point.hazards for each in _exact(hits, hazard)]
    if hits.clean_runs < _LEAST_CLEAN_RUNS:
        return [each for each in found if each.exact]
    return [*found, *_learned(hits)]


def undefined_runs(points: Sequence[Point], clean: Sequence[Run]) -> set[bytes]:
    """The inputs that leave an object and land in another, which no sanitizer reports."""
    undefined: set[bytes] = set()
    for n, point in enumerate(points):
        hits = Hits(point, n, clean, [])
        faults = _out_of_bounds(hits)
        pairs = zip(clean, hits.crashes, strict=True)
        found = {run.data for run, rows in pairs if any(faults[row] for row in rows)}
        # What every run does is how the program works.
        undefined |= found if len(found) < sum(map(bool, hits.crashes)) else set()
    return undefined


def _out_of_bounds(hits: Hits) -> list[bool]:
    """For each row, whether an access that follows the point for certain leaves its object."""
    faults = [False] * hits.size
    for hazard in hits.point.hazards:
        if isinstance(hazard, Access) and hazard.certain and _follows(hits, hazard):
            faults = list(map(operator.or_, faults, _leaves(hits, hazard)))
    return faults


def _follows(hits: Hits, hazard: Hazard) -> bool:
    """Whether no branch lies between the point and the hazard, and nothing that changes it."""
    read = {path for each in operands(hazard) for path in each.paths}
    others = (n for n in hits.point.evaluated.all if changes_state(n) and n not in hazard.node)
    if any(
        n.end <= hazard.node.start and (e := expression(n[0])) and e.text in read for n in others
    ):
        return False
    for node in hazard.node.upward():
        if node is hits.point.node:
            return True
        parent = node.parent
        if not parent or parent.kind in ("CompoundStmt", "ForStmt", "WhileStmt", "DoStmt"):
            break
        if scope.is_conditional(node) or node in scope.branches_of(parent):
            break
    return False


def _declared_room(hits: Hits, access: Access) -> Quantity | None:
    base = access.base
    if base.type.kind == "container":
        return hits.of(container_size(base))
    # An array of one element at the end of a struct is as long as its allocation.
    if base.type.kind != "array" or base.type.length <= 1:
        return None
    types = access.node.unit.types
    return hits.of(size_of(base.text) if access.count else element_count(base, types))


def _leaves(hits: Hits, access: Access) -> list[bool]:
    start, count = (
        hits.of(each or number(n)) for n, each in enumerate((access.index, access.count))
    )
    if not (start and count):
        return [False] * hits.size
    if room := _declared_room(hits, access):
        before, after = [0.0] * hits.size, room.values
    else:
        size = hits.element(access.base)
        unit = size.values[0] if size and not access.count else 1
        sides = (hits.extent(access.base, side) for side in ("before", "after"))
        before, after = ([each / unit for each in side] for side in sides)
    rows = zip(before, start.values, count.values, after, strict=True)
    return [n != 0 and (n < 0 or at < -b or at + n > a) for b, at, n, a in rows]


def _exact(hits: Hits, hazard: Hazard) -> Iterator[Condition]:
    exact = _follows(hits, hazard)
    operand = hazard.value if isinstance(hazard, ZeroOperand) else hazard.base
    if (value := hits.of(operand)) and operand.type.kind != "array":
        holds = [each == 0 for each in value.values]
        yield from _checked(hits, [is_zero(operand)], holds, 0, [value], exact=exact)
    if isinstance(hazard, Access) and any(_leaves(hits, hazard)[n] for n in hits.crashes[0]):
        yield from _bounds(hits, hazard, exact=exact)


def _bounds(hits: Hits, access: Access, *, exact: bool) -> Iterator[Condition]:
    terms = [found for each in (access.index, access.count) if each and (found := hits.of(each))]
    declared = _declared_room(hits, access)
    rooms = [Room(declared)] if declared else hits.rooms(access.base, in_bytes=bool(access.count))
    exact = exact and bool(declared or hits.has_varied_sizes(access.base))
    # Only a pointer to the start of its object cannot be indexed backwards.
    at_start = declared or not any(each > 0 for each in hits.extent(access.base, "before"))
    signed = [
        term
        for term in terms
        if term.expression.type.signed and not term.expression.is_constant
        if (at_start and min(term.values) < 0) or term.expression == access.count
    ]
    negative = [Comparison(term.expression.operand(SUM), "<", "0") for term in signed]
    below = [any(term.values[n] < 0 for term in signed) for n in range(hits.size)]
    if negative:
        yield from _checked(hits, negative, below, 0.5, signed, exact=exact)
    fixed = sum(int(t.text) for t in terms if t.text.isdigit()) + (not access.count)
    terms = [term for term in terms if not term.text.isdigit()]
    for room in rooms:
        limit = room.quantity
        beyond = _excess(terms, limit, hits.size)
        # The size that the program keeps comes before the padding, if no clean run uses that.
        for padding in dict.fromkeys((0, min(1, room.padding), room.padding)):
            tests = exceeds([term.expression for term in terms], limit.expression, padding - fixed)
            if any("(size_t)" not in test.left for test in tests):
                tests = [*negative, *tests]
            holds = [b or each > padding - fixed for b, each in zip(below, beyond, strict=True)]
            # Of several reads in one statement, the furthest covers the others.
            cost = limit.cost / 2 + (limit.expression.is_constant and not declared) / 4
            cost += 1.5 * (padding > 1) - min(fixed, 64) / 1000
            if held := list(_checked(hits, tests, holds, cost, [*terms, limit], exact=exact)):
                yield from (replace(each, access=access if declared else None) for each in held)
                break


def _checked(
    hits: Hits,
    tests: Sequence[Comparison],
    holds: Sequence[bool],
    cost: float,
    shown: Sequence[Quantity],
    *,
    exact: bool = False,
) -> Iterator[Condition]:
    covers = frozenset(n for n, rows in enumerate(hits.crashes) if any(holds[r] for r in rows))
    if 0 in covers and not any(holds[hits.clean :]):
        row = next(row for row in hits.crashes[0] if holds[row])
        yield Condition(tuple(tests), covers, cost, tuple(shown), row, exact)


def _excess(terms: Sequence[Quantity], limit: Quantity | None, size: int) -> Column:
    total: Column = [-each for each in limit.values] if limit else [0] * size
    for term in terms:
        total = list(map(operator.add, total, term.values))
    return total


def _learned(hits: Hits) -> Iterator[Condition]:
    sizes = [
        replace(room.quantity, cost=room.quantity.cost / 2 - 1, is_room=True)
        for pointer in hits.point.extents
        for room in hits.rooms(pointer)[:1]
    ]
    gaps = [gap for p in hits.pointers if p.cost <= _NEAR for _, gap in hits.differences(p)]
    known = {each.text: each for each in (*hits.integers, *gaps, *sizes)}.values()
    everything = sorted(known, key=lambda each: each.cost)
    variables = [each for each in everything if each.varies and not each.expression.is_constant]
    near = [each for each in variables if each.cost <= _NEAR][:_MOST_NEAR]
    # Some flag is often zero in just the crashing runs, so the value must bear on the fault.
    for each in (each for each in (*variables, *hits.pointers) if each.cost < _NEAR):
        holds = [value == 0 for value in each.values]
        yield from _checked(hits, [is_zero(each.expression)], holds, _LEARNED + each.cost, [each])
    for each in (each for each in variables if each.cost < _NEAR):
        yield from _separating(hits, [each], None)
        yield from _separating(hits, [], each)
    for one, other in product(everything, repeat=2):
        if one is not other and (one in near or other in near) and not one.expression.is_constant:
            yield from _separating(hits, [one], other)
    factors = [Quantity(number(n), [n] * hits.size, 0.5) for n in (2, 3, 4, 8)]
    products = [one.apply("*", other) for one, other in combinations([*near, *factors], 2)]
    needs = [*map(list, combinations(near, 2)), *([p] for p in products if p.varies)]
    for terms, limit in product(needs, [each for each in everything if each.cost <= _NEAR][:14]):
        if not any(limit.expression.paths & term.expression.paths for term in terms):
            yield from _separating(hits, terms, limit)


def _separating(
    hits: Hits, terms: Sequence[Quantity], limit: Quantity | None
) -> Iterator[Condition]:
    """`sum(terms) > limit + offset`, with the plainest offset that no clean run exceeds."""

    def excess(row: int) -> float:
        return sum(term.values[row] for term in terms) - (limit.values[row] if limit else 0)

    first = max((each for each in map(excess, hits.crashes[0]) if each == each), default=-math.inf)
    # Most comparisons fail at once, on a few rows.
    if any(excess(row) >= first for row in range(hits.clean, hits.size, 1 + hits.size // 24)):
        return
    beyond = _excess(terms, limit, hits.size)
    if (most := max(beyond[hits.clean :])) >= first:
        return
    least = min(each for each in beyond[: hits.clean] if each > most)
    tight, alone = least == most + 1, not (terms and limit)
    offset = next((n for n in (0, -1) if most <= n < least), int(most))
    shown, plain = [*terms, *filter(None, [limit])], offset in (0, -1)
    fits = plain or (tight and (not terms or (limit and abs(offset) <= _LARGEST_OFFSET)))
    # A limit that only these runs suggest tends to refuse valid inputs that were not among them.
    if not (plain and alone) and not (fits and _are_akin(hits, shown, alone=alone)):
        return
    cost = _LEARNED + sum(each.cost for each in shown) + len(terms[1:])
    cost += 0.75 * ((not plain) + (not tight))
    tests = exceeds(
        [term.expression for term in terms], limit.expression if limit else None, offset
    )
    for found in _checked(hits, tests, [each > offset for each in beyond], cost, shown):
        yield found if alone else replace(found, cost=cost + _LEARNED, fitted=True)


def _are_akin(hits: Hits, operands: Sequence[Quantity], *, alone: bool) -> bool:
    """Whether the last is the size of an object, or the function itself compares them."""
    if operands[-1].is_room or alone:
        return operands[-1].is_room
    texts = {each.text for each in operands}
    tests = (n for n in scope.function_of(hits.point.node).all if n.op in ORDERINGS)
    return any(texts <= {e.text for e in parts(test)} for test in tests)

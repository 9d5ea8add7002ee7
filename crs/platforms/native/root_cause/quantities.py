"""Expressions with the values that they had at one point, and sums and products of those."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations

from crs.platforms.native.clang.expressions import (
    PRODUCT,
    UNARY,
    Expression,
    binary,
    combined,
    element_size,
    promoted,
    widened,
)
from crs.platforms.native.clang.types import LONG, POINTER_DIFFERENCE
from crs.platforms.native.root_cause.instrument import UNKNOWN, Slot, slots
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import Run

Column = list[float]
"""Integers, one for each hit, with NaN where a value could not be read."""
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else math.nan,
}
_NEAR = 2
# AddressSanitizer fills new memory with this byte.
_UNWRITTEN = {
    int.from_bytes(b"\xbe" * size, signed=signed)
    for size in (1, 2, 4, 8)
    for signed in (False, True)
}
_SIZES_FOR_A_FORMULA = 3
# A buffer often has room for a terminator, or some padding, beyond the size that is kept.
_MOST_PADDING = 16
_STRAYS, _WRAPS = 0.25, 2**31


@dataclass(frozen=True, eq=False)
class Quantity:
    """An expression and its values. `cost` grows with its size and its distance from the fault."""

    expression: Expression
    values: Column
    cost: float
    is_room: bool = False
    """Whether it is known to say how much of an object is left."""

    @property
    def text(self) -> str:
        return self.expression.text

    @cached_property
    def varies(self) -> bool:
        return len({value for value in self.values if value == value}) > 1

    def apply(self, op: str, other: "Quantity") -> "Quantity":
        """Where C's own arithmetic could wrap, it is done in 64 bits."""
        left, right = self.expression, other.expression
        kind = promoted(left.type, right.type)
        bits = [each.type.bits if not each.is_constant else 8 for each in (left, right)]
        fits = op == "/" or (sum(bits) if op == "*" else max(bits)) < 32
        if kind.bits < 64 and not fits and (op == "*" or not right.is_constant):
            left, kind = widened(left), LONG
        values = list(map(_OPERATORS[op], self.values, other.values))
        return Quantity(binary(left, op, right, kind), values, self.cost + other.cost + 0.5)


@dataclass(frozen=True)
class Room:
    """How many elements or bytes lie from a pointer to its object's end, less `padding`."""

    quantity: Quantity
    padding: int = 0


class Hits:
    """All that was recorded at one point. Each of `crashes` is the range of one run's rows.

    The rows of the clean runs come last, from `clean` on.
    """

    def __init__(
        self, point: Point, number: int, crashing: Sequence[Run], clean: Sequence[Run]
    ) -> None:
        self.point = point
        self.crashes: list[range] = []
        rows: list[Sequence[int]] = []
        own = slots(point)
        for run in crashing:
            new = [row for row in run.rows.get(number, ()) if len(row) == len(own)]
            self.crashes.append(range(len(rows), len(rows) + len(new)))
            rows += new
        self.clean = len(rows)
        self.clean_runs = sum(number in run.rows for run in clean)
        passed = (tuple(row) for run in clean for row in run.rows.get(number, ()))
        rows += dict.fromkeys(row for row in passed if len(row) == len(own))
        self.size = len(rows)
        # A crash that reads what was never written is no sign of a value that could be tested for.
        unwritten = [[UNKNOWN if v in _UNWRITTEN else v for v in row] for row in rows[: self.clean]]
        rows[: self.clean] = unwritten if clean else rows[: self.clean]
        self._columns = {slot: _column(slot, [r[n] for r in rows]) for n, slot in enumerate(own)}

    def of(self, expression: Expression) -> Quantity | None:
        """None unless it could be read in every clean run, as a guard would have to."""
        if expression.text.lstrip("-").isdigit():
            return Quantity(expression, [int(expression.text)] * self.size, 0)
        values = self._columns.get(Slot(expression))
        if values is None or any(map(math.isnan, values[self.clean :])):
            return None
        return Quantity(expression, values, self.point.distance[expression] / 2)

    def extent(self, pointer: Expression, side: str) -> Column:
        return self._columns.get(Slot(pointer, side)) or [math.nan] * self.size

    @cached_property
    def integers(self) -> list[Quantity]:
        return [each for each in self._recorded if each.expression.type.kind == "integer"]

    @cached_property
    def pointers(self) -> list[Quantity]:
        return [each for each in self._recorded if each.expression.type.is_address]

    @cached_property
    def _recorded(self) -> list[Quantity]:
        return sorted(filter(None, map(self.of, self.point.distance)), key=lambda each: each.cost)

    def element(self, pointer: Expression) -> Quantity | None:
        """The size of what it points to, unless that is one byte."""
        size = self.of(element_size(pointer))
        return size if size and size.values and size.values[0] > 1 else None

    def differences(self, pointer: Quantity) -> Iterator[tuple[Quantity, Quantity]]:
        """Each other pointer into the same object, and how many elements it lies after this one."""
        here, types = pointer.expression, self.point.node.unit.types
        before, after = self.extent(here, "before"), self.extent(here, "after")
        kind = types.named(here.type.name)
        unit = size.values[0] if (size := self.element(here)) else kind.bits == 8
        for other in self.pointers if unit else ():
            gaps = list(map(operator.sub, other.values, pointer.values))
            measured = list(zip(before, gaps, after, strict=True))
            rows = [row for row in measured[self.clean :] or measured if row[0] == row[0]]
            inside = sum(-b <= gap <= a for b, gap, a in rows) > 0.9 * len(rows)
            if inside and any(gaps) and other.expression.paths != here.paths:
                there = other.expression
                if types.named(there.type.name) != kind:
                    text = f"(const {here.type.name} *){there.operand(UNARY)}"
                    there = combined(text, here.type, UNARY, there)
                difference = binary(there, "-", here, POINTER_DIFFERENCE)
                values = [gap // unit for gap in gaps]
                yield replace(other, expression=there), Quantity(difference, values, other.cost)

    def has_varied_sizes(self, pointer: Expression) -> bool:
        sizes = {each for each in self.extent(pointer, "after") if each >= 0}
        return len(sizes) >= _SIZES_FOR_A_FORMULA

    def rooms(self, pointer: Expression, *, in_bytes: bool = False) -> list[Room]:
        """The expressions that always equal what the sanitizer says is left, best first."""
        size = self.element(pointer)
        unit = size.values[0] if size else 1
        left = self.extent(pointer, "after")
        found = []
        # With few sizes to go by, some sum or product would fit them by chance.
        varied = self.has_varied_sizes(pointer)
        for quantity in self._sizes(pointer, formulas=varied):
            for scale in dict.fromkeys((unit, 1)):
                padding = _padding(left, quantity.values, scale, self.clean)
                if padding is not None and (varied or padding <= 1):
                    if size and (scale > 1) == in_bytes:
                        quantity = quantity.apply("*" if in_bytes else "/", replace(size, cost=0))
                    found.append(Room(quantity, int(padding * scale // (1 if in_bytes else unit))))
                    break
        return sorted(found, key=lambda room: room.quantity.cost + bool(room.padding))[:3]

    def _sizes(self, pointer: Expression, *, formulas: bool) -> Iterator[Quantity]:
        yield from (each for each in self.integers if not each.text.startswith("sizeof(*"))
        near = [each for each in self.integers if each.cost < _NEAR and formulas][:16]
        products = [one.apply("*", other) for one, other in combinations(near, 2)]
        yield from products
        for one, other in permutations(near, 2):
            if one.varies or other.varies:
                yield replace(one.apply("-", other), cost=one.cost + other.cost + 1)
        gaps = [gap for _, gap in self.differences(here)] if (here := self.of(pointer)) else []
        for gap in gaps[:4]:
            yield gap
            if gap.varies and formulas:
                yield from (_room_after(size, gap) for size in (*self.integers, *products))


def _room_after(size: Quantity, gap: Quantity) -> Quantity:
    """`start + size - pointer`, from `size` and `start - pointer`."""
    start, _, pointer = gap.text.rpartition(" - ")
    text = f"{start} + {size.expression.operand(PRODUCT)} - {pointer}"
    values = list(map(operator.add, size.values, gap.values))
    return Quantity(replace(gap.expression, text=text), values, size.cost + gap.cost / 2)


def _column(slot: Slot, recorded: Sequence[int]) -> Column:
    unsigned = slot.what == "value" and not slot.of.type.signed
    return [math.nan if v == UNKNOWN else v % 2**64 if unsigned else v for v in recorded]


def _padding(left: Column, sizes: Column, unit: float, clean: int) -> float | None:
    """By how many units an object exceeds a size: in each row from `clean` on, and in most before.

    In a crash a size may have wrapped, or a pointer may have left its object for another.
    """
    found, misses = None, 0
    for n in reversed(range(len(left))):
        if left[n] >= 0 and sizes[n] < _WRAPS:
            more = left[n] // unit - sizes[n]
            if found in (None, more) and 0 <= more <= max(1, _MOST_PADDING // unit):
                found = more
            elif n >= clean or found is None or (misses := misses + 1) > _STRAYS * clean:
                return None
    return found

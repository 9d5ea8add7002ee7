"""Writing `need > room` in C, so that it neither wraps nor mixes signs."""

from collections.abc import Sequence
from typing import NamedTuple

from crs.platforms.native.clang.expressions import (
    SUM,
    UNARY,
    Expression,
    binary,
    combined,
    number,
    promoted,
    widened,
)
from crs.platforms.native.clang.types import POINTER_DIFFERENCE, SIZE

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Comparison(NamedTuple):
    """Two operands and an operator. With no `right`, a test of a pointer: `op` is `!` or empty."""

    left: str
    op: str
    right: str = ""

    def __str__(self) -> str:
        return f"{self.left} {self.op} {self.right}" if self.right else self.op + self.left

    @property
    def negated(self) -> "Comparison":
        return self._replace(op=_OPPOSITE.get(self.op, "" if self.op else "!"))


def any_of(tests: Sequence[Comparison]) -> str:
    return " || ".join(map(str, tests))


def none_of(tests: Sequence[Comparison]) -> str:
    return " && ".join(str(test.negated) for test in tests)


def is_zero(value: Expression) -> Comparison:
    if value.type.kind == "pointer":
        return Comparison(value.operand(UNARY), "!")
    return Comparison(value.operand(SUM), "==", "0")


def exceeds(terms: Sequence[Expression], limit: Expression | None, by: int) -> list[Comparison]:
    """Alternatives, of which one holds if the sum of the terms is more than `limit + by`."""
    if limit is None:
        return [Comparison(_sum(terms).operand(SUM), ">", str(by))]
    if not terms:
        return [_less_than(limit, -by)]
    if by > 0:
        limit, by = binary(limit, "+", number(by), promoted(limit.type, limit.type)), 0
    op = ">=" if by == -1 else ">"
    terms = [*terms, *[number(-by)] * (by < -1)]
    if len(terms) > 1 and any(each.type.bits == 64 and not each.type.signed for each in terms):
        # There is no wider type to add in.
        *first, last = terms
        rest = binary(limit, "-", _sum(first), SIZE)
        return [*_compare(_sum(first), ">", limit), *_compare(last, op, rest)[-1:]]
    return _compare(_sum(terms), op, limit)


def _sum(terms: Sequence[Expression]) -> Expression:
    total, *others = terms
    for term in others:
        kind = promoted(total.type, term.type)
        if kind.bits == 32 == max(total.type.bits, term.type.bits) and not term.is_constant:
            total = widened(total)
        elif kind.bits == 32 and not kind.signed and not total.is_constant:
            total = _unsigned(total)
        total = binary(total, "+", term, promoted(total.type, term.type))
    return total


def _less_than(limit: Expression, need: int) -> Comparison:
    end, minus, pointer = limit.text.rpartition(" - ")
    if minus and need in (0, 1) and limit.type == POINTER_DIFFERENCE:
        return Comparison(pointer, ">=" if need else ">", end)
    if need == 1 and not limit.type.signed:
        return is_zero(limit)
    return Comparison(limit.operand(SUM), "<", str(need))


def _compare(need: Expression, op: str, limit: Expression) -> list[Comparison]:
    checks = []
    if not promoted(need.type, limit.type).signed:
        if need.type.signed and not need.is_constant:
            need = _unsigned(need)
        elif limit.type.signed and not limit.is_constant:
            checks.append(Comparison(limit.operand(SUM), "<", "0"))
            limit = _unsigned(limit)
    return [*checks, Comparison(need.operand(SUM), op, limit.operand(SUM))]


def _unsigned(value: Expression) -> Expression:
    return combined(f"(size_t){value.operand(UNARY)}", SIZE, UNARY, value)

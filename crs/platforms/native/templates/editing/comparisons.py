"""Writing `need > room` in C, so that it neither wraps nor draws a warning about signs."""

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.sums import Sum
from crs.platforms.native.templates.analysis.symbols import CProgram, Type
from crs.platforms.native.templates.analysis.syntax import expression, tight

Comparison = tuple[str, str, str]


def any_of(tests: list[Comparison]) -> str:
    return " || ".join(map(" ".join, tests))


def is_counter(function: Function, name: str) -> bool:
    """Whether a value only ever counts up from a constant, and so is neither negative nor huge."""
    given = flow.stores_to(function, name)
    small = [s.step is not None and (s.step.number or 0) > 0 for s in given]
    fixed = [s.value.kind == "number_literal" and s.value.text[0] != "-" for s in given]
    return any(small) and all(map(max, small, fixed)) and name not in function.parameters


class Comparer:
    """Writes the comparisons for a sum, going by the types of a function's variables."""

    def __init__(
        self, program: CProgram, function: Function, pointers: tuple[str, ...] = ()
    ) -> None:
        self.program = program
        self.function = function
        self.pointers = pointers

    def kind(self, text: str) -> Type:
        known = self.program.type_of(self.function, text)
        return known if known.base or not text.endswith("_size") else Type("size_t")

    def is_fixed(self, text: str) -> bool:
        return text.startswith("sizeof") or not any(c.islower() for c in text)

    def _is_pointer(self, text: str) -> bool:
        return bool(self.kind(text).levels) or text in self.pointers

    def _is_signed(self, value: Sum) -> bool:
        kinds = [self.kind(name) for name in value.names]
        return all(kind.signed or kind.width < 4 for kind in kinds) and any(k.signed for k in kinds)

    def _is_unsigned(self, value: Sum) -> bool:
        return any(self.kind(n).width >= 4 and not self.kind(n).signed for n in value.names)

    def _is_wild(self, text: str) -> bool:
        """Whether it may be large enough to wrap a sum."""
        narrow = 0 < self.kind(text).width < 4 and not self.kind(text).signed
        calm = narrow or self.is_fixed(text) or text.startswith("strlen")
        return not calm and not is_counter(self.function, text)

    def _size(self, value: Sum) -> str:
        return f"(size_t){tight(str(value))}" if self._is_signed(value) else str(value)

    def _pair(self, left: Sum, op: str, right: Sum) -> Comparison:
        if self._is_unsigned(left) or self._is_unsigned(right):
            return self._size(left), op, self._size(right)
        return str(left), op, str(right)

    def exceeds(self, excess: Sum) -> list[Comparison]:
        """Tests of which one holds when a sum is above zero."""
        pointers = excess.only(filter(self._is_pointer, excess.names))
        if len(pointers.terms) == 2 and len(pointers.added) == 1:
            return self._past(excess - pointers, pointers)
        need = excess.only(excess.added)
        room = need - excess + excess.constant
        if not need.terms:
            return [(str(room), "<", str(excess.constant))]
        wild = sorted(filter(self._is_wild, need.names), key=lambda n: "len" not in n.lower())
        room, extra = (room - excess.constant, 0) if not room.terms else (room, excess.constant)
        if extra < 0:
            room, extra = room - extra, 0
        tests: list[Comparison] = []
        if len(wild) == 1 == len(need.terms) and need.factor(wild[0]) == 1 and extra <= 1:
            if self._is_signed(need) and not self._is_unsigned(room):
                tests.append((wild[0], "<", "0"))
        elif wild and (len(need.terms) > 1 or self.kind(wild[0]).width != 4):
            return self._in_steps(need + extra, room, wild[0])
        elif wild:
            # 32 bits cannot wrap 64.
            if self._is_signed(need):
                tests.append((wild[0], "<", "0"))
            wide = (need + extra).put(wild[0], Sum.term(f"(size_t){tight(wild[0])}"))
            return [*tests, (str(wide), ">", self._size(room))]
        return [*tests, self._pair(*((need, ">=") if extra == 1 else (need + extra, ">")), room)]

    def _in_steps(self, need: Sum, room: Sum, wild: str) -> list[Comparison]:
        """Take the rest from the room first, so that nothing is added to the wild term."""
        factor = need.factor(wild)
        rest = need - need.only([wild])
        whole, used = self._size(room), self._size(rest)
        left = f"{whole} - {tight(used)}" if rest.terms or rest.constant else whole
        left = left if factor == 1 else f"{tight(left)} / {factor}"
        last = (self._size(Sum.term(wild)), ">", left)
        if not rest.terms and (not rest.constant or all(map(self.is_fixed, room.names))):
            return [last]
        return [(used, ">", whole), last]

    def _past(self, need: Sum, pointers: Sum) -> list[Comparison]:
        """`need + cursor - other > 0`, where the other is the buffer's end or its start."""
        cursor = pointers.added[0]
        other = next(name for name in pointers.names if name != cursor)
        size = (need - need.only(need.added) - need.constant) * -1
        if self.kind(cursor).element != self.kind(other).element and self.kind(other).base:
            base = self.kind(cursor).base
            other = f"(const {base} *){other}" if base else other
        if size.terms or need.constant < 0:
            used = f"(size_t)({cursor} - {other})"
            return Comparer(self.program, self.function).exceeds(need + Sum.term(used))
        if need.number == 1:
            return [(cursor, ">=", other)]
        if need.number == 0:
            return [(cursor, ">", other)]
        if not need.terms or all(n.isupper() and not expression(n).op for n in need.names):
            return [(f"{other} - {cursor}", "<", str(need))]
        left = Sum.term(f"(size_t)({other} - {cursor})")
        return [(cursor, ">", other), *self.exceeds(need - left)]

    def below_zero(self, value: Sum) -> list[Comparison]:
        """The test of whether a sum is negative, or would be if it were signed."""
        have = value.only(value.added)
        taken = have - value
        if not have.terms:
            return [(str(taken - taken.constant), ">", str(value.constant))]
        if not taken.terms and taken.constant == 1 and self._is_unsigned(have):
            return [(str(have), "==", "0")]
        return [self._pair(have, "<", taken)]

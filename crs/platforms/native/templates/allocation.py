"""Calls that allocate, and the size that they ask for."""

import re
from dataclasses import dataclass

from crs.platforms.native.templates.linear import Sum, linear
from crs.platforms.native.templates.program import Program, Type
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import tight
from crs.platforms.templating.tree import NONE, Node

_ALLOCATES = re.compile(
    r"(?i)alloc(?!.*(size|free))|ensure|reserve|prepare|grow|extend|expand|resize"
)
_KERNEL_FLAGS = re.compile(r"GFP_|\bgfp")
_TAKES_TWO = re.compile(r"(?i)(?<![pa-z])[xk]?calloc|array")


@dataclass(frozen=True)
class Allocation:
    """`size` is the argument that grows it. `unit` is the size of an element, if given apart."""

    function: Function
    call: Node
    size: Node
    unit: Node = NONE

    @property
    def bytes(self) -> Sum:
        return linear(
            f"{tight(self.size.text)} * {tight(self.unit.text)}" if self.unit else self.size
        )

    def elements(self, pointer: Type) -> Sum | None:
        if self.unit:
            return linear(self.size)
        counted = self.bytes.in_elements
        if pointer.of_bytes and "char" not in self.size.text.lower():
            return self.bytes
        if counted is not None:
            return counted
        width = pointer.element.width or 8 * bool(pointer.element.levels)
        if width and self.bytes.terms and all(n % width == 0 for _, n in self.bytes.terms):
            terms = tuple((text, n // width) for text, n in self.bytes.terms)
            return Sum(terms, self.bytes.constant // width)
        return self.bytes if pointer.of_bytes or not pointer.levels else None

    @property
    def target(self) -> str:
        """What the result is assigned to."""
        store = self.call.wrapped.parent
        return (store["left"].text or store["declarator"].text).lstrip("* ") if store else ""


def allocation(program: Program, function: Function, value: Node) -> Allocation | None:
    call = value.bare
    if not _ALLOCATES.search(call.callee) or re.search(r"(?i)dealloc", call.callee):
        return None
    arguments = call.arguments[re.search(r"(?i)realloc", call.callee) is not None :]
    numbers = [
        each
        for each in arguments
        if each.text != "NULL"
        and not program.type_of(function, each).levels
        and each.kind != "string_literal"
        and not _KERNEL_FLAGS.search(each.text)
    ]
    if not numbers:
        return None
    if _TAKES_TWO.search(call.callee) and len(numbers) > 1:
        count, unit = numbers[-2:]
        if count.text == "1" or (count.text.startswith("sizeof") and "sizeof" not in unit.text):
            count, unit = unit, count
        return Allocation(function, call, count, NONE if unit.text == "1" else unit)
    sized = [each for each in numbers if not each.text.isupper()]
    return Allocation(function, call, (sized or numbers)[-1])


def regrown(function: Function, pointer: str) -> bool:
    return any(
        "realloc" in c.callee.lower() and pointer in c["arguments"].paths for c in function.calls
    )

"""Calls that allocate or release, and the sizes that they ask for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.symbols import CProgram, Type
from crs.platforms.native.templates.analysis.syntax import NONE, Node, tight

RELEASE = re.compile(
    r"(?i)free|release|destroy|delete|dispose|unref|close|dealloc|discard|_del$|_put$|_remove$"
)
_ALLOCATES = re.compile(r"(?i)alloc(?!.*(size|free))|ensure|reserve|grow|extend|expand|resize")
_KERNEL_FLAGS = re.compile(r"GFP_|\bgfp")
_TAKES_TWO = re.compile(r"(?i)(?<![a-z])[xk]?calloc|array")


@dataclass(frozen=True)
class Allocation:
    """A call that allocates. `size` is the argument that grows it, and `unit` an element's."""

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


def allocation(program: CProgram, function: Function, value: Node) -> Allocation | None:
    call = value.bare
    if not _ALLOCATES.search(call.callee) or re.search(r"(?i)dealloc", call.callee):
        return None
    arguments = call.arguments[is_realloc(call) :]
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


def is_realloc(call: Node) -> bool:
    return "realloc" in call.callee.lower()


def regrown(function: Function, pointer: str) -> bool:
    return any(is_realloc(c) and pointer in c["arguments"].paths for c in function.calls)


def allocations(context: CrashContext) -> Iterator[tuple[Allocation, float]]:
    """The calls that made the reported object. A wrapper that only passes a size on counts less."""
    weight = 1.0
    for site in context.stack[:2]:
        # Room that was asked for just before the write matters more than the first allocation.
        calls = [c for c in site.function.calls_before(site.point) if flow.dominates(c, site.point)]
        for call in reversed(calls):
            if "alloc" not in call.callee.lower() and (
                asked := allocation(context.program, site.function, call)
            ):
                yield asked, weight
                weight *= 0.5
                break
    for site in context.allocated[:7]:
        general = re.search(r"(?i)alloc\w{0,6}$", site.function.name)
        if general and context.program.returns(site.function).base == "void":
            continue  # Padding the project's allocator would hide this bug and others.
        if made := allocation(context.program, site.function, site.call):
            passes_on = made.size.paths <= set(site.function.parameters) and (
                re.search(r"(?i)alloc|ensure|reserve|grow|extend|resize", site.function.name)
            )
            yield made, weight * (0.2 if passes_on else 1)
            weight *= 1 if passes_on else 0.5

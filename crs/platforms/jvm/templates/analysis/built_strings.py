"""The text that an expression builds, as its fixed characters and the holes that values fill."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import (
    given,
    is_constant,
    only_value,
    position,
    results,
    writes,
)
from crs.platforms.jvm.templates.analysis.symbols import (
    NUMBERS,
    callee,
    callers,
    declaration,
    is_field,
    type_of,
)
from crs.platforms.jvm.templates.analysis.syntax import LITERALS, NONE, Node, simple
from crs.platforms.templating.fix import Unfit

HOLE = "\udb80"  # No decoded file holds a high surrogate.
_DEEPEST = 40
_MOST_STEPS = 3000
_PLACEHOLDER = re.compile(r"%(?:(\d+)\$)?[-#+ 0,(]*\d*(?:\.\d+)?([a-zA-Z%])")
_BUILDERS = "StringBuilder|StringBuffer|StringReader"


@dataclass(frozen=True)
class Cell:
    """One character of a `literal`, or a hole with its `value`.

    `span` counts the literal's characters. A hole has one too if it is a format's placeholder.
    """

    char: str
    literal: Node = NONE
    span: range = range(0)
    value: Node = NONE

    @property
    def is_harmless(self) -> bool:
        """Whether the value's type keeps it from meaning anything but itself."""
        return NUMBERS.fullmatch(type_of(self.value)) is not None


@dataclass(frozen=True)
class BuiltString:
    """A string as code builds it. Branches follow one another, and a loop's body stands once."""

    cells: tuple[Cell, ...]

    @property
    def text(self) -> str:
        return text_of(self.cells)

    def holes(self) -> list[tuple[int, Node]]:
        """Where each value that may be hostile stands."""
        found = enumerate(self.cells)
        return [(at, cell.value) for at, cell in found if cell.value and not cell.is_harmless]


def text_of(cells: tuple[Cell, ...] | list[Cell]) -> str:
    return "".join(cell.char for cell in cells)


def open_quote(text: str, *, backslashes: bool = False) -> str:
    """The quote that is open at the end of a text."""
    quote = ""
    for char in re.sub(r"\\.", "", text) if backslashes else text:
        if char in "'\"" and quote in ("", char):
            quote = "" if quote else char
    return quote


def trace_string(
    context: CrashContext, node: Node, is_data: Callable[[str], object] = lambda _: False
) -> BuiltString:
    """`is_data` says of the text so far that a value comes next, which is not to be looked into."""
    tracer = _Tracer(context, is_data)
    tracer.add(node)
    return BuiltString(tuple(tracer.cells))


class _Tracer:
    def __init__(self, context: CrashContext, is_data: Callable[[str], object]) -> None:
        self.cells: list[Cell] = []
        self._context = context
        self._is_data = is_data
        self._open: list[Node] = []
        self._entered: dict[Node, Node] = {}
        self._steps = 0

    def add(self, node: Node) -> None:
        inner = node.last if node.kind == "parenthesized_expression" else node
        self._steps += 1
        if inner.kind in LITERALS:
            self.cells += _letters(inner)
        elif inner.kind == "null_literal":
            return
        elif len(self._open) > _DEEPEST or self._steps > _MOST_STEPS:
            self._hole(node)
        elif inner.op == "+" and inner.kind == "binary_expression":
            self._sum(inner)
        elif inner.kind == "ternary_expression":
            self._each([inner["consequence"], inner["alternative"]])
        elif self._is_data(text_of(self.cells)) and only_value(inner).kind not in LITERALS:
            self._hole(node)
        else:
            self._look_into(inner)

    def _sum(self, node: Node) -> None:
        if NUMBERS.fullmatch(type_of(node)):
            self._hole(node)
        else:
            self._each(node.operands)

    def _each(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.add(node)

    def _hole(self, node: Node) -> None:
        self.cells.append(Cell(HOLE, value=node))

    def _look_into(self, node: Node) -> None:
        """What has no fixed text inside stays one hole, so that it is fixed where it is used."""
        key = declaration(node) or callee(node) or node
        if key in self._open:
            return  # As in `sql = sql + more`.
        start = len(self.cells)
        self._open.append(key)
        is_name = node.kind in ("identifier", "field_access")
        keep = self._variable(node) if is_name else self._call(node)
        self._open.pop()
        if not keep and not any(cell.literal for cell in self.cells[start:]):
            del self.cells[start:]
            self._hole(node)

    def _variable(self, use: Node) -> bool:
        declared = declaration(use)
        if declared.kind == "enhanced_for_statement" or type_of(use) == "char":
            self._each([declared["value"]] * (type_of(use) != "char" or is_constant(declared)))
            return False
        method, number = position(use)
        values = writes(use)
        if not method:
            self._each(values)
            return simple(type_of(use)) in ("StringBuilder", "StringBuffer") or (
                bool(values) and all(each.kind in LITERALS for each in values)
            )
        call = self._entered.get(method) or self._context.call_of(method)
        if not call and len(calls := callers(method)) == 1:
            (call,) = calls
        start = len(self.cells)
        self._each(given(call, method, number) if call else [])
        by_caller = len(self.cells) > start and self._callers_fault(use, call, method, number)
        if not by_caller and not any(cell.literal for cell in self.cells[start:]):
            del self.cells[start:]
            if all(each.parent.op == "=" for each in values):
                self._each(values)
                return False
            self._hole(use)
        self._each(values)
        return by_caller

    def _callers_fault(self, use: Node, call: Node, method: Node, number: int) -> bool:
        """Whether the method is meant to be given code, which this caller did not know."""
        if method in self._entered or any(is_field(each) for each in self._open):
            return False
        others = (each for other in callers(method) for each in given(other, method, number))
        whole = not self.cells[:-1] and use.parent.kind == "argument_list"
        guilty = self._context.is_guilty
        return whole and (
            any(only_value(each).kind in LITERALS for each in others)
            or (guilty(call) and not guilty(use))
        )

    def _call(self, call: Node) -> bool:
        receiver = call["object"]
        if method := callee(call):
            if call.kind == "method_invocation":
                self._entered[method] = call
                self._each(results(method))
                self._entered.pop(method, None)
        elif call.is_call("format") and receiver.text == "String":
            localised = "Locale" in call.argument(0).text
            self._format(call.argument(localised), call.arguments[localised + 1 :])
        elif call.is_call("formatted"):
            self._format(receiver, call.arguments)
        elif call.is_call("toString|trim|strip|append|concat") and receiver:
            self._each([receiver, *call.arguments[:1]])
            return call.is_call("append") or simple(type_of(receiver)).startswith("StringBu")
        elif call.is_call(f"{_BUILDERS}|StringJoiner|ArrayList|LinkedList"):
            texts = call.arguments[1:2] if call.name == "StringJoiner" else call.arguments
            self._each([each for each in texts if not NUMBERS.fullmatch(type_of(each))])
            return True
        elif call.is_call("join") and receiver.text == "String":
            self._join(call.arguments[0], call.arguments[1:])
        elif call.is_call("collect|map|filter|sorted|distinct"):
            body = call.argument(0)["body"] if call.is_call("map") else NONE
            self.add(body if body and body.kind != "block" else receiver)
        return False

    def _join(self, separator: Node, lists: list[Node]) -> None:
        """A list of values alone is left whole, since its elements have no expression."""
        start = len(self.cells)
        for each in lists:
            self.add(each)
            if len(lists) > 1 or any(cell.literal for cell in self.cells[start:]):
                self.add(separator)

    def _format(self, template: Node, values: list[Node]) -> None:
        start = len(self.cells)
        self.add(template)
        letters = self.cells[start:]
        del self.cells[start:]
        at = number = 0
        for found in _PLACEHOLDER.finditer(text_of(letters)):
            self.cells += letters[at : found.start()]
            first, at = letters[found.start()], found.end()
            span = range(first.span.start, letters[at - 1].span.stop)
            if found[2] in "%n":
                self.cells.append(Cell("%" if found[2] == "%" else "\n", first.literal, span))
                continue
            if (index := int(found[1]) - 1 if found[1] else number) not in range(len(values)):
                raise Unfit("the format's values are not written out")
            value = values[index]
            number += not found[1]
            before = len(self.cells)
            self.add(value)
            if [cell.value for cell in self.cells[before:]] == [value] and not found[1]:
                self.cells[before] = Cell(HOLE, first.literal, span, value)
        self.cells += letters[at:]


def _letters(literal: Node) -> list[Cell]:
    found = enumerate(literal.characters)
    return [Cell(char, literal, range(at, at + 1)) for at, (char, _) in found]

"""How many elements there are from a pointer to the end of what it points into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import Allocation, allocation, regrown
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import folded
from crs.platforms.native.templates.analysis.crash_context import CrashContext, passed
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import NONE, Node, expression, tight
from crs.platforms.native.templates.buffers import length_variables
from crs.platforms.native.templates.buffers.memory_access import split
from crs.platforms.native.templates.editing.statements import declare, like
from crs.platforms.templating.fix import Change, swap

_DEPTH = 4


@dataclass(frozen=True)
class Room:
    """The elements left in a buffer. `setup` has the changes that `size` needs to be in scope."""

    size: Sum
    score: float
    setup: tuple[Change, ...] = ()
    allocation: Allocation | None = None
    array: Node = NONE

    def with_size(self, size: Sum, factor: float = 1) -> "Room":
        return replace(self, size=size, score=self.score * factor)


def rooms(
    context: CrashContext, function: Function, pointer: str, at: Node, write: bool
) -> list[Room]:
    """Best first."""
    best: dict[Sum, Room] = {}
    for room in sorted(
        _Search(context, write).of(function, pointer, at, 0), key=lambda r: -r.score
    ):
        if all(function.sees(name, at) or room.setup for name in room.size.names):
            best.setdefault(folded(context.program, function, room.size), room)
    return list(best.values())[:3]


class _Search:
    def __init__(self, context: CrashContext, write: bool) -> None:
        self.context = context
        self.program = context.program
        self.write = write

    def of(self, function: Function, pointer: str, at: Node, depth: int) -> Iterator[Room]:
        node, kind = expression(pointer), self.program.type_of(function, pointer)
        if depth > _DEPTH or not node:
            return
        if kind.is_array:
            # A member with no length runs on to the end of its struct's allocation.
            if node.kind != "field_expression" or kind.levels[0] not in ("", "0", "1"):
                yield self._array(function, pointer)
            return
        if node.op == "&" and node.kind == "pointer_expression":
            yield Room(Sum.term(f"sizeof({node.first.text})"), 0.9)
            return
        yield from self._defined(function, pointer, at, depth)
        yield from starmap(Room, length_variables.implied(function, pointer, at, self.write))
        yield from starmap(Room, length_variables.ends(self.program, function, pointer, at))
        if node.kind == "field_expression" or (
            node.kind == "identifier" and pointer not in function.variables
        ):
            yield from starmap(
                Room, length_variables.counts(self.context, function, node, self.write)
            )
        if pointer in function.parameters:
            yield from self._parameter(function, pointer, depth)

    def _array(self, function: Function, pointer: str) -> Room:
        kind, crash = self.program.type_of(function, pointer), self.context.crash
        if kind.of_bytes:
            size = Sum.term(f"sizeof({pointer})")
        elif re.search(r"[A-Z]", kind.levels[0]):
            size = linear(kind.levels[0])
        else:
            size = Sum.term(f"sizeof({pointer}) / sizeof({tight(pointer)}[0])")
        named = not crash.variable or crash.variable.rpartition(".")[2] in expression(pointer).paths
        on_heap = crash.kind.startswith("heap") and pointer.isidentifier()
        name = self.program.declaration(function, expression(pointer))
        return Room(size, 0.2 if on_heap else 1 if named or "->" in pointer else 0.6, array=name)

    def _defined(self, function: Function, pointer: str, at: Node, depth: int) -> Iterator[Room]:
        """From the value that the function gave the pointer."""
        moves = flow.advanced(function, pointer)
        for number, store in enumerate(flow.definitions(function, pointer, at)[:3]):
            value, doubt = store.value.bare, 0.8**number
            if made := allocation(self.program, function, store.value):
                size = made.elements(self.program.type_of(function, pointer))
                start = self._start(function, pointer, store.node) if moves else pointer
                if size is not None and start:
                    size += Sum.term(start) - Sum.term(pointer)
                    lost = flow.carried(function, made.bytes, store.node, at) != made.bytes
                    may_differ = lost or not flow.dominates(store.node, at)
                    if len(made.bytes.terms) == 1 and regrown(function, pointer) and may_differ:
                        # The variable is kept up to date as the buffer grows.
                        if made.bytes.terms[0][1] == 1 and (
                            "realloc" not in made.call.callee or not lost
                        ):
                            yield Room(size, 1)
                    else:
                        yield Room(size, doubt * (0.4 if lost else 1), allocation=made)
                continue
            if value.kind == "assignment_expression":
                value = value["left"]
            elif value.kind == "call_expression" and re.search(r"(chr|str|brk|mem)$", value.callee):
                value, moves = value["arguments"].first, True
            base, offset = split(self.program, function, value)
            if base == pointer or base in flow.NULLS:
                continue
            for room in self.of(function, base, store.node, depth + 1):
                # The distance between the two is right however either has moved since.
                still = not moves and flow.carried(function, offset, store.node, at) == offset
                gone = offset if still else Sum.term(pointer) - Sum.term(base)
                if flow.advanced(function, base):
                    gone = Sum.term(pointer) - Sum.term(base)
                yield room.with_size(room.size - gone, 0.97 * doubt)

    def _start(self, function: Function, pointer: str, after: Node) -> str:
        """A variable that keeps where a moving pointer began."""
        keepers = (
            store.target
            for store in flow.stores(function)
            if (store.value.bare.text == pointer and store.node.start >= after.start)
            or store.value.bare is after
            if not flow.advanced(function, store.target)
        )
        return next(keepers, "")

    def _parameter(self, function: Function, pointer: str, depth: int) -> Iterator[Room]:
        lengths = length_variables.lengths(self.program, function, pointer, self.write)
        found = [Room(Sum.term(name), score) for name, score in lengths]
        found += self._from_caller(function, pointer, depth)
        if not flow.advanced(function, pointer):
            yield from found
            return
        start = self._start(function, pointer, function.parameter_list)
        for room in found:
            if any(flow.advanced(function, name) for name in room.size.names):
                # The length is counted down as the pointer moves.
                yield room
            elif start:
                yield room.with_size(room.size + Sum.term(start) - Sum.term(pointer))
            else:
                end = function.fresh("end", f"{pointer}_end")
                text = like(function.variables[pointer][0], end)
                added = declare(function, function.body.first, f"{text} = {pointer} + {room.size};")
                yield Room(
                    Sum.term(end) - Sum.term(pointer), room.score * 0.9, (*room.setup, added)
                )

    def _from_caller(self, function: Function, pointer: str, depth: int) -> Iterator[Room]:
        site, number = self.context.caller_of(function), function.parameters.index(pointer)
        if not site or site.function is function or len(site.call.arguments) <= number:
            return
        given = passed(function, site.call)
        calls = list(self.program.callers(function.name))
        for room in self._argument(site.function, site.call, number, depth)[:2]:
            inside = self._as_seen_inside(site.function, room.size, given)
            if inside is not None and not room.setup and inside.paths & set(function.parameters):
                yield replace(room, size=inside)
                continue
            others = [
                room
                if call is site.call
                else next(iter(self._argument(f, call, number, depth)), None)
                for f, call in calls
            ]
            sizes = {
                other and self._as_seen_inside(caller, other.size, {})
                for (caller, _), other in zip(calls, others, strict=True)
            }
            named = inside is not None and inside.terms
            if inside is not None and sizes == {inside}:
                yield replace(room, size=inside, score=room.score * (0.95 if named else 0.7))
            elif inside is not None:
                yield replace(room, size=inside, score=room.score * 0.4)
            if all(others) and "static" in function.head and not (named and sizes == {inside}):
                yield from self._new_parameter(function, pointer, calls, [o for o in others if o])

    def _argument(self, caller: Function, call: Node, number: int, depth: int) -> list[Room]:
        if len(call.arguments) <= number:
            return []
        base, offset = split(self.program, caller, call.arguments[number])
        found = [
            room.with_size(room.size - offset) for room in self.of(caller, base, call, depth + 1)
        ]
        return sorted((room for room in found if room.score > 0.5), key=lambda room: -room.score)

    def _as_seen_inside(self, caller: Function, size: Sum, given: dict[str, str]) -> Sum | None:
        """A size that the caller knows, in the names that the callee has."""
        for name, argument in given.items():
            if (value := linear(argument)).terms and not (size - value).terms:
                return Sum.term(name) + (size - value)
        inside = Sum(constant=size.constant)
        for text, factor in size.terms:
            sized = re.match(r"sizeof\(([^()]+)\)", text)
            kind = self.program.type_of(caller, sized[1]) if sized else None
            if kind and kind.is_array and kind.levels[0]:
                text = kind.levels[0]
            own = expression(text).paths & caller.variables.keys()
            for name, argument in given.items():
                owner = re.escape(argument.lstrip("&")) + (r"\." if argument[:1] == "&" else "->")
                if argument == text or re.fullmatch(rf"{owner}[\w.>-]+", text):
                    text = name if argument == text else re.sub(owner, f"{name}->", text)
                    own = set()
                    break
            if own:
                return None
            inside += linear(text) * factor
        return inside

    def _new_parameter(
        self,
        function: Function,
        pointer: str,
        calls: list[tuple[Function, Node]],
        sizes: list[Room],
    ) -> Iterator[Room]:
        """Have every caller say how large its buffer is."""
        source, number = function.source, function.parameters.index(pointer)
        lists = [
            node["parameters"]
            for root in source.declarations(function.name)
            for node in root.find("function_declarator")
            if node["declarator"].text == function.name
        ]
        mentions = len(re.findall(rf"\b{function.name}\b", source.code))
        if not calls or mentions != len(calls) + len(lists) + 1:
            return
        if any(len(parameters.children) <= number for parameters in lists):
            return
        name = function.fresh(f"{pointer}_size", f"{pointer}_room")
        changes = [change for room in sizes for change in room.setup]
        for parameters in [function.parameter_list, *lists]:
            end = parameters.children[number].end
            changes.append(Change(source, end, end, f", size_t {name}"))
        for (_, call), room in zip(calls, sizes, strict=True):
            argument = call.arguments[number]
            changes.append(swap(argument, f"{argument.text}, {room.size}"))
        yield Room(Sum.term(name), 0.85 * min(room.score for room in sizes), tuple(changes))

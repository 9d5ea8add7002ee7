"""The accesses that may be the reported overrun, each with the room that it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import folded
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import Node, tight
from crs.platforms.native.templates.buffers import length_variables, memory_access
from crs.platforms.native.templates.buffers.capacity import Room, rooms
from crs.platforms.native.templates.buffers.memory_access import Access

_TRIED = 10
_NEARBY = 4000


@dataclass(frozen=True)
class Overrun:
    """An access that may be the reported one, with one estimate of its room."""

    context: CrashContext
    function: Function
    access: Access
    room: Room
    score: float

    def excess_of(self, access: Access) -> Sum:
        """By how much an access to the same pointer passes the end."""
        kind = self.context.program.type_of(self.function, access.pointer)
        if not access.in_bytes or kind.of_bytes or not kind.levels or access.pointer[:1] == "&":
            return access.reach - self.room.size
        counted = access.length.in_elements
        if counted is not None:
            return access.offset + counted - self.room.size
        if kind.is_array and not access.offset.terms and not access.offset.constant:
            return access.length - Sum.term(f"sizeof({access.pointer})")
        left = tight(str(self.room.size - access.offset))
        return access.length - Sum.term(f"{left} * sizeof(*{access.pointer})")

    @cached_property
    def excess(self) -> Sum:
        return self.excess_of(self.access)

    @property
    def cause(self) -> str:
        verb = "write" if self.access.write else "read"
        return f"{self.function.name}() could {verb} past the end of `{self.access.pointer}`."

    def fold(self, value: Sum) -> Sum:
        return folded(self.context.program, self.function, value)

    def shortfall(self, access: Access) -> tuple[int, flow.Fact | None] | None:
        """How far past the end the checks so far let an access go, and the check that decides."""
        excess = self.fold(self.excess_of(access))
        if excess.number is not None:
            return excess.number, None
        gaps = [
            (gap, fact)
            for fact in flow.facts(self.function, access.node)
            if (gap := (excess - self.fold(fact.excess)).number) is not None
        ]
        return min(gaps, key=lambda gap: gap[0], default=None)

    @cached_property
    def siblings(self) -> list[Access]:
        """Every access to the pointer for which the same room holds, this one included."""
        program, function, own = self.context.program, self.function, self.access
        origin = [s.node for s in flow.definitions(function, own.pointer, own.node)][-1:]
        found = [own]
        for each in memory_access.accesses(program, function):
            if each.write != own.write or abs(each.node.start - own.node.start) > _NEARBY:
                continue
            other = (
                each
                if each.pointer == own.pointer
                else memory_access.followed(program, function, each)
            )
            if (
                other
                and other.pointer == own.pointer
                and other.node.op != "->"
                and not any((other.node, other.reach) == (seen.node, seen.reach) for seen in found)
                and all(function.sees(name, other.node) for name in self.room.size.names)
                and [s.node for s in flow.definitions(function, own.pointer, other.node)][-1:]
                == origin
            ):
                found.append(other)
        return sorted(found, key=lambda each: each.node.start)


def suspects(context: CrashContext) -> Iterator[tuple[Function, Access, float]]:
    """The accesses at the faulting line, and the same as each caller sees them."""
    program = context.program
    current: list[tuple[Access, float]] = []
    below: CrashSite | None = None
    for site, weight in context.frames(5):
        function = site.function
        if below:
            current = [
                (outer, score * doubt)
                for access, score in current
                for outer, doubt in _outside(context, below.function, access, site)
            ] or [(a, 0.6) for a in memory_access.at(program, function, site.call)]
        else:
            here = (
                each for node in site.nodes for each in memory_access.at(program, function, node)
            )
            current = [(access, _agreement(context, site, access)) for access in here]
        for access, score in list(current):
            for _ in range(3):
                if not (further := memory_access.followed(program, function, access)):
                    break
                current.append((access := further, score * 1.01))
        yield from ((function, access, score * weight) for access, score in current)
        below = site


def _outside(
    context: CrashContext, callee: Function, access: Access, site: CrashSite
) -> Iterator[tuple[Access, float]]:
    """An access as a call makes it: exactly, and as a pointer that is passed with a length."""
    program, call = context.program, site.call
    for lifted in memory_access.lifted(program, callee, access, site.function, call):
        yield lifted, 1
    origins = [access.pointer]
    origins += [
        n for s in flow.stores_to(callee, access.pointer) for n in linear(s.value).added[:1]
    ]
    given = dict(zip(callee.parameters, call.arguments, strict=False))
    for root in (name for name in origins if name in given and access.node.op != "->"):
        pointer, offset = memory_access.split(program, site.function, given[root])
        counts = sorted(
            length_variables.lengths(program, callee, root, access.write), key=lambda c: -c[1]
        )
        for name, score in counts[:1]:
            if name in given:
                length = linear(given[name])
                outer = Access(call, pointer, offset, length, access.write, count=given[name])
                yield replace(outer, indirect=True), max(score, 0.75)


def _agreement(context: CrashContext, site: CrashSite, access: Access) -> float:
    """How well an access agrees with the report."""
    crash = context.crash
    score = site.nearness(access.node)
    if crash.access and access.write != (crash.access == "write"):
        # `a[i] += 1` reads first.
        score *= (
            0.25 if access.in_bytes or access.node.parent.op == "=" else 0.6 + 0.3 * access.write
        )
    elif site.below and access.in_bytes:
        score = max(score, 0.9)
    return score


def overruns(context: CrashContext) -> list[Overrun]:
    found = [
        Overrun(context, function, access, room, score * room.score)
        for function, access, score in (suspects(context) if context.is_overrun else ())
        for room in rooms(context, function, access.pointer, access.node, access.write)
        if access.node.op != "->" or access.offset.terms or flow.advanced(function, access.pointer)
    ]
    found = [*map(_checked, found), *_unseen(context), *_strides(context)]
    return sorted(found, key=lambda each: -each.score)[:_TRIED]


def _checked(overrun: Overrun) -> Overrun:
    """Lower the score where the room is known and is not that of the reported object."""
    region, room = overrun.context.crash.region, overrun.room
    kind = overrun.context.program.type_of(overrun.function, overrun.access.pointer)
    size = overrun.fold(room.size).number
    whole = room.array.inside("declaration") or room.allocation
    if region and size and whole and kind.element.width and size * kind.element.width != region:
        return replace(overrun, score=overrun.score * 0.5)
    return overrun


def _unseen(context: CrashContext) -> Iterator[Overrun]:
    """Writes to an array inside a struct, which a sanitizer sees only by what they corrupt."""
    if not (context.is_overrun or context.crash.kind in ("SEGV", "bad-free")):
        return
    for function in context.guilty_functions or [site.function for site in context.stack[:2]]:
        for access in memory_access.accesses(context.program, function):
            member = "." in access.pointer or "->" in access.pointer
            suspect = not context.guilty or context.is_guilty(access.node)
            if member and access.write and suspect and access.reach.terms:
                for room in rooms(context, function, access.pointer, access.node, True):
                    corrupted = context.crash.kind in ("SEGV", "bad-free") and not context.is_null
                    overrun = Overrun(context, function, access, room, 0.8 if corrupted else 0.4)
                    gap = overrun.shortfall(access) if room.array else (0, None)
                    if gap is None or gap[0] > 0:
                        yield overrun


def _strides(context: CrashContext) -> Iterator[Overrun]:
    """A cursor that moves by a length from the input, which is then trusted wherever it goes."""
    if not context.is_overrun or context.crash.access == "write":
        return
    program = context.program
    for function in context.suspects:
        bytes_read = [a for a in memory_access.accesses(program, function, 2) if not a.write]
        for store in flow.stores(function):
            step = store.step
            if context.guilty and function not in context.guilty_functions:
                break
            if not step or not step.added or store.node.role == "update":
                continue
            if program.type_of(function, store.target).levels:
                pointer, offset = store.target, Sum()
            elif indexed := [a for a in bytes_read if a.offset.factor(store.target) == 1]:
                pointer, offset = indexed[0].pointer, Sum.term(store.target)
            else:
                continue
            given = [s for name in step.added for s in flow.definitions(function, name, store.node)]
            if any(re.search(r"str(n?len|c?spn)|printf", s.value.text) for s in given):
                continue
            access = Access(_first_use(function, store, given), pointer, offset, step, False)
            for room in rooms(context, function, pointer, access.node, False)[:1]:
                near = any(site.function is function for site in context.stack[:3])
                overrun = Overrun(
                    context, function, access, room, room.score * (0.75 if near else 0.65)
                )
                gap = overrun.shortfall(access)
                if gap is None or gap[0] > 0:
                    yield overrun


def _first_use(function: Function, stride: flow.Assignment, given: list[flow.Assignment]) -> Node:
    """The first statement to use the length with the cursor where it is at the stride."""
    first = stride.node.statement
    lengths = stride.step.paths if stride.step else set()
    for earlier in reversed([s for s in first.siblings if s.end <= first.start]):
        changed = flow.changed_in(function, earlier)
        if stride.target in changed or changed & lengths or any(s.node in earlier for s in given):
            break
        if earlier.paths & lengths and not flow.ends_in_jump(earlier["consequence"]):
            first = earlier
    return first

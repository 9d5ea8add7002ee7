"""A crash, placed in the code."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from crs.challenge.challenge import Location
from crs.domain import Crash
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import NONE, Node

_FRAMES = 8
_NULL_PAGE = 1 << 16


@dataclass(frozen=True)
class CrashSite:
    """A stack frame, placed in the code. `call` leads to the frame below, if the line shows it."""

    function: Function
    line: int
    column: int = 0
    below: str = ""

    @cached_property
    def nodes(self) -> list[Node]:
        """What starts on the line, or holds the reported column."""
        source = self.function.source
        if not self.line:
            return self.function.body.all
        start, end = source.start_of(self.line), source.start_of(self.line + 1)
        on_line = [node for node in self.function.body.all if start <= node.start < end]
        around = [
            n for n in self.point.upward() if n.kind.endswith("expression") and n.start < start
        ]
        return [*around, *on_line]

    @cached_property
    def point(self) -> Node:
        """The smallest node at the reported column, or else the line's first."""
        source, nodes = self.function.source, self.function.body.all
        if not self.line:
            return self.function.body.last
        if not self.column:
            return next((n for n in nodes if n.start >= source.start_of(self.line)), NONE)
        at = source.offset_of(self.line, self.column)
        return next((n for n in reversed(nodes) if n.start <= at < n.end), NONE)

    @cached_property
    def call(self) -> Node:
        calls = [n for n in self.nodes if n.kind == "call_expression" and n.bare is n]
        named = [call for call in calls if call.callee and self.below.endswith(call.callee)]
        return max(named or calls, key=self.nearness, default=NONE)

    @property
    def evaluated(self) -> Node:
        """The statement, or only its condition if it has one."""
        return self.point.statement["condition"] or self.point.statement

    def nearness(self, node: Node) -> float:
        """How well the column points at a node. It marks a load's start and a store's `=`."""
        if not self.column:
            return 0.9
        point = self.point
        if point.kind in ("assignment_expression", "update_expression"):
            return 1 if node is point.first.bare else 0.8 if node in point else 0.5
        if point.start == node.start or point is node or point.parent is node:
            return 1
        return 0.8 if point in node or node in point else 0.5


@dataclass(frozen=True)
class CrashContext:
    """A crash with its three stacks, and the code that templates may change.

    `guilty` holds the guilty commit's lines that are left, by path. `touched` names the functions
    that it changed, since later commits may have rewritten them.
    """

    program: CProgram
    crash: Crash
    stack: Sequence[CrashSite]
    freed: Sequence[CrashSite] = ()
    allocated: Sequence[CrashSite] = ()
    guilty: Mapping[str, Set[int]] = field(default_factory=dict)
    touched: Sequence[str] = ()

    @staticmethod
    def of(
        program: CProgram,
        crash: Crash,
        stacks: Sequence[Sequence[Location]],
        guilty: Mapping[str, Set[int]],
        touched: Sequence[str] = (),
    ) -> "CrashContext":
        """`stacks` are those of the crash, the free and the allocation."""
        stack, freed, allocated = (_place(program, crash, each) for each in stacks)
        return CrashContext(program, crash, stack, freed, allocated, guilty, touched)

    @property
    def is_null(self) -> bool:
        address = self.crash.address
        return "null" in self.crash.kind or (
            self.crash.kind == "SEGV" and (address is None or address < _NULL_PAGE)
        )

    @property
    def is_overrun(self) -> bool:
        kinds = r"buffer-|out-of-bounds|negative-size|unknown-crash|object-size|poison|overlap"
        wild = self.crash.kind in ("SEGV", "BUS", "pointer-overflow") and not self.is_null
        return wild or bool(re.search(kinds, self.crash.kind))

    @property
    def is_freed(self) -> bool:
        return self.crash.kind in ("heap-use-after-free", "double-free")

    @property
    def moved(self) -> bool:
        """Whether it was `realloc` that freed the object."""
        return any("realloc" in frame.function.lower() for frame in self.crash.freed[:2])

    def is_guilty(self, node: Node) -> bool:
        return node.is_on(self.guilty)

    @cached_property
    def guilty_functions(self) -> list[Function]:
        sources = (self.program.units.get(path) for path in self.guilty)
        found = (
            source.function_at(line)
            for source in sources
            if source
            for line in sorted(self.guilty[source.path])[:2000]
        )
        named = map(self.program.function, self.touched[:30])
        return [function for function in dict.fromkeys([*found, *named]) if function][:30]

    @cached_property
    def suspects(self) -> list[Function]:
        """The functions near the top of any of the stacks, and those of the guilty commit."""
        sites = [*self.stack[:3], *self.freed[:3], *self.allocated[:2]]
        return list(dict.fromkeys([*(site.function for site in sites), *self.guilty_functions]))

    def caller_of(self, function: Function) -> CrashSite | None:
        pairs = pairwise(self.stack)
        return next((above for site, above in pairs if site.function is function), None)

    def same_call(self, function: Function) -> CrashSite | None:
        """Where a function is at the crash, if that may be the very call in which it freed."""
        for number, site in enumerate(self.stack):
            for then, freeing in enumerate(self.freed):
                callers = (*self.stack[number + 1 :][:1], *self.freed[then + 1 :][:1])
                above = {(each.function, each.line) for each in callers}
                if site.function is freeing.function is function and len(above) < 2:
                    return site
        return None

    def frames(self, depth: int = 4) -> Iterator[tuple[CrashSite, float]]:
        """The top of the stack, each frame with a weight that falls with its depth."""
        return ((site, 0.85**number) for number, site in enumerate(self.stack[:depth]))


def _place(program: CProgram, crash: Crash, locations: Sequence[Location]) -> list[CrashSite]:
    frames = [*crash.stack, *crash.freed, *crash.allocated]
    sites = []
    for location in locations[:_FRAMES]:
        source = program.units.get(location.path)
        # An optimiser may merge two lines, and then only the function is known.
        named = (f for f in source.functions if f.name == location.function) if source else iter(())
        if source and (
            function := source.function_at(location.line) if location.line else next(named, None)
        ):
            name = re.escape(location.path.rpartition("/")[2])
            column = re.search(rf"\b{name}:{location.line}:(\d{{1,5}})", crash.text)
            below = (
                inner.function
                for inner, frame in pairwise(frames)
                if (frame.function, frame.line) == (location.function, location.line)
            )
            sites.append(
                CrashSite(function, location.line, int(column[1]) if column else 0, next(below, ""))
            )
    return sites


def passed(callee: Function, call: Node) -> dict[str, str]:
    """What a call gives each parameter."""
    return dict(zip(callee.parameters, (each.bare.text for each in call.arguments), strict=False))


def pointers(context: CrashContext, site: CrashSite) -> list[tuple[Node, float]]:
    """The pointers that a line goes through, the likeliest to be the bad one first."""
    program, function = context.program, site.function
    found: dict[str, tuple[Node, float]] = {}

    def add(node: Node, score: float) -> None:
        node = node.bare
        while node.kind in ("binary_expression", "update_expression") or node.op == "&":
            node = node.first.bare
            if node.kind == "subscript_expression" and node.parent.op == "&":
                node = node["argument"].bare
        kind = program.type_of(function, node)
        never_null = kind.is_array or kind.width or node.kind.endswith("literal")
        if never_null or node.inside("sizeof_expression") or not node:
            return
        if score > found.get(node.text, (node, 0.0))[1]:
            found[node.text] = node, score

    for node in site.nodes:
        is_star = (node.kind, node.op) == ("pointer_expression", "*")
        if is_star or node.op == "->" or node.kind == "subscript_expression":
            exact = site.point is node["field"] or site.nearness(node) == 1
            score = 1 if exact else 0.8 * site.nearness(node)
            add(node["argument"], score * (0.6 if site.below else 1))
        elif node.kind == "call_expression" and node.bare is node:
            macro = program.macro(node.callee)
            for argument in node.arguments if (site.below and node is site.call) or macro else ():
                add(argument, 1)
            if node["function"].kind != "identifier" or node.callee in function.variables:
                is_wild = context.crash.stack and not context.crash.stack[0].function
                add(node["function"], 1.1 if is_wild else 0.3)
    return sorted(found.values(), key=lambda each: -each[1])

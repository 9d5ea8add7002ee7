"""One crash as the templates see it: its three stacks, and the functions around them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from crs.code.symbols import plain_name
from crs.domain import Crash, Frame
from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import Expression
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.editing.comparisons import Comparison, any_of
from crs.platforms.native.editing.guards import guarded
from crs.platforms.templating.fix import NO_DOUBT, Change, Doubt, Fix

_NULL_PAGE = 1 << 16
_OVERRUNS = re.compile(r"buffer-|out-of-bounds|negative-size|unknown-crash|object-size|poison")
_HOISTED = Doubt(0.6, "its check also runs where the access would not")


@dataclass(frozen=True)
class Site:
    """A frame of a stack: what its function was evaluating, and the call that it was in, if any."""

    evaluated: Node
    call: Node

    @property
    def function(self) -> Node:
        return scope.function_of(self.evaluated)


def sites(evaluated: Iterable[Node], stack: Sequence[Frame]) -> list[Site]:
    names = {plain_name(frame.function) for frame in stack}
    found: list[Site] = []
    for node in evaluated:
        calls = node.find(*CALLS, "CXXDeleteExpr")
        inner = [each for each in calls if found and each.callee == found[-1].function.name]
        named = [each for each in calls if any(n.endswith(each.callee or "delete") for n in names)]
        found.append(Site(node, next(iter(inner or named or calls), node[len(node.children)])))
    return found


@dataclass(frozen=True)
class CrashContext:
    """`guilty` has the lines of the introducing commit, and `suspects` the functions with them."""

    crash: Crash
    stack: Sequence[Site]
    freed: Sequence[Site]
    allocated: Sequence[Site]
    guilty: Mapping[str, Set[int]]
    suspects: Sequence[Node]

    @property
    def is_null(self) -> bool:
        kind, address = self.crash.kind, self.crash.address or 0
        return "null" in kind or (kind == "SEGV" and address < _NULL_PAGE)

    @property
    def is_overrun(self) -> bool:
        wild = self.crash.kind in ("SEGV", "BUS", "pointer-overflow") and not self.is_null
        return wild or bool(_OVERRUNS.search(self.crash.kind))

    @property
    def is_freed(self) -> bool:
        return self.crash.kind in ("heap-use-after-free", "double-free")

    @property
    def is_unset(self) -> bool:
        return "uninitialized" in self.crash.kind

    @property
    def moved(self) -> bool:
        """Whether the object was freed by being reallocated."""
        return any("realloc" in frame.function for frame in self.crash.freed[:6])

    @cached_property
    def near(self) -> list[Node]:
        """The functions that the mistake is most likely in."""
        shown = (site.function for site in (*self.stack[:3], *self.allocated[:2]))
        return list(dict.fromkeys([*shown, *self.suspects]))

    @cached_property
    def functions(self) -> list[Node]:
        """Those of every unit that the stacks or the introducing commit touch."""
        shown = (site.function for site in (*self.stack, *self.freed, *self.allocated))
        units = dict.fromkeys(each.unit for each in (*shown, *self.suspects))
        found = {(f.source, f.start): f for unit in reversed(units) for f in unit.functions}
        return list(found.values())[::-1]

    @cached_property
    def assignments(self) -> list[flow.Assignment]:
        return [each for function in self.functions for each in flow.assignments(function)]

    def callee(self, call: Node) -> Node | None:
        return next((each for each in self.functions if each.name == call.callee), None)

    def use_in(self, function: Node) -> Site | None:
        return next((site for site in self.stack if site.function is function), None)

    def argument_for(self, parameter: Node) -> Node | None:
        """What the caller on the crash's stack gave for a parameter, or for `this`."""
        function, position = scope.function_of(parameter), flow.position(parameter)
        for site, caller in zip(self.stack, self.stack[1:], strict=False):
            if site.function is function and caller.call.kind in CALLS:
                if parameter.uncast.kind == "CXXThisExpr":
                    return caller.call[0].bare[0] or None
                return None if position is None else caller.call[position + 1] or None
        return None

    def is_guilty(self, node: Node) -> bool:
        lines = range(node.line, node.source.line_of(node.end) + 1)
        return any(line in self.guilty.get(node.source.path, ()) for line in lines)

    def fix(
        self, changes: Iterable[Change], how: str, score: float, doubt: Doubt = NO_DOUBT
    ) -> Fix:
        """Its explanation has only what the report shows, and `how` the patch changes the code."""
        stacks = {"is reported": self.stack, "was freed": self.freed}
        places = [
            f"{what} in {site.function.name} ({site.evaluated.source.path}:{site.evaluated.line})"
            for what, stack in stacks.items()
            for site in stack[:1]
        ]
        seen = f"The {self.crash.kind} {', and the object '.join(places)}. " * bool(self.stack)
        return Fix(tuple(changes), f"{seen}The patch {how}.", score, doubt)

    def guards(
        self,
        at: Node,
        tests: Sequence[Comparison],
        operands: Sequence[Expression],
        score: float,
        doubt: Doubt = NO_DOUBT,
    ) -> Iterator[Fix]:
        """Fixes that keep a node from being evaluated if any of the tests holds."""
        if not (statement := next(iter(scope.enclosing_statements(at)), None)):
            return
        operands_of = scope.operands_of(scope.condition_of(statement))
        inside = [each for each in operands_of if at in each and each.is_written]
        first = statement.kind in ("IfStmt", "SwitchStmt") and inside[:1] == operands_of[:1]
        places = [*inside * (statement.kind != "SwitchStmt"), *[statement] * (first or not inside)]
        between = takewhile(lambda each: each is not next(iter(inside), statement), at.upward())
        if any(map(scope.is_conditional, between)):
            doubt = min(doubt, _HOISTED)
        for way in (way for place in places for way in guarded(place, tests, operands)):
            how = f"checks for `{any_of(tests)}`, and {way.how}"
            yield self.fix(way.changes, how, score * 0.85**way.cost, min(doubt, way.doubt))


def statement_of(node: Node) -> Node:
    """False for a node in no statement that is written out."""
    return next(iter(scope.enclosing_statements(node)), node[len(node.children)])


def is_alone(node: Node) -> bool:
    """Whether an expression is all of its statement."""
    return statement_of(node).uncast is node


def siblings(statement: Node) -> list[Node]:
    """The statements of its block, itself among them."""
    block = next(
        (n for n in statement.upward() if n is not statement and n.kind not in scope.LABELS), None
    )
    inside = block.children if block and block.kind == "CompoundStmt" else [statement]
    return [scope.unlabelled(each) for each in inside]

"""A finding, placed in the Java code."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from crs.domain import Crash
from crs.platforms.jvm.templates.analysis.symbols import JavaFile, JavaProgram, callee
from crs.platforms.jvm.templates.analysis.syntax import CALLS, NONE, Node

_SINK_DEPTH = 3


@dataclass(frozen=True)
class CrashSite:
    """A stack frame, placed in the code."""

    unit: JavaFile
    line: int

    @cached_property
    def nodes(self) -> list[Node]:
        """The expressions of the line's statements, those that touch the line first.

        javac gives a statement of several lines few line numbers.
        """
        start, end = self.unit.start_of(self.line), self.unit.start_of(self.line + 1)
        on_line = [node for node in self.unit.root.all if start <= node.start < end]
        statements = dict.fromkeys(each.statement for each in on_line if each.statement)
        rest = [n for each in statements for n in each.all if n.statement is each]
        touching = [node for node in rest if node.start < end and node.end > start]
        return list(dict.fromkeys([*touching, *on_line, *rest]))

    @property
    def method(self) -> Node:
        return next((each.method for each in self.nodes if each.method), NONE)


@dataclass(frozen=True)
class CrashContext:
    """A crash with its stack, the code that templates may change, and what describes that.

    `guilty` holds the guilty commit's lines that are left, and `added` all the text that it added.
    `documents` are the tests and documents by path, and `harness` is the text of the finding's.
    `way` says which of a method's ways of failing a fix is to use: 0 is the likeliest.
    """

    program: JavaProgram
    crash: Crash
    stack: Sequence[CrashSite]
    guilty: Mapping[str, Set[int]] = field(default_factory=dict)
    commit_message: str = ""
    documents: Mapping[str, str] = field(default_factory=dict)
    harness: str = ""
    added: str = ""
    way: int = 0

    def sinks(self, names: str) -> Iterator[Node]:
        """The calls out of the project by these names, in the innermost frame that has any."""
        for site in self.stack[:_SINK_DEPTH]:
            if found := [node for node in site.nodes if node.is_call(names) and not callee(node)]:
                yield from found
                return

    def call_of(self, method: Node) -> Node:
        """The call on the stack that led into a method."""
        for site, above in zip(self.stack, self.stack[1:], strict=False):
            if site.method is method:
                for node in above.nodes:
                    if node.kind in CALLS and node.name == method.name:
                        return node
        return NONE

    def is_guilty(self, node: Node) -> bool:
        return node.is_on(self.guilty)

    @cached_property
    def units(self) -> list[JavaFile]:
        """The files of the stack and of the guilty commit."""
        changed = (self.program.units.get(path) for path in self.guilty)
        return list(dict.fromkeys([*(site.unit for site in self.stack), *filter(None, changed)]))

"""A crash's stack frames, placed in clang's syntax trees."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain

from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.code.text import encode
from crs.crash.signature import project_frames
from crs.domain import BuildSpec, Crash, Frame, Patch
from crs.platforms.native.clang import scope
from crs.platforms.native.clang.commands import is_unit
from crs.platforms.native.clang.compiler import Compiler, head_recording
from crs.platforms.native.clang.hazards import hazards
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.templating.bug import Bug, own_files
from crs.platforms.templating.families import diff_of
from crs.platforms.templating.fix import Change, Fix
from crs.platforms.templating.source import Source

FRAMES = 7
_UNOPTIMISED = "#pragma clang optimize off\n#line 1\n"


class Stacks:
    """Finds the frames that lie in the files of one `source` which a patch may change."""

    def __init__(self, bug: Bug, compiler: Compiler, source: str) -> None:
        self.source = source
        self._challenge = bug.challenge
        self.compiler = compiler
        self._is_own = own_files(bug, source)
        self._near = [(source, place.path) for place in self._own(bug.reproducers[0].crash.stack)]

    def evaluated(self, stack: Sequence[Frame], report: str = "") -> Iterator[Node]:
        """What each function near the top of a stack was evaluating."""
        places = self._own(project_frames(stack))
        callers = [(self.source, place.path) for place in places] + self._near
        for place in list(dict.fromkeys(places))[:FRAMES]:
            file = self.source, place.path
            name = re.escape(place.path.rpartition("/")[2])
            column = re.search(rf"\b{name}:{place.line}:(\d{{1,5}})", report)
            line = place.line or self._last_line(place)
            if function := self.compiler.function(file, line, callers):
                found = evaluated_at(function, line, int(column[1]) if column else 0)
                yield from filter(None, [found if place.line else scope.body_of(function)])

    def _last_line(self, place: Location) -> int:
        """Of a frame's function, for a build with no line numbers."""
        text = self.compiler.source((place.source, place.path)).text
        function = self._challenge.parse(place.path, encode(text)).function(place.function)
        return function.last if function else 0

    def functions(self, lines: Mapping[str, Set[int]]) -> list[Node]:
        """Those with any of some lines, which are given by path."""
        files = [(self.source, path) for path in lines if self._is_own(path)]
        found = (
            self.compiler.function(file, line, [*self._near, *files])
            for file in files
            for line in sorted(lines[file[1]])
            if is_unit(file[1])
        )
        return list(dict.fromkeys(filter(None, found)))

    def variable(self, crash: Crash) -> Node | None:
        """The declaration of the local or global that a report names."""
        nodes = list(self.evaluated(crash.stack))
        own = (each for node in nodes for each in scope.function_of(node).find("VarDecl"))
        shared = (each for node in nodes for each in node.unit.variables)
        return next((each for each in chain(own, shared) if each.name == crash.variable), None)

    def compiles(self, changes: Sequence[Change]) -> bool:
        texts = Fix(tuple(changes), "", 0).texts()
        return texts is not None and not self._errors(texts)

    def _errors(self, texts: dict[Source, str]) -> dict[int, str]:
        files = {(self.source, source.path): text for source, text in texts.items()}
        return self.compiler.errors(files, self._near)

    def _own(self, stack: Sequence[Frame]) -> list[Location]:
        places = self._challenge.locate(stack)
        return [each for each in places if each.source == self.source and self._is_own(each.path)]


def with_lines(bug: Bug, builds: BuildManager) -> Bug:
    """Where the optimiser has lost the faulting line, the reports of a build without it."""
    found = []
    for each in bug.reproducers:
        top = bug.challenge.locate(project_frames(each.crash.stack))[:1]
        lost = top and not top[0].line and own_files(bug, top[0].source)(top[0].path)
        if lost and head_recording(builds):
            source = Compiler.of_head(builds).source((top[0].source, top[0].path))
            diff = diff_of({source: _UNOPTIMISED + source.text.removeprefix("\ufeff")})
            spec = BuildSpec(patches=(Patch(source=top[0].source, diff=diff),))
            (replay,) = builds.replay_cached(spec, each.harness, [each.data])
            same = replay.crash and replay.crash.kind == each.crash.kind
            found.append(each.replace(crash=replay.crash) if same else each)
        else:
            found.append(each)
    return replace(bug, reproducers=found)


def evaluated_at(function: Node, line: int, column: int) -> Node | None:
    """The statement, or the condition of one, that a stack frame names."""
    source = function.source
    at = source.offset_of(line, column) if column else -1
    nodes = [each for each in scope.body_of(function).all if each.start >= 0]
    around = [each for each in nodes if each.start <= at < each.end]
    on_line = [n for n in nodes if n.line == line and not n.kind.endswith("Stmt")]
    risky = [each for each in on_line if hazards(each)]
    for node in (*around[-1:], *risky[:1], *on_line[:1]):
        for statement in scope.enclosing_statements(node)[:1]:
            if not scope.branches_of(statement) or not statement[0].is_written:
                return statement
            return next((each for each in statement.children if node in each), statement)
    return None

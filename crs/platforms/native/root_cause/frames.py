"""A crash's stack frames, placed in clang's syntax trees."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import structlog

from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.crash.signature import own_frames, project_frames
from crs.domain import Crash, Frame
from crs.platforms.native.clang.compiler import Compiler
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause import instrument, points, scope
from crs.platforms.native.root_cause.allocations import allocation
from crs.platforms.native.root_cause.hazards import ZeroOperand
from crs.platforms.native.root_cause.points import Point
from crs.platforms.templating.bug import Bug, own_files
from crs.platforms.templating.fix import Change, Fix, Unfit
from crs.platforms.templating.source import Source

log = structlog.get_logger()

_FRAMES = 7
_ALLOCATION_DEPTH = 2
_PRUNINGS = 4


class Frames:
    """Finds the frames that lie in the files of one `source` which a patch may change."""

    def __init__(self, bug: Bug, compiler: Compiler, source: str) -> None:
        self.source = source
        self._challenge = bug.challenge
        self.compiler = compiler
        self._is_own = own_files(bug, source)
        self._near = [(source, place.path) for place in self._own(bug.reproducers[0].crash.stack)]

    @staticmethod
    def of(bug: Bug, builds: BuildManager) -> "Frames | None":
        """None with no recorded build, or under MemorySanitizer, which would report the probes."""
        crash, compiler = bug.reproducers[0].crash, Compiler.of_head(builds)
        places = bug.challenge.locate(own_frames(crash.stack))
        own = [each for each in places if own_files(bug, each.source)(each.path)]
        suits = crash.tool != "MemorySanitizer"
        return Frames(bug, compiler, own[0].source) if compiler and own and suits else None

    def outermost(self, crash: Crash) -> Location:
        return self._own(crash.stack)[-1]

    def place(self, crash: Crash) -> Location | None:
        """The line at fault. A fault in a probe has none."""
        found = next(iter(self._own(own_frames(crash.stack))), None)
        return found if found and found.line < instrument.FIRST_LINE else None

    def function_name(self, crash: Crash) -> str:
        return found.function if (found := self.place(crash)) else ""

    def evaluated(self, stack: Sequence[Frame], report: str = "") -> Iterator[Node]:
        """What each function near the top of a stack was evaluating."""
        places = self._own(project_frames(stack))
        callers = [(self.source, place.path) for place in places] + self._near
        for place in list(dict.fromkeys(places))[:_FRAMES]:
            file = self.source, place.path
            name = re.escape(place.path.rpartition("/")[2])
            column = re.search(rf"\b{name}:{place.line}:(\d{{1,5}})", report)
            if function := self.compiler.function(file, place.line, callers):
                found = points.evaluated_at(function, place.line, int(column[1]) if column else 0)
                yield from filter(None, [found])

    def points(self, crash: Crash, frames: int = _FRAMES) -> list[Point]:
        found: dict[tuple[Source, int, int], Point] = {}
        made = list(self.evaluated(crash.allocated, crash.text))
        sizes = [
            c
            for node in made[:2]
            for c in points.named_constants(scope.function_of(node), node)[:3]
        ]
        for depth, node in enumerate(islice(self.evaluated(crash.stack, crash.text), frames)):
            for point in points.points(node, depth, sizes)[: None if depth < 3 else 4]:
                found.setdefault((node.source, point.node.start, point.node.end), point)
        # A size that is wrong is best refused where it is allocated.
        if frames > _ALLOCATION_DEPTH and (allocated := allocation(made)):
            is_empty = crash.region is not None and crash.region <= 1
            risks = [ZeroOperand(allocated.size, allocated.value)] * is_empty
            for point in points.points(allocated.size, _ALLOCATION_DEPTH, sizes, risks)[:4]:
                point.on_stack = False
                found.setdefault((point.node.source, point.node.start, point.node.end), point)
        return list(found.values())[: instrument.MOST_POINTS]

    def variable(self, crash: Crash) -> Node | None:
        """The declaration of the local or global that a report names."""
        nodes = list(self.evaluated(crash.stack))
        own = (each for node in nodes for each in scope.function_of(node).find("VarDecl"))
        shared = (each for node in nodes for each in node.unit.variables)
        return next((each for each in chain(own, shared) if each.name == crash.variable), None)

    def accepted(self, wanted: Sequence[Point], changes: Sequence[Change]) -> list[Point]:
        """The points, less what the compiler refuses of them, such as a private member."""
        kept = list(wanted)
        for _ in range(_PRUNINGS):
            try:
                errors = self._errors(instrument.instrumented(kept, changes))
            except Unfit:
                break
            if not errors:
                return kept
            log.debug("the compiler refuses some probes", detail=errors[min(errors)])
            fewer = instrument.without(kept, errors)
            # An error that names no probe may be any point's, so the outer ones go.
            kept = fewer if min(errors) >= instrument.FIRST_LINE else fewer[: len(fewer) // 2]
        return []

    def compiles(self, changes: Sequence[Change]) -> bool:
        texts = Fix(tuple(changes), "", 0).texts()
        return texts is not None and not self._errors(texts)

    def _errors(self, texts: dict[Source, str]) -> dict[int, str]:
        files = {(self.source, source.path): text for source, text in texts.items()}
        return self.compiler.errors(files, self._near)

    def _own(self, stack: Sequence[Frame]) -> list[Location]:
        places = self._challenge.locate(stack)
        return [each for each in places if each.source == self.source and self._is_own(each.path)]

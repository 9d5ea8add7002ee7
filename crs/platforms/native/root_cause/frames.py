"""The probes for the frames of a crash's stack."""

from collections.abc import Sequence
from itertools import islice

import structlog

from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.crash.signature import own_frames
from crs.domain import Crash
from crs.platforms.native.clang import scope
from crs.platforms.native.clang.compiler import Compiler, head_recording
from crs.platforms.native.clang.hazards import ZeroOperand, in_callee
from crs.platforms.native.clang.stacks import FRAMES, Stacks
from crs.platforms.native.root_cause import instrument, points
from crs.platforms.native.root_cause.allocations import allocation
from crs.platforms.native.root_cause.points import Point
from crs.platforms.templating.bug import Bug, own_files
from crs.platforms.templating.fix import Change, Unfit
from crs.platforms.templating.source import Source

log = structlog.get_logger()

_ALLOCATION_DEPTH = 2
_PRUNINGS = 4


class Frames(Stacks):
    """The stacks of a build that can be made again with probes."""

    @staticmethod
    def of(bug: Bug, builds: BuildManager) -> "Frames | None":
        """None with no recorded build, or under MemorySanitizer, which would report the probes."""
        crash = bug.reproducers[0].crash
        places = bug.challenge.locate(own_frames(crash.stack))
        own = [each for each in places if own_files(bug, each.source)(each.path)]
        suits = own and crash.tool != "MemorySanitizer" and head_recording(builds)
        return Frames(bug, Compiler.of_head(builds), own[0].source) if suits else None

    def outermost(self, crash: Crash) -> Location:
        return self._own(crash.stack)[-1]

    def place(self, crash: Crash) -> Location | None:
        """The line at fault. A fault in a probe has none."""
        found = next(iter(self._own(own_frames(crash.stack))), None)
        return found if found and found.line < instrument.FIRST_LINE else None

    def function_name(self, crash: Crash) -> str:
        return found.function if (found := self.place(crash)) else ""

    def points(self, crash: Crash, frames: int = FRAMES) -> list[Point]:
        found: dict[tuple[Source, int, int], Point] = {}
        made = list(self.evaluated(crash.allocated, crash.text))
        sizes = [
            c
            for node in made[:2]
            for c in points.named_constants(scope.function_of(node), node)[:3]
        ]
        used = list(islice(self.evaluated(crash.stack, crash.text), frames))
        for depth, node in enumerate(used):
            passed = list(in_callee(node, scope.function_of(used[0]))) if depth == 1 else []
            for point in points.points(node, depth, sizes, passed)[: None if depth < 3 else 4]:
                found.setdefault((node.source, point.node.start, point.node.end), point)
        # A size that is wrong is best refused where it is allocated.
        if frames > _ALLOCATION_DEPTH and (allocated := allocation(made, used[:2])):
            is_empty = crash.region is not None and crash.region <= 1
            risks = [ZeroOperand(allocated.size, allocated.value)] * is_empty
            for point in points.points(allocated.size, _ALLOCATION_DEPTH, sizes, risks)[:4]:
                point.on_stack = False
                found.setdefault((point.node.source, point.node.start, point.node.end), point)
        return list(found.values())[: instrument.MOST_POINTS]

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

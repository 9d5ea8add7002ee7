"""The values at a line of C or C++, read with the probes of root-cause analysis."""

from collections.abc import Sequence

from crs.build.manager import BuildManager
from crs.platforms.line_values import NoValues, Values, Watch
from crs.platforms.native.clang import scope
from crs.platforms.native.clang.compiler import Compiler, head_recording
from crs.platforms.native.clang.expressions import Expression
from crs.platforms.native.clang.stacks import evaluated_at
from crs.platforms.native.root_cause.frames import Frames
from crs.platforms.native.root_cause.instrument import UNKNOWN, Slot, slots
from crs.platforms.native.root_cause.points import Point, point_before
from crs.platforms.native.root_cause.probe_runner import build_with_probes
from crs.platforms.templating.bug import Bug

_SECONDS = 10


def values_at(bug: Bug, builds: BuildManager, watch: Watch) -> list[Values]:
    crash, source = bug.reproducers[0].crash, watch.place[0]
    if crash.tool == "MemorySanitizer":
        raise NoValues("MemorySanitizer would report the probes")
    if not head_recording(builds):
        raise NoValues("this project's build is not recorded")
    if watch.patch and watch.patch.source != source:
        raise NoValues("the file is not in the patch's source")
    compiler = Compiler.of_head(builds)
    compiler = compiler.patched(watch.patch) if watch.patch else compiler
    callers = [(each.source, each.path) for each in bug.challenge.locate(crash.stack)]
    function = compiler.function(watch.place, watch.line, callers)
    node = evaluated_at(function, watch.line, 0) if function else None
    if not (node and (statements := scope.enclosing_statements(node))):
        raise NoValues("that line has no expression of a function that is built")
    points = Frames(bug, compiler, source).accepted([point_before(statements[0], node)], ())
    if not points:
        raise NoValues("the compiler refuses a probe there")
    runner = build_with_probes(builds, watch.harness, compiler, source, points, (), _SECONDS)
    if not (runner and (runs := runner.run([watch.data], _SECONDS))):
        raise NoValues("the program does not build or start with a probe")
    return [_read(points[0], row) for row in runs[0].rows.get(0, ())]


def _read(point: Point, row: Sequence[int]) -> Values:
    known = {slot: n for slot, n in zip(slots(point), row, strict=False) if n != UNKNOWN}
    named = (each for each in point.distance if not each.text.lstrip("-").isdigit())
    return {each.text: _shown(each, known) for each in named if Slot(each) in known}


def _shown(expression: Expression, known: dict[Slot, int]) -> str:
    value = known[Slot(expression)]
    if not expression.type.is_address:
        return str(value if expression.type.signed else value % 2**64)
    before, after = (known.get(Slot(expression, side)) for side in ("before", "after"))
    if before is None or after is None:
        return "not null" if value else "null"
    return f"byte {before} of an object of {before + after} bytes"

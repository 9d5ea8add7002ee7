"""Compares what the harness gets from the project, with and without a patch.

The outermost function of the project on the crash's stack is watched: what it returns, and the
objects that its pointers lead to as it returns. A helper's result may change for good reasons.
"""

from collections.abc import Iterator
from functools import cached_property

from crs.build.manager import BuildManager
from crs.code.diff import line_after, read_diff
from crs.domain import Patch
from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause.conditions import undefined_runs
from crs.platforms.native.root_cause.frames import Frames
from crs.platforms.native.root_cause.neighbours import Neighbourhood, distinct
from crs.platforms.native.root_cause.probe_runner import Run, build_with_probes
from crs.platforms.templating.bug import Bug, Differences, Examples
from crs.platforms.templating.fix import Change

_SECONDS, _LIMIT = 8, 2
_MOST_INPUTS, _MOST_POINTERS = 300, 4


class ResultComparer:
    """One bug's. The runs without a patch are made once."""

    def __init__(self, bug: Bug, builds: BuildManager, examples: Examples) -> None:
        self._pov = bug.reproducers[0]
        self._bug = bug
        self._builds = builds
        self._examples = examples

    def __call__(self, patch: Patch) -> Differences:
        frames = self._frames
        if not frames or frames.source != patch.source or not (before := self._unpatched):
            return Differences()
        place = frames.outermost(self._pov.crash)
        compiler = frames.compiler.patched(patch)
        own = [diff for diff in read_diff(patch.diff) if diff.old_path == place.path]
        function = compiler.function((place.source, place.path), line_after(own, place.line))
        runner = function and build_with_probes(
            self._builds, self._pov.harness, compiler, patch.source, (), _watched(function), _LIMIT
        )
        after = runner.run([run.data for run in before], _SECONDS) if runner else []
        pairs = [(old, new) for old, new in zip(before, after, strict=False) if new.finished]
        return Differences(
            function=place.function,
            compared=len(pairs),
            results=sum(old.results != new.results for old, new in pairs),
            memory=sum(old.memory != new.memory for old, new in pairs),
        )

    @cached_property
    def _frames(self) -> Frames | None:
        return Frames.of(self._bug, self._builds)

    @cached_property
    def _unpatched(self) -> list[Run]:
        """Clean runs near the PoV, which differ in what they return, and do the same twice."""
        assert self._frames
        frames, pov = self._frames, self._pov
        place = frames.outermost(pov.crash)
        if not (function := frames.compiler.function((place.source, place.path), place.line)):
            return []
        changes = _watched(function)
        at_fault = [point for point in frames.points(pov.crash, frames=1) if not point.steps]
        points = frames.accepted(at_fault, changes)
        runner = build_with_probes(
            self._builds, pov.harness, frames.compiler, frames.source, points, changes, _LIMIT
        )
        if not runner:
            return []
        near = Neighbourhood(runner, _SECONDS)
        near.run([pov.data, *self._examples.inputs(pov.harness)])
        near.explore(pov.data, lambda run: bool(run.results or run.site))
        clean = distinct(run for run in near.runs.values() if run.finished and run.results)
        undefined = undefined_runs(points, clean)
        clean = [run for run in clean if run.data not in undefined]
        clean = clean[:: 1 + len(clean) // _MOST_INPUTS]
        again = zip(clean, runner.run([run.data for run in clean], _SECONDS), strict=False)
        return [one for one, two in again if (one.results, one.memory) == (two.results, two.memory)]


def _watched(function: Node) -> list[Change]:
    source, opening = function.source, scope.body_of(function).start + 1
    parameters = (each for each in flow.parameters(function) if each.name)
    pointers = [each.name for each in parameters if each.type.kind == "pointer" and each.type.name]
    held = "".join(f"(const void *){name}, " for name in pointers[:_MOST_POINTERS])
    guard = f"const void *crs_held[] __attribute__((cleanup(crs_leave))) = {{{held}0}};"
    return [Change(source, opening, opening, guard), *_results(function)]


def _results(function: Node) -> Iterator[Change]:
    for statement in function.find("ReturnStmt"):
        value, source = statement[0], function.source
        if value and value.is_written and value.type.kind in ("integer", "pointer"):
            call = f"crs_return({int(value.type.is_address)}, (long long)("
            yield Change(
                source, value.start, value.start, f"({value.data['type']['qualType']}){call}"
            )
            yield Change(source, value.end, value.end, "))")

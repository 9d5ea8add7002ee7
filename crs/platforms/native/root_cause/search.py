"""The search for a patch by experiment: probe, explore, guard, and see what still crashes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import structlog

from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.domain import Crash, Patch
from crs.platforms.native.clang.stacks import with_lines
from crs.platforms.native.root_cause.conditions import undefined_runs
from crs.platforms.native.root_cause.experiments import KEPT_RUNS, Experiments, Site, is_of_lifetime
from crs.platforms.native.root_cause.frames import Frames
from crs.platforms.native.root_cause.guards import Edit, guards
from crs.platforms.native.root_cause.neighbours import distinct
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import Run
from crs.platforms.native.root_cause.quantities import Hits
from crs.platforms.native.root_cause.resize import larger_buffers
from crs.platforms.templating.bug import Bug, Examples
from crs.platforms.templating.families import patch_of
from crs.platforms.templating.fix import Change, Doubt, Fix

log = structlog.get_logger()

_MOST_EDITS, _TRIALS = 6, 6
_LEAKS = Doubt(0.6, "the inputs that it refuses leak memory")


def root_cause_patches(bug: Bug, builds: BuildManager, examples: Examples) -> Iterator[Patch]:
    if not is_of_lifetime(bug.reproducers[0].crash) and (frames := Frames.of(bug, builds)):
        yield from _Search(with_lines(bug, builds), builds, examples, frames).patches()


class _Search:
    def __init__(self, bug: Bug, builds: BuildManager, examples: Examples, frames: Frames) -> None:
        self._bug = bug
        self._examples = examples
        self._frames = frames
        self._experiments = Experiments(bug, builds, examples, frames)
        self._undefined: set[bytes] = set()
        self._moved_to: set[Location] = set()

    def patches(self) -> Iterator[Patch]:
        experiments, pov = self._experiments, self._bug.reproducers[0]
        for edits in map(self._needed, self._extend((), pov.data, pov.crash)):
            clean = [data for data in experiments.clean if data not in self._undefined]
            self._examples.learn(
                experiments.harness, list(experiments.crashing), clean, self._undefined
            )
            why = " ".join(edit.why for edit in edits)
            whole = Fix(_changes(edits), why, 0, min(edit.doubt for edit in edits))
            if patch := patch_of(self._frames.source, whole):
                yield patch

    def _needed(self, edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        """Without those that a later one has made idle, as a check of 2 bytes is by one of 4."""
        for edit in edits[:-1]:
            fewer = tuple(each for each in edits if each is not edit)
            edits = fewer if self._experiments.cures(_changes(fewer)) else edits
        return edits

    def _extend(
        self, made: tuple[Edit, ...], data: bytes, crash: Crash
    ) -> Iterator[tuple[Edit, ...]]:
        """Ways to go on from some edits until no input of the bug crashes, best first."""
        experiments = self._experiments
        experiments.functions.add(self._frames.function_name(crash))
        points = self._frames.accepted(self._frames.points(crash), _changes(made))
        if not (runner := experiments.runner(points, _changes(made)) if points else None):
            return
        near = experiments.explore(runner, points, data)
        sites = experiments.sites(runner, near, first=data)
        if not sites or sites[0].runs[0].data != data:
            return
        # The optimiser may have run two lines in the other order, which the probes keep it from.
        if sites[0].place != self._frames.place(crash) and 0 not in sites[0].runs[0].rows:
            if experiments.has_time and sites[0].place not in self._moved_to:
                self._moved_to.add(sites[0].place)
                yield from self._extend(made, data, sites[0].crash)
            return
        crashing = [run for site in sites for run in distinct(site.runs)[:KEPT_RUNS]]
        clean = distinct(run for run in near if run.finished)
        self._undefined |= undefined_runs(points, clean)
        clean = [run for run in clean if run.data not in self._undefined]
        longest = (max(site.runs, key=lambda run: len(run.data)) for site in sites)
        experiments.crashing |= dict.fromkeys(run.data for run in (*longest, *crashing))
        experiments.clean |= dict.fromkeys(run.data for run in clean if run.rows)
        # A run that allocates a bad object and never comes to use it is no counter-example.
        using = [run for run in clean if any(points[n].on_stack for n in run.rows)]
        hits = [Hits(p, n, crashing, clean if p.on_stack else using) for n, p in enumerate(points)]
        own = min(len(distinct(sites[0].runs)), KEPT_RUNS)
        options = guards(hits, own)
        # Behind a guard any buffer is only a little too small, and its size is not the fault.
        if not any(edit.condition for edit in made):
            options = [*larger_buffers(experiments, _changes(made), points, sites[0]), *options]
        yield from self._try(made, options, points, sites[0], using)

    def _try(
        self,
        made: tuple[Edit, ...],
        options: Sequence[Edit],
        points: Sequence[Point],
        site: Site,
        clean: Sequence[Run],
    ) -> Iterator[tuple[Edit, ...]]:
        """`clean` are the runs that an edit must leave as they are."""
        experiments = self._experiments
        usual_leak = max([0, *sorted(run.leaked for run in clean)[: 1 + 3 * len(clean) // 4]])
        second_best, useless, trials = [], set[str](), 0
        for option in options:
            edits = (*made, option)
            if trials == _TRIALS or not experiments.has_time:
                break
            if option.condition in useless or not self._frames.compiles(_changes(edits)):
                continue
            trials += 1
            if not (runner := experiments.runner(points, _changes(edits))):
                continue
            runs = experiments.trial(runner, site.runs[0].data)
            if option.condition and experiments.changes_clean_runs(runner, clean):
                useless.add(option.condition)
                continue
            left = experiments.sites(runner, runs, first=site.runs[0].data)
            cured = [run for run in runs if run.finished and run.data in experiments.crashing]
            log.debug("tried an edit", detail=option.why, sites_left=len(left))
            if not runs or not (runs[0].finished or runs[0].site):
                continue
            if left and left[0].place == site.place and left[0].runs[0] is runs[0]:
                useless |= {option.condition} - {""}
                continue
            if not option.condition and any(_is_same_object(each, site) for each in left):
                continue  # The buffer is still too small.
            if cured and median(run.leaked for run in cured) > usual_leak:
                edits = (*made, replace(option, doubt=min(option.doubt, _LEAKS)))
                second_best.append((edits, left))
            elif left and left[0].runs[0] is runs[0]:
                # The input only gets a little further, so the exit may be the wrong one.
                second_best.append((edits, left))
            else:
                yield from self._finish(edits, left)
        for edits, left in second_best:
            yield from self._finish(edits, left)

    def _finish(self, edits: tuple[Edit, ...], left: Sequence[Site]) -> Iterator[tuple[Edit, ...]]:
        """With more edits for the crashes that are `left`, or else with a doubt."""
        if left and len(edits) < _MOST_EDITS and self._experiments.has_time:
            for longer in self._extend(edits, left[0].runs[0].data, left[0].crash):
                yield longer
                return
        if not any(run.data in self._experiments.given for site in left for run in site.runs):
            texts = (f"inputs near the bug's still crash in {s.place.function}" for s in left)
            doubt = min([edits[-1].doubt, *(Doubt(0.4, text) for text in texts)])
            yield *edits[:-1], replace(edits[-1], doubt=doubt)


def _is_same_object(one: Site, other: Site) -> bool:
    objects = [(s.crash.variable, [f.line for f in s.crash.allocated[:4]]) for s in (one, other)]
    return one.crash.access == "write" and objects[0] == objects[1]


def _changes(edits: Sequence[Edit]) -> tuple[Change, ...]:
    return tuple(change for edit in edits for change in edit.changes)

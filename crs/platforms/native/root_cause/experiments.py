"""Running the program with probes and edits, and sorting the runs by where they crash."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.domain import Crash
from crs.platforms.engine import FuzzRound
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.root_cause.frames import Frames
from crs.platforms.native.root_cause.neighbours import Neighbourhood, distinct
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import ProbeRunner, Run, build_with_probes
from crs.platforms.templating.bug import Bug, Examples
from crs.platforms.templating.fix import Change
from crs.store.files import Blobs

KEPT_RUNS = 150
_SECONDS, _EXPLORING_SECONDS, _TRIAL_SECONDS = 150, 15, 8
_USUAL_BUILD_SECONDS = 10
_FUZZING_SECONDS, _FEW_CLEAN_RUNS = 6, 5
_SITES = 10
_LIFETIME_KINDS = ("use-after", "double-free", "bad-free", "stack-overflow", "leak", "timeout")


def is_of_lifetime(crash: Crash) -> bool:
    return any(kind in crash.kind for kind in _LIFETIME_KINDS)


@dataclass(frozen=True)
class Site:
    """The runs that crash on one line, and the report of the first."""

    place: Location
    crash: Crash
    runs: list[Run] = field(default_factory=list)


class Experiments:
    """One bug's, on the harness of its PoV.

    `crashing` are the inputs known to be this bug's, and `clean` some that come near it. A crash
    in one of `functions` may be this bug's too.
    """

    def __init__(self, bug: Bug, builds: BuildManager, examples: Examples, frames: Frames) -> None:
        self.frames = frames
        self.harness = bug.reproducers[0].harness
        self.given = [each.data for each in bug.reproducers if each.harness == self.harness]
        self.crashing = dict.fromkeys(self.given)
        self.clean = dict.fromkeys(examples.inputs(self.harness))
        self.functions: set[str] = set()
        self._builds = builds
        self._examples = examples
        self._limit = 10.0
        self._has_fuzzed = False
        self._end = time.monotonic() + _SECONDS

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._end

    def runner(self, points: Sequence[Point], changes: Sequence[Change]) -> ProbeRunner | None:
        frames, started = self.frames, time.monotonic()
        runner = build_with_probes(
            self._builds,
            self.harness,
            frames.compiler,
            frames.source,
            points,
            changes,
            self._limit,
        )
        # The first may wait minutes for a large project's fuzzing build.
        self._end += max(0, time.monotonic() - started - _USUAL_BUILD_SECONDS)
        return runner

    def explore(self, runner: ProbeRunner, points: Sequence[Point], data: bytes) -> list[Run]:
        started = time.monotonic()
        runner.run([data], self._limit)
        self._limit = max(0.25, 3 * (time.monotonic() - started))
        near = Neighbourhood(replace(runner, limit=self._limit), _EXPLORING_SECONDS)
        near.run([data, *self.crashing, *self.clean], 0.4)
        innermost = {n for n, point in enumerate(points) if point.depth == points[0].depth}

        def is_near(run: Run) -> bool:
            return not innermost.isdisjoint(run.rows)

        near.explore(data, is_near)
        passing = distinct(run for run in near.runs.values() if run.finished and is_near(run))
        if len(passing) < _FEW_CLEAN_RUNS and not self._has_fuzzed:
            self._has_fuzzed = True
            fuzzed = self._fuzzed(runner, near.runs.values())
            near.allow(_EXPLORING_SECONDS / 2)
            found = near.run(fuzzed, 0.5)
            near.vary([run for run in found if is_near(run)])
        return list(near.runs.values())

    def _fuzzed(self, runner: ProbeRunner, runs: Iterable[Run]) -> list[bytes]:
        """A way past the crash may need several bytes to agree, which coverage can find."""
        clean = sorted(
            distinct(run for run in runs if run.finished), key=lambda run: -len(run.rows)
        )
        seeds = [run.data for run in clean[:KEPT_RUNS]]
        with TemporaryDirectory() as folder, self._builds.built(runner.spec) as workspace:
            corpus = Blobs(Path(folder), "sha1")
            fuzz_round = FuzzRound(self.harness, _FUZZING_SECONDS, corpus, seeds, number=2)
            LibFuzzer().fuzz(workspace, fuzz_round)
            return [data for _, data in corpus.read(sorted(corpus.names()))]

    def trial(self, runner: ProbeRunner, data: bytes) -> list[Run]:
        """The bug's inputs, and more made from them, as counter-examples."""
        near = Neighbourhood(runner, _TRIAL_SECONDS)
        first = near.run([data, *self.given], 0.5)
        if first and first[0].finished:
            near.run(self.crashing, 0.6)
            near.vary([run for run in near.runs.values() if run.rows])
        return list(near.runs.values())

    def cures(self, changes: Sequence[Change]) -> bool:
        """Whether all inputs that are known to be this bug's run clean."""
        runner = self.runner((), changes)
        runs = runner.run(list(self.crashing), _TRIAL_SECONDS) if runner else []
        return len(runs) == len(self.crashing) and all(run.finished for run in runs)

    def sites(self, runner: ProbeRunner, runs: Sequence[Run], first: bytes) -> list[Site]:
        """Where this bug's runs crash. The site of `first` leads, and then the commonest."""
        by_address: dict[bytes, list[Run]] = defaultdict(list)
        for run in sorted(runs, key=lambda run: (run.data != first, run.data not in self.given)):
            if run.site:
                by_address[run.site].append(run)

        def rank(group: list[Run]) -> tuple[bool, bool, int]:
            is_near = any(run.rows or run.data in self.crashing for run in group)
            return group[0].data not in (first, *self.given), not is_near, -len(group)

        groups = sorted(by_address.values(), key=rank)
        groups = sorted(groups[:_SITES], key=lambda group: group[0].data != first)
        replays = self._builds.replay_cached(runner.spec, self.harness, [g[0].data for g in groups])
        sites: dict[Location, Site] = {}
        for group, replay in zip(groups, replays, strict=True):
            if replay.crash and (place := self.frames.place(replay.crash)):
                sites.setdefault(place, Site(place, replay.crash)).runs.extend(group)
        return [site for site in sites.values() if self._is_related(site, first)]

    def _is_related(self, site: Site, first: bytes) -> bool:
        inputs = [run.data for run in site.runs]
        known = sum(data in self.crashing for data in inputs)
        if inputs[0] in (first, *self.given) or known > len(self.crashing) / 4:
            return True
        near = self.frames.function_name(site.crash) in self.functions
        return (
            near
            and not is_of_lifetime(site.crash)
            and self._examples.may_be_this_bug(self.harness, inputs[0])
        )

    def changes_clean_runs(self, runner: ProbeRunner, clean: Sequence[Run]) -> bool:
        """C's arithmetic may differ from that by which the condition was found."""
        before = [run for run in clean if run.rows][:KEPT_RUNS]
        after = runner.run([run.data for run in before], _TRIAL_SECONDS / 3)
        pairs = zip(before, after, strict=False)
        return any(
            new.site or (new.finished and old.rows.keys() != new.rows.keys()) for old, new in pairs
        )

"""Fuzzing a blamed commit's parent for another route to the same bad access."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import structlog

from crs.blame.preexisting_bug.diff_analysis import DiffAnalysis
from crs.build.manager import BuildManager
from crs.code.constants import constants
from crs.domain import HEAD, MAX_POV_BYTES, BuildSpec, BuildVariant, Crash, Reproducer
from crs.findings.bisect_oracle import commit_and_parent, replay_all
from crs.findings.same_bug import access_of
from crs.platforms.engine import Deadline, Engine, FuzzRound, TargetLines
from crs.store.files import Blobs

log = structlog.get_logger()

# Each lasts `verify_fuzz_time`, and they are shared among the harnesses.
_LONG_ROUNDS = 5
_CORPUS_TAKEN = 1000
_WORDS_SPLICED = 40
_HEADER_BYTES = 8
_MOST_SEEDS = 400
_CRASHES_REPLAYED = 12


@dataclass(frozen=True)
class FuzzingResources:
    """The run's engine, corpora and dictionary. `words` is called only if there is fuzzing."""

    engine: Engine
    corpora: Mapping[str, Blobs]
    words: Callable[[], Sequence[bytes]]


@dataclass(frozen=True)
class Route:
    """The result of the search. `older` is an input that makes the same access at the parent.

    Without one, `unexplored` says where the parent calls the faulting code, if no input got there.
    """

    older: Reproducer | None = None
    unexplored: str = ""


def other_route(
    builds: BuildManager,
    fuzzing: FuzzingResources,
    source: str,
    commit: str,
    reproducer: Reproducer,
    *,
    scripted: bool,
) -> Route:
    """An empty answer means that the commit is guilty."""
    specs = commit_and_parent(builds, source, commit)
    guilty, parent = (spec.replace(scripted=scripted) for spec in specs)
    (then,), (before,) = (replay_all(builds, spec, [reproducer]) for spec in (guilty, parent))
    access = access_of(builds.challenge, guilty, then.crash)
    if not (then.crash and access and (before.clean or before.fired)):
        return Route()
    analysis = DiffAnalysis(builds.challenge, source, commit, then.crash, access)
    if analysis.makes_access_bad:
        return Route()
    log.info("the faulting code is older than the commit; fuzzing its parent", commit=commit[:10])
    with tempfile.TemporaryDirectory(dir=builds.folder) as folder:
        search = _ParentFuzzer(builds, fuzzing, analysis, parent, reproducer, Path(folder))
        seconds = builds.settings.verify_fuzz_time
        if older := search.run(reproducer.harness, seconds / 2):
            return Route(older)
        if not analysis.other_routes:
            return Route()
        harnesses = list(dict.fromkeys([*fuzzing.corpora, reproducer.harness]))
        each = max(1, _LONG_ROUNDS // len(harnesses))
        for harness in harnesses * each:
            if older := search.run(harness, seconds * min(1, _LONG_ROUNDS / len(harnesses))):
                return Route(older)
        return Route(unexplored=search.unexplored())


@dataclass
class _ParentFuzzer:
    builds: BuildManager
    fuzzing: FuzzingResources
    analysis: DiffAnalysis
    parent: BuildSpec
    reproducer: Reproducer
    folder: Path

    def __post_init__(self) -> None:
        fault = self.analysis.before(self.analysis.access.places[0])
        assert fault
        self._place, self._line = (fault.source, fault.path), fault.line
        self._words = list(dict.fromkeys(filter(None, constants(self.analysis.nearby_code()))))
        self._corpora: dict[str, Blobs] = {}
        self._rounds = count()
        self._reached = False

    def run(self, harness: str, seconds: float) -> Reproducer | None:
        """One round of fuzzing, directed at the faulting line."""
        builds, access = self.builds, self.analysis.access
        kinds: dict[str, str] = {}

        def note(key: str, _: bytes, crash: Crash | None) -> None:
            kinds[key] = crash.kind if crash else access.kind

        words = list(dict.fromkeys([*self._words, *self.fuzzing.words()]))
        target = TargetLines(1, self._words, lines={self._place: [self._line]})
        seeds = [] if harness in self._corpora else _mutations(self.reproducer.data, self._words)
        fuzz_round = FuzzRound(
            harness,
            seconds,
            self._corpus(harness),
            seeds=list(islice(dict.fromkeys(seeds), _MOST_SEEDS)),
            dictionary=words,
            targets=[TargetLines(words=words), target],
            number=next(self._rounds),
            on_crash=note,
        )
        with builds.built(self._parent_built_for(BuildVariant.FUZZ) or self.parent) as workspace:
            # An engine does not count the time that it takes to start and to load the corpus.
            stop = Deadline(seconds + builds.settings.pov_timeout)
            result = self.fuzzing.engine.fuzz(workspace, replace(fuzz_round, stop=stop))
        self._reached |= self._line in result.reached.get(self._place, ())
        alike = [v for key, v in result.crashes.items() if kinds.get(key) in (None, access.kind)]
        # One of each signature goes before the second of any.
        ranked = sorted((rank, data) for inputs in alike for rank, data in enumerate(inputs))
        inputs = [data for _, data in ranked[:_CRASHES_REPLAYED]]
        replays = builds.replay_cached(self.parent, harness, inputs)
        for data, replay in zip(inputs, replays, strict=True):
            older = self.reproducer.replace(harness=harness, data=data)
            same = access_of(builds.challenge, self.parent, replay.crash) == access
            if same and not self._was_fixed_alone(older):
                return older
        return None

    def _was_fixed_alone(self, older: Reproducer) -> bool:
        """Whether a later commit cured it and not the PoV, which makes it another bug."""
        if self.analysis.other_routes or not replay_all(self.builds, HEAD, [older])[0].clean:
            return False
        return not replay_all(self.builds, self.analysis.guilty, [older])[0].clean

    def unexplored(self) -> str:
        """A route of the parent's, unless inputs ran the faulting line there and did no harm."""
        routes, observed = self.analysis.other_routes, []
        if spec := self._parent_built_for(BuildVariant.COVERAGE):
            with self.builds.built(spec) as workspace:
                for harness, corpus in self._corpora.items():
                    inputs = [data for _, data in corpus.read(sorted(corpus.names()))]
                    if seen := self.fuzzing.engine.observe(workspace, harness, inputs):
                        observed.append(seen.lines)
        ran = any(lines.get(self._place, {}).get(self._line) for lines in observed)
        if ran or (self._reached and not observed):
            return ""
        for route in routes:
            counts = [lines.get((route.source, route.path)) for lines in observed]
            compiled_out = any(counts) and not any(route.line in (each or ()) for each in counts)
            if not compiled_out or self.analysis.is_table(route):
                return f"{route.path}:{route.line}"
        return ""

    def _parent_built_for(self, variant: BuildVariant) -> BuildSpec | None:
        spec = self.parent.replace(variant=variant)
        builds = self.builds
        no_script = builds.slow and builds.config.toolchain.recorded
        build = builds.build_incrementally(spec) if no_script else builds.build(spec)
        return spec if build and build.ok else None

    def _corpus(self, harness: str) -> Blobs:
        """A copy, since what covers the parent's code is of no use at the head."""
        if harness not in self._corpora:
            copy = self._corpora[harness] = Blobs(self.folder / harness, "sha1")
            if own := self.fuzzing.corpora.get(harness):
                for _, data in own.read(sorted(own.names())[:_CORPUS_TAKEN]):
                    copy.put(data)
        return self._corpora[harness]


def _mutations(data: bytes, words: Sequence[bytes]) -> Iterator[bytes]:
    """The PoV's payload behind the headers that an older route may want."""
    longer = (data + data[-1:] * 64, data * 2)
    yield from (each[:MAX_POV_BYTES] for each in (data, *longer))
    for cut in range(min(_HEADER_BYTES, len(data)) + 1):
        yield data[cut:]
        for word in words[:_WORDS_SPLICED]:
            yield (word + data[cut:])[:MAX_POV_BYTES]

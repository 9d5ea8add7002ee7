"""The step that fuzzes one harness on one core for a short round."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import structlog

from crs.build.manager import PROVISIONAL, QUICK_SECONDS, BuildManager
from crs.domain import (
    HEAD,
    BuildSpec,
    BuildVariant,
    Crash,
    Finding,
    FuzzStats,
    Input,
    InputState,
    Patch,
    Strategy,
)
from crs.fuzz.format_samples import samples
from crs.fuzz.schedule import GOLDEN, next_strategy, round_yield, with_yield
from crs.fuzz.target_lines import weighted
from crs.patch.rebase import rebased
from crs.platforms.engine import FuzzResult, FuzzRound, Progress, TargetLines
from crs.platforms.registry import platform_of
from crs.pov.kept_generators import fed_round
from crs.report.suspect_coverage import record_suspect_coverage
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.stages import KEPT_FOR_SCRIPT
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData

log = structlog.get_logger()

_KEPT_PER_BUCKET = 6
# Each input is replayed on four builds, and a heavy runtime starts anew for each.
_KEPT_PER_BUCKET_IF_HEAVY = 2
_MOST_DISCARDED = 30
_PLAIN_SECONDS = 6
_UNDIRECTED_SECONDS = 2
_LONG_SECONDS = 300
_FEW_CORES = 8
_FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
_LEAST_PRUNED = FuzzStats(harness="").prune_at


def fuzz(
    store: RunStore,
    builds: BuildManager,
    cores: Cores,
    clock: Clock,
    search: SearchData,
    news: threading.Event,
    harness: str,
    *,
    generators: bool = False,
) -> None:
    """With `generators`, a directed round is also offered a batch from one of a model's."""
    # Writes take turns, so this one is made before a core is held.
    with store.write() as records:
        stats = records.fuzz_stats.update(harness, lambda s: s.replace(rounds=s.rounds + 1))
    with cores.for_fuzzing() as stop:
        with store.read() as records:
            stats = records.fuzz_stats[harness].replace(rounds=stats.rounds)
            begun = any(each.seconds for each in records.fuzz_stats.where())
            ranked = records.commit_ranking.exists()
            findings = records.findings_in_order()
        # A patch may also cut off the way to another bug, so some rounds go without.
        patched = stats.rounds % 5 and "patches" not in builds.settings.search_without
        patches = [f.patch for f in findings if f.patch and patched]
        spec, longest = _stand_in(builds, clock, begun=begun) or (_spec(builds, patches), math.inf)
        early = longest < math.inf and not spec.provisional
        strategy = _strategy(builds, stats, provisional=spec.provisional)
        # With a corpus at hand, the change need not wait until thousands of seeds have been tried.
        seeds = not (stats.seeded or (spec.provisional and not stats.executions))
        fuzz_round = _fuzz_round(
            builds, clock, search, stats, findings, strategy, ranked=ranked, seeds=seeds
        )
        if spec.provisional or stats.only_provisional:
            # Every harness has yet to have its turn on a build that stems from the script's.
            brief = builds.settings.fuzz_slice if spec.provisional else _PLAIN_SECONDS
            longest = min(longest, brief + stats.load_seconds)
        fuzz_round = replace(fuzz_round, seconds=min(fuzz_round.seconds, longest))
        if fuzz_round.seconds <= 0 or stop.is_set():
            return
        add_inputs = partial(_add_inputs, store, builds, news, harness, spec)
        recorder = _ProgressRecorder(store, harness, spec, builds.config.jobs)
        new_crashes: list[int] = []
        fuzz_round = replace(
            fuzz_round,
            prune=not spec.provisional and _claim_pruning(store, search, stats),
            stop=stop,
            on_progress=recorder.note,
            on_crash=lambda key, data, seen: new_crashes.append(add_inputs({key: [data]}, seen)),
        )
        with builds.built(spec) as workspace:
            if generators and fuzz_round.targets and not (early or spec.provisional):
                solved = {finding.blame.commit for finding in findings if finding.proved}
                run = partial(search.engine.fuzz, workspace)
                result = fed_round(store, builds, run, fuzz_round, solved)
            else:
                result = search.engine.fuzz(workspace, fuzz_round)
    recorder.flush(result.progress)
    add_inputs(result.crashes)
    if fuzz_round.prune and not stop.is_set():
        _prune_at(store, harness, len(search.corpora[harness].names()))
    if fuzz_round.targets:
        record_suspect_coverage(store, search.suspect_lines, result)
    # The stock build may have no coverage to go by, and the script's overrules a provisional one.
    if early or (spec.provisional and not builds.starts_provisionally):
        result = replace(result, problem="")
    # What the corpus covered as it was loaded is not the round's own.
    covered = max(stats.coverage, result.progress.loaded_coverage)
    gained = round_yield(result.progress.coverage - covered, sum(new_crashes))
    _record_end(store, fuzz_round, result, gained, whole=not stop.is_set(), seeds=seeds)


def _stand_in(builds: BuildManager, clock: Clock, *, begun: bool) -> tuple[BuildSpec, float] | None:
    """What to fuzz while the fuzzing build is still to be made, and for how long at most."""
    if builds.starts_provisionally and builds.build(PROVISIONAL).ok:
        return PROVISIONAL, clock.search_left - clock.budget * KEPT_FOR_SCRIPT
    # The stock build can find what is shallow.
    building = builds.build(HEAD).seconds
    early = building > QUICK_SECONDS and not (begun or builds.cached(_FUZZ))
    return (HEAD, building) if early else None


def _fuzz_round(
    builds: BuildManager,
    clock: Clock,
    search: SearchData,
    stats: FuzzStats,
    findings: Sequence[Finding],
    strategy: Strategy,
    *,
    ranked: bool,
    seeds: bool,
) -> FuzzRound:
    """A round that is not plain is directed, once the commits are ranked."""
    settings, harness = builds.settings, stats.harness
    without, seconds = settings.search_without, settings.fuzz_slice
    seeds &= "seeds" not in without
    words = [] if "words" in without else search.own_words(harness)
    fuzz_round = FuzzRound(
        harness,
        0,
        search.corpora[harness],
        dictionary=words,
        number=stats.rounds - 1,
        strategy=strategy,
    )
    if strategy is Strategy.PLAIN:
        seconds = seconds if stats.seeded else min(seconds, _PLAIN_SECONDS)
    elif ranked:
        words = [] if "words" in without else list(dict.fromkeys([*search.dictionary, *words]))
        fuzz_round = replace(
            fuzz_round,
            offered=search.seed_candidates if seeds else (),
            dictionary=words,
            targets=_targets(search, stats.harness, findings, words="words" not in without),
        )
    else:
        fuzz_round = replace(fuzz_round, offered=samples() if seeds else ())
        # The longer the ranking has taken, the longer it is likely to go on.
        seconds = max(_UNDIRECTED_SECONDS, min(seconds, stats.seconds / 4))
    # A round should not go mostly on loading the corpus, nor keep its finds to itself for long.
    seconds = max(seconds, min(10 * stats.load_seconds, stats.load_seconds + _LONG_SECONDS))
    if builds.config.jobs > _FEW_CORES and not stats.seeded:
        # Rounds that began together would end together for ever, and queue at the database.
        seconds *= 1 - stats.rounds * GOLDEN % 1 * 0.9
    return replace(fuzz_round, seconds=min(seconds, clock.search_left))


def _strategy(builds: BuildManager, stats: FuzzStats, *, provisional: bool) -> Strategy:
    """A harness's first round is plain, but a provisional build goes for the change at once."""
    plain = "plain" not in builds.settings.search_without and not provisional
    # The next round takes the core before the first one's end is recorded.
    if plain and not stats.rounds_ended and stats.seconds < 1:
        return Strategy.PLAIN
    # Only a directed round brings in the seeds that are still to come.
    plain &= stats.seeded
    strategies = platform_of(builds.challenge.project).strategies
    return next_strategy(stats, [s for s in strategies if plain or s is not Strategy.PLAIN])


def _targets(
    search: SearchData, harness: str, findings: Sequence[Finding], *, words: bool
) -> list[TargetLines]:
    solved = (finding.blame.commit for finding in findings if finding.proved)
    commits = weighted(search.ranking, search.commit_targets, solved, harness)
    targets = [search.project_target, *commits]
    return targets if words else [replace(target, words=(), numbers=()) for target in targets]


def _claim_pruning(store: RunStore, search: SearchData, stats: FuzzStats) -> bool:
    """One round prunes each time the corpus has doubled, since every round must load it."""
    size = len(search.corpora[stats.harness].names())
    return size >= stats.prune_at and size >= _prune_at(store, stats.harness, size)


def _prune_at(store: RunStore, harness: str, size: int) -> int:
    """Set the next pruning for a corpus of this size. Returns the size that was set before."""
    with store.write() as records:
        stats = records.fuzz_stats[harness]
        records.fuzz_stats.put(stats.replace(prune_at=max(_LEAST_PRUNED, 2 * size)))
    return stats.prune_at


def _spec(builds: BuildManager, patches: list[Patch]) -> BuildSpec:
    """The fuzzing build with as many verified patches as go together."""
    base = _FUZZ if builds.build(_FUZZ).ok else HEAD

    def having(some: list[Patch]) -> BuildSpec:
        return base.replace(patches=tuple(rebased(builds.challenge, some)))

    if builds.build(everything := having(patches)).ok:
        return everything
    kept: list[Patch] = []
    for patch in patches:
        if builds.build(having([*kept, patch])).ok:
            kept.append(patch)
    return having(kept)


def _record_end(
    store: RunStore,
    fuzz_round: FuzzRound,
    result: FuzzResult,
    gained: float,
    *,
    whole: bool,
    seeds: bool,
) -> None:
    harness, directed = fuzz_round.harness, bool(fuzz_round.targets)
    if result.problem:
        log.warning("a fuzzing round failed", detail=result.problem, harness=harness)
    with store.write() as records:
        if (stats := records.fuzz_stats[harness]).broken:
            return
        if result.problem:
            stats = stats.replace(failures=stats.failures + 1, problem=result.problem)
        elif whole:  # One that was cut short does not show that the trouble is over.
            stats = stats.replace(failures=0, problem="")
            if fuzz_round.strategy:
                stats = with_yield(stats, fuzz_round.strategy, gained, fuzz_round.seconds)
        records.fuzz_stats.put(
            stats.replace(
                rounds_ended=stats.rounds_ended + 1,
                seeded=stats.seeded or (seeds and directed and whole),
                suspect_lines=sum(map(len, result.reached.values())) or stats.suspect_lines,
            )
        )


def _add_inputs(
    store: RunStore,
    builds: BuildManager,
    news: threading.Event,
    harness: str,
    spec: BuildSpec,
    crashes: dict[str, list[bytes]],
    seen: Crash | None = None,
) -> int:
    """Returns how many of the signatures are new."""
    if not crashes:
        return 0
    project = builds.challenge.project
    kept = _KEPT_PER_BUCKET_IF_HEAVY if platform_of(project).heavy_runtime else _KEPT_PER_BUCKET
    build, new = builds.key(spec), 0
    with store.write() as records:
        ended = records.fuzz_stats[harness].rounds_ended
        for signature, inputs in crashes.items():
            bucket = f"{harness}:{build}:{signature}"
            known = records.inputs.where(bucket=bucket)
            new += not known
            report = seen or next((item.seen for item in known if item.seen), None)
            # Where hangs count, inputs that were only slow must leave room for one.
            slow = sum(i.state is InputState.DISCARDED for i in known if project.made_by_init)
            room = max(0, kept - len(known) + min(slow, _MOST_DISCARDED))
            for data in inputs[:room]:
                item = Input(pov=store.pov(harness, data), bucket=bucket, seen=report)
                records.inputs.add(item.replace(seen_on=spec, seen_after=ended))
    news.set()
    return new


class _ProgressRecorder:
    """Adds a round's progress to its harness's totals as it goes."""

    def __init__(self, store: RunStore, harness: str, spec: BuildSpec, jobs: int) -> None:
        self._store = store
        self._harness = harness
        self._provisional = spec.provisional
        # Writes take turns, so the more cores there are, the less often each reports.
        self._interval = max(1, jobs / 4)
        self._counted = Progress()
        self._at = time.monotonic()

    def note(self, progress: Progress) -> None:
        if time.monotonic() - self._at > self._interval:
            self.flush(progress)

    def flush(self, progress: Progress) -> None:
        now, counted = time.monotonic(), self._counted
        ran = progress.executions - counted.executions

        def added(stats: FuzzStats) -> FuzzStats:
            return stats.replace(
                executions=stats.executions + ran,
                provisional_executions=stats.provisional_executions + ran * self._provisional,
                crashes=stats.crashes + progress.crashes - counted.crashes,
                load_seconds=round(progress.load_seconds or stats.load_seconds, 2),
                coverage=max(stats.coverage, progress.coverage),
                seconds=round(stats.seconds + now - self._at, 2),
            )

        with self._store.write() as records:
            records.fuzz_stats.update(self._harness, added)
        self._counted, self._at = progress, now

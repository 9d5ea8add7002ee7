"""The step that fuzzes one harness on one core for a short stretch."""

import time
from collections.abc import Sequence
from dataclasses import replace

import structlog

from crs.build.manager import BuildManager
from crs.fuzz.format_samples import samples
from crs.fuzz.target_lines import weighted
from crs.model import (
    HEAD,
    BuildSpec,
    BuildVariant,
    Crash,
    Finding,
    FuzzStats,
    Input,
    InputState,
    Patch,
)
from crs.patch.rebase import rebased
from crs.platforms.engine import FuzzResult, FuzzRound, Progress, TargetLines
from crs.platforms.registry import platform_of
from crs.report.suspect_coverage import record_suspect_coverage
from crs.scheduler.context import Context

log = structlog.get_logger()

_KEPT_PER_BUCKET = 6
# Each input is replayed on four builds, and a heavy runtime starts anew for each.
_KEPT_PER_BUCKET_IF_HEAVY = 2
_MOST_DISCARDED = 30
_PLAIN_SECONDS = 6
_UNAIMED_SECONDS = 2
_LONG_SECONDS = 300
_FEW_CORES = 8
_GOLDEN = 0.618
_LEAST_PRUNED = FuzzStats(harness="").prune_at


def fuzz(context: Context, harness: str) -> None:
    builds = context.builds
    # Writes take turns, so this one is made before a core is held.
    with context.store.write() as records:
        stats = records.fuzz_stats.update(harness, lambda s: s.replace(rounds=s.rounds + 1))
    with context.cores.for_fuzzing() as stop:
        with context.store.read() as records:
            stats = stats.replace(seeded=records.fuzz_stats[harness].seeded)
            begun = any(each.seconds for each in records.fuzz_stats.where())
            ranked = records.commit_ranking.exists()
            findings = sorted(records.findings.where(), key=lambda finding: finding.found_at)
        # A patch may also cut off the way to another bug, so some stretches go without.
        patched = stats.rounds % 5 and "patches" not in builds.settings.search_without
        # While the fuzzing build is still to be made, the stock one can find what is shallow.
        early = (
            not begun and builds.slow and not builds.cached(BuildSpec(variant=BuildVariant.FUZZ))
        )
        spec = HEAD if early else _spec(builds, [f.patch for f in findings if f.patch and patched])
        fuzz_round = _fuzz_round(context, stats, findings, ranked=ranked)
        if early:
            fuzz_round = replace(fuzz_round, seconds=min(fuzz_round.seconds, _PLAIN_SECONDS))
        if fuzz_round.seconds <= 0 or stop.is_set():
            return
        meter = _Meter(context, harness)
        fuzz_round = replace(
            fuzz_round,
            prune=_claim_pruning(context, stats),
            stop=stop,
            on_progress=meter.note,
            on_crash=lambda key, data, seen: _enter(context, harness, spec, {key: [data]}, seen),
        )
        with builds.built(spec) as workspace:
            result = context.engine.fuzz(workspace, fuzz_round)
    meter.flush(result.progress)
    _enter(context, harness, spec, result.crashes)
    if fuzz_round.prune and not stop.is_set():
        _prune_at(context, harness, len(context.corpora[harness].names()))
    if fuzz_round.targets:
        record_suspect_coverage(context.store, context.without_function_headings, result)
    if early:
        result = replace(result, problem="")  # It may have no coverage to go by.
    _note(context, harness, result, aimed=bool(fuzz_round.targets), whole=not stop.is_set())


def _fuzz_round(
    context: Context, stats: FuzzStats, findings: Sequence[Finding], *, ranked: bool
) -> FuzzRound:
    """A harness's first stretch is plain, and the others are aimed once the commits are ranked."""
    settings = context.builds.settings
    without, seconds = settings.search_without, settings.fuzz_slice
    fuzz_round = FuzzRound(
        stats.harness, 0, context.corpora[stats.harness], number=stats.rounds - 1
    )
    sows = not stats.seeded and "seeds" not in without
    if stats.rounds == 1 and "plain" not in without:
        fuzz_round, seconds = replace(fuzz_round, plain=True), min(seconds, _PLAIN_SECONDS)
    elif ranked:
        fuzz_round = replace(
            fuzz_round,
            offered=context.offers if sows else (),
            dictionary=() if "words" in without else context.dictionary,
            targets=_targets(context, findings),
        )
    else:
        fuzz_round, seconds = (
            replace(fuzz_round, offered=samples() if sows else ()),
            _UNAIMED_SECONDS,
        )
    # A stretch should not go mostly on loading the corpus, nor keep its finds to itself for long.
    seconds = max(seconds, min(10 * stats.load_seconds, stats.load_seconds + _LONG_SECONDS))
    if context.builds.config.jobs > _FEW_CORES and not stats.seeded:
        # Stretches that began together would end together for ever, and queue at the database.
        seconds *= 1 - stats.rounds * _GOLDEN % 1 * 0.9
    return replace(fuzz_round, seconds=min(seconds, context.clock.search_left))


def _targets(context: Context, findings: Sequence[Finding]) -> list[TargetLines]:
    solved = (finding.blame.commit for finding in findings if finding.proved)
    targets = [context.general_target(), *weighted(context.triage, context.targets[1], solved)]
    if "words" in context.builds.settings.search_without:
        return [replace(target, words=(), numbers=()) for target in targets]
    return targets


def _claim_pruning(context: Context, stats: FuzzStats) -> bool:
    """One stretch prunes each time the corpus has doubled, since every stretch must load it."""
    size = len(context.corpora[stats.harness].names())
    return size >= stats.prune_at and size >= _prune_at(context, stats.harness, size)


def _prune_at(context: Context, harness: str, size: int) -> int:
    """Set the next pruning for a corpus of this size. Returns the size that was set before."""
    with context.store.write() as records:
        stats = records.fuzz_stats[harness]
        records.fuzz_stats.put(stats.replace(prune_at=max(_LEAST_PRUNED, 2 * size)))
    return stats.prune_at


def _spec(builds: BuildManager, patches: list[Patch]) -> BuildSpec:
    """The fuzzing build with as many verified patches as go together."""
    base = BuildSpec(variant=BuildVariant.FUZZ)
    if not builds.build(base).ok:
        base = HEAD

    def having(some: list[Patch]) -> BuildSpec:
        return base.replace(patches=tuple(rebased(builds.challenge, some)))

    if builds.build(everything := having(patches)).ok:
        return everything
    kept: list[Patch] = []
    for patch in patches:
        if builds.build(having([*kept, patch])).ok:
            kept.append(patch)
    return having(kept)


def _note(context: Context, harness: str, result: FuzzResult, *, aimed: bool, whole: bool) -> None:
    if result.problem:
        log.warning(f"harness {harness}: {result.problem}")
    with context.store.write() as records:
        if (stats := records.fuzz_stats[harness]).broken:
            return
        if result.problem:
            stats = stats.replace(failures=stats.failures + 1, problem=result.problem)
        elif whole:  # One that was cut short does not show that the trouble is over.
            stats = stats.replace(failures=0, problem="")
        records.fuzz_stats.put(
            stats.replace(
                rounds_ended=stats.rounds_ended + 1,
                seeded=stats.seeded or (aimed and whole),
                suspect_lines=sum(map(len, result.reached.values())) or stats.suspect_lines,
            )
        )


def _enter(
    context: Context,
    harness: str,
    spec: BuildSpec,
    crashes: dict[str, list[bytes]],
    seen: Crash | None = None,
) -> None:
    if not crashes:
        return
    project = context.builds.challenge.project
    kept = _KEPT_PER_BUCKET_IF_HEAVY if platform_of(project).heavy_runtime else _KEPT_PER_BUCKET
    build = context.builds.key(spec)
    with context.store.write() as records:
        ended = records.fuzz_stats[harness].rounds_ended
        for signature, inputs in crashes.items():
            bucket = f"{harness}:{build}:{signature}"
            known = records.inputs.where(bucket=bucket)
            report = seen or next((item.seen for item in known if item.seen), None)
            # Where hangs count, inputs that were only slow must leave room for one.
            slow = (
                sum(i.state is InputState.DISCARDED for i in known) if project.made_by_init else 0
            )
            room = max(0, kept - len(known) + min(slow, _MOST_DISCARDED))
            for data in inputs[:room]:
                item = Input(pov=context.pov(harness, data), bucket=bucket, seen=report)
                records.inputs.add(item.replace(seen_on=spec, seen_after=ended))
    context.news.set()


class _Meter:
    """Adds a stretch's progress to its harness's totals as it goes."""

    def __init__(self, context: Context, harness: str) -> None:
        self._store = context.store
        self._harness = harness
        # Writes take turns, so the more cores there are, the less often each reports.
        self._interval = max(1, context.builds.config.jobs / 4)
        self._counted = Progress()
        self._at = time.monotonic()

    def note(self, progress: Progress) -> None:
        if time.monotonic() - self._at > self._interval:
            self.flush(progress)

    def flush(self, progress: Progress) -> None:
        now, counted = time.monotonic(), self._counted

        def added(stats: FuzzStats) -> FuzzStats:
            return stats.replace(
                executions=stats.executions + progress.executions - counted.executions,
                crashes=stats.crashes + progress.crashes - counted.crashes,
                load_seconds=round(progress.load_seconds or stats.load_seconds, 2),
                coverage=max(stats.coverage, progress.coverage),
                seconds=round(stats.seconds + now - self._at, 2),
            )

        with self._store.write() as records:
            records.fuzz_stats.update(self._harness, added)
        self._counted, self._at = progress, now

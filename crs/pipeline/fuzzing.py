"""The step that fuzzes one harness on one core for a short stretch."""

import time

import structlog

from crs.challenge.lab import Lab
from crs.engine.protocol import Campaign, Harvest, Progress
from crs.model import HEAD, Flavour, FuzzStats, Input, Patch, Target
from crs.pipeline.context import Context

log = structlog.get_logger()

_KEPT_PER_BUCKET = 6


def fuzz(context: Context, harness: str) -> None:
    lab = context.lab
    # Writes take turns, so this one is made before a core is held.
    with context.store.write() as records:
        stats = records.fuzz_stats.update(harness, lambda s: s.but(stretches=s.stretches + 1))
    with context.cores.for_fuzzing() as stop:
        with context.store.read() as records:
            findings = sorted(records.findings.where(), key=lambda finding: finding.found_at)
        # A patch may also cut off the way to another bug, so some stretches go without.
        patches = [f.patch for f in findings if f.patch and stats.stretches % 5]
        target = _target(lab, patches)
        # The first stretches are short, so that shallow bugs are taken up at once. None is so
        # short that it goes mostly on loading the corpus.
        seconds = max(
            min(lab.settings.fuzz_slice, 2 + 2 * stats.stretches), 10 * stats.load_seconds
        )
        seconds = min(seconds, context.clock.search_left)
        if seconds <= 0 or stop.is_set():
            return
        meter = _Meter(context, harness)
        campaign = Campaign(
            harness,
            seconds,
            corpus=context.corpora[harness],
            dictionary=context.dictionary,
            round=stats.stretches - 1,
            stop=stop,
            on_progress=meter.note,
        )
        with lab.built(target) as workspace:
            harvest = context.engine.fuzz(workspace, campaign)
    meter.flush(harvest.progress)
    _store(context, harness, lab.key(target), harvest)


def _target(lab: Lab, patches: list[Patch]) -> Target:
    """The fuzzing build with as many verified patches as go together."""
    base = Target(flavour=Flavour.FUZZ)
    if not lab.build(base).ok:
        base = HEAD
    if lab.build(everything := base.but(patches=tuple(patches))).ok:
        return everything
    for patch in patches:
        if lab.build(wider := base.but(patches=(*base.patches, patch))).ok:
            base = wider
    return base


def _store(context: Context, harness: str, build: str, harvest: Harvest) -> None:
    if harvest.problem:
        log.warning(f"harness {harness}: {harvest.problem}")
    with context.store.write() as records:
        stats = records.fuzz_stats[harness]
        failures = stats.failures + 1 if harvest.problem else 0
        records.fuzz_stats.put(stats.but(failures=failures, problem=harvest.problem))
        for signature, inputs in harvest.crashes.items():
            bucket = f"{harness}:{build}:{signature}"
            room = max(0, _KEPT_PER_BUCKET - records.inputs.count(bucket=bucket))
            for data in inputs[:room]:
                # The server takes no empty input, and what crashes on nothing may on a newline.
                records.inputs.add(Input(pov=context.pov(harness, data or b"\n"), bucket=bucket))


class _Meter:
    """Adds a stretch's progress to its harness's totals as it goes."""

    def __init__(self, context: Context, harness: str) -> None:
        self._store = context.store
        self._harness = harness
        # Writes take turns, so the more cores there are, the less often each reports.
        self._interval = max(1, context.lab.shop.jobs / 4)
        self._counted = Progress()
        self._at = time.monotonic()

    def note(self, progress: Progress) -> None:
        if time.monotonic() - self._at > self._interval:
            self.flush(progress)

    def flush(self, progress: Progress) -> None:
        now, counted = time.monotonic(), self._counted

        def added(stats: FuzzStats) -> FuzzStats:
            return stats.but(
                executions=stats.executions + progress.executions - counted.executions,
                crashes=stats.crashes + progress.crashes - counted.crashes,
                load_seconds=round(progress.load_seconds or stats.load_seconds, 2),
                coverage=max(stats.coverage, progress.coverage),
                seconds=round(stats.seconds + now - self._at, 2),
            )

        with self._store.write() as records:
            records.fuzz_stats.update(self._harness, added)
        self._counted, self._at = progress, now

"""The step that replays new inputs on the stock build, and places those that fire."""

from itertools import chain

from crs.build.checks.setup_crash import setup_fault
from crs.build.manager import BuildManager
from crs.build.replay.run import per_harness, reproducer_of
from crs.crash.lsan import LEAK
from crs.domain import HEAD, Crash, Input, InputState, Outcome, Replay, Reproduction
from crs.errors import with_detail
from crs.findings import dedup
from crs.findings.leaks import only_leaks_elsewhere
from crs.findings.same_bug import is_among
from crs.scheduler.clock import Clock
from crs.scheduler.steps.known_inputs import known_inputs
from crs.scheduler.steps.recheck import recheck
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Records

CLEAN = "it runs clean on the stock build"

_BATCH = 16
_ATTEMPTS = 3


def take_in(store: RunStore, builds: BuildManager, clock: Clock, search: SearchData) -> None:
    # The known findings come first, so that a new input of one does not open another.
    recheck(store, builds, search)
    with store.read() as records:
        waiting = records.inputs.where(state=InputState.NEW)
    # One of each bucket first, so that a flood of one crash does not hold up another.
    firsts = list({item.bucket: item for item in waiting}.values())
    batch = [*firsts, *(item for item in waiting if item not in firsts)][:_BATCH]
    inputs = [(item.pov.harness, store.blobs.get(item.pov.blob)) for item in batch]
    replays = per_harness(inputs, lambda harness, data: builds.replay(HEAD, harness, data))
    faults = {}
    for key in dict.fromkeys(harness for harness, _ in inputs):
        at_hand = (data for harness, data in inputs if harness == key)
        faults[key] = setup_fault(builds, key, chain(at_hand, known_inputs(search, key)))
    if builds.challenge.sources_with_base:
        batch = [
            item.replace(behind=_behind(store, builds, item, r))
            for item, r in zip(batch, replays, strict=True)
        ]
    by_size = sorted(zip(batch, inputs, replays, strict=True), key=lambda row: len(row[1][1]))
    with store.write() as records:
        for item, (harness, data), replay in by_size:
            if records.inputs[item.id].state is not InputState.NEW:
                continue
            if faults[harness]:
                records.inputs.put(item.replace(state=InputState.DISCARDED, note=faults[harness]))
            else:
                _place(records, item, data, replay, clock.used)


def _behind(store: RunStore, builds: BuildManager, item: Input, stock: Replay) -> Crash | None:
    """On a patched build the fuzzer may have met another crash, past the one of the stock build."""
    if not (item.seen_on.patches and stock.crash):
        return None
    data = store.blobs.get(item.pov.blob)
    (patched,) = builds.replay(item.seen_on, item.pov.harness, [data])
    return patched.crash if patched.fired and not is_among(patched.crash, [stock.crash]) else None


def _place(records: Records, item: Input, data: bytes, replay: Replay, now: float) -> None:
    if item.seen and item.seen.kind != LEAK and only_leaks_elsewhere(replay, ()):
        replay = Replay(outcome=Outcome.CLEAN)  # The leak must not stand in for what was seen.
    if reproducer := reproducer_of(item.pov.harness, data, replay):
        item = item.replace(crash=reproducer.crash, sanitizer=reproducer.sanitizer)
        if replay.fired:
            dedup.place(records, item, now)
        else:
            note = with_detail("it cannot be replayed to a verdict", replay.reason)
            dedup.place_unsteady(records, item, Reproduction(how="no verdict"), note, now)
    elif not replay.clean and item.attempts + 1 < _ATTEMPTS:
        records.inputs.put(item.replace(attempts=item.attempts + 1))
    elif replay.clean and item.withdrawn:
        records.inputs.put(item.replace(state=InputState.DISCARDED, note=CLEAN))
    else:
        records.inputs.put(item.replace(state=InputState.UNREPRODUCED, note=replay.reason))

"""The steps that give each crashing input a finding, or a reason why it has none."""

from collections.abc import Sequence
from itertools import chain

import structlog

from crs.build.replay import per_harness, witness_of
from crs.build.startup import setup_fault
from crs.crash.match import fired
from crs.errors import with_detail
from crs.findings import grouping, reproduce, states
from crs.findings.accounts import finding_of_bucket
from crs.findings.leaks import LEAK, only_leaks_elsewhere
from crs.findings.reproduce import Reproduced
from crs.findings.same_bug import Likeness
from crs.model import HEAD, Finding, Input, InputState, Outcome, Replay, Reproduction, Target
from crs.pipeline.clearing import known_inputs
from crs.pipeline.context import Context
from crs.store.records import Records

log = structlog.get_logger()

_BATCH = 16
_ATTEMPTS = 3
# A sequence has as many inputs as the fuzzer runs in this time, within these bounds.
_SEQUENCE_SECONDS = 5
_SHORTEST, _LONGEST = 64, 4096


def take_in(context: Context) -> None:
    """Replay new inputs on the stock build."""
    with context.store.read() as records:
        waiting = records.inputs.where(state=InputState.NEW)
    # One of each bucket first, so that a flood of one crash does not hold up another.
    firsts = list({item.bucket: item for item in waiting}.values())
    batch = [*firsts, *(item for item in waiting if item not in firsts)][:_BATCH]
    inputs = [(item.pov.harness, context.store.blobs.get(item.pov.blob)) for item in batch]
    replays = per_harness(inputs, lambda harness, data: context.lab.replay(HEAD, harness, data))
    faults = {}
    for key in dict.fromkeys(harness for harness, _ in inputs):
        at_hand = (data for harness, data in inputs if harness == key)
        faults[key] = setup_fault(context.lab, key, chain(at_hand, known_inputs(context, key)))
    by_size = sorted(zip(batch, inputs, replays, strict=True), key=lambda row: len(row[1][1]))
    with context.store.write() as records:
        for item, (harness, data), replay in by_size:
            if records.inputs[item.id].state is not InputState.NEW:
                continue
            if faults[harness]:
                records.inputs.put(item.but(state=InputState.DISCARDED, note=faults[harness]))
            else:
                _sort(context, records, item, data, replay)


def _sort(context: Context, records: Records, item: Input, data: bytes, replay: Replay) -> None:
    now = context.clock.used
    if item.seen and item.seen.kind != LEAK and only_leaks_elsewhere(replay, ()):
        replay = Replay(outcome=Outcome.CLEAN)  # The leak must not stand in for what was seen.
    if witness := witness_of(item.pov.harness, data, replay):
        item = item.but(crash=witness.crash, sanitizer=witness.sanitizer)
        if replay.fired:
            grouping.place(records, item, now)
        else:
            note = with_detail("it cannot be replayed to a verdict", replay.reason)
            grouping.place_unsteady(records, item, Reproduction(how="no verdict"), note, now)
    elif not replay.clean and item.attempts + 1 < _ATTEMPTS:
        records.inputs.put(item.but(attempts=item.attempts + 1))
    elif replay.clean and (item.origin == "given" or item.withdrawn):
        note = "it runs clean on the stock build"
        records.inputs.put(item.but(state=InputState.DISCARDED, note=note))
    else:
        records.inputs.put(item.but(state=InputState.UNREPRODUCED, note=replay.reason))


def follow_up(context: Context, key: str) -> None:
    """Settle one bucket of the inputs that showed no crash when they were replayed."""
    with context.store.read() as records:
        bucket = records.inputs.where(bucket=key)
        if not (inputs := [item for item in bucket if item.state is InputState.UNREPRODUCED]):
            return
        owner = finding_of_bucket(records, key)
        findings = records.findings.where()
        stats = records.fuzz_stats.get(inputs[0].pov.harness)
    seen = next((item.seen for item in bucket if item.seen), None)
    item, found, reason = inputs[0].but(seen=seen), None, ""
    if not owner and stats and stats.broken and item.origin == "given":
        reason = item.note or stats.problem
    elif not owner and not item.note:
        reason = reproduce.reason_to_discard(context.lab, seen)
    if not (owner or reason):
        with context.cores.for_work():
            rate = stats.executions / stats.seconds if stats and stats.seconds else 0
            length = max(_SHORTEST, min(_LONGEST, round(rate * _SEQUENCE_SECONDS)))
            reason = _caused_by_patch(context, item, findings)
            found = None if reason else _reproduce(context, item, inputs, findings, length)
    with context.store.write() as records:
        if found:
            _keep(context, records, item, found)
        owner = finding_of_bucket(records, key)
        for each in inputs:
            if (each := records.inputs[each.id]).state is not InputState.UNREPRODUCED:
                continue
            if owner:
                records.inputs.put(each.but(state=InputState.UNSTEADY, finding=owner, note=""))
            elif reason:
                records.inputs.put(each.but(state=InputState.DISCARDED, note=reason))
            else:
                records.inputs.put(each.but(state=InputState.UNEXPLAINED))
    if not (owner or reason):
        log.warning(f"no replay shows a {seen.kind if seen else 'crash'} of {item.pov.harness}")


def _reproduce(
    context: Context, item: Input, bucket: Sequence[Input], findings: Sequence[Finding], length: int
) -> Reproduced | None:
    """From the cheapest explanation to the weakest."""
    lab, engine, harness = context.lab, context.engine, item.pov.harness
    inputs = [context.store.blobs.get(each.pov.blob) for each in bucket]
    report = reproduce.as_the_fuzzer_saw_it(lab, engine, item)
    note = "the fuzzer has its report, and no replay shows it, alone, repeated or in a sequence"
    as_seen = Reproduced(report, Reproduction(how="fuzzer only"), note) if report else None
    # Each new build of the fuzzer meets the same crash in a bucket of its own.
    unsteady = (f for f in findings if f.reproduction and f.pov.harness == harness)
    if report and (
        grouping.closest(unsteady, report, Likeness.SAME_LINE)
        or grouping.closest(findings, report, Likeness.SAME_STACK)
    ):
        return as_seen
    if corpus := context.corpora.get(harness):
        inputs += sorted((data for _, data in corpus.read(sorted(corpus.names()))), key=len)
    found = (
        reproduce.by_repeating(lab, harness, inputs[0], item.seen)
        or reproduce.by_sequence(lab, engine, item, inputs, length)
        or reproduce.by_exit_code(lab, harness, inputs[0])
    )
    # A sanitizer's report of the project's own code is a fact. A signal may have been anyone's.
    trusted = report and report.tool != "libFuzzer" and not item.seen_on.patches
    return found or (as_seen if trusted else None)


def _keep(context: Context, records: Records, item: Input, found: Reproduced) -> None:
    listed = fired(found.crash.text, context.lab.challenge.project.sanitizers)
    item = item.but(crash=found.crash, sanitizer=next(iter(listed), None))
    reproduction = found.reproduction.but(
        sequence=tuple(map(context.store.blobs.put, found.inputs))
    )
    grouping.place_unsteady(records, item, reproduction, found.note, context.clock.used)


def _caused_by_patch(context: Context, item: Input, findings: Sequence[Finding]) -> str:
    """If an input crashes only on a patched build, the patch is sent back."""
    lab, harness, data = context.lab, item.pov.harness, context.store.blobs.get(item.pov.blob)

    def fires(target: Target) -> bool:
        return all(replay.fired for replay in lab.replay(target, harness, [data] * 2))

    if not (item.seen_on.patches and fires(Target(patches=item.seen_on.patches))):
        return ""
    if any(not replay.clean for replay in lab.replay(HEAD, harness, [data] * 2)):
        return ""
    for finding in findings:
        if (patch := finding.standing_patch) and fires(Target(patches=(patch,))):
            # The verifier runs the corpus, so it refuses this patch and any like it.
            context.corpora[harness].put(data)
            with context.store.write() as records:
                now = records.findings.get(finding.id)
                if now and now.standing_patch == patch and now.patch_searched:
                    records.findings.put(states.defeated(now))
            log.warning("an input crashes only with its patch", finding=finding.id)
            return f"it crashes only with a patch of finding {finding.id}, which was sent back"
    return "it crashes only with patches that have been replaced, or with several together"

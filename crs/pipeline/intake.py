"""The step that replays new inputs on the stock build, and groups them by stack.

The grouping is generous, since one bug shows in many ways and each finding costs a blame. It is
also provisional: `patching.review` splits off what turns out to be another bug.
"""

import hashlib
from collections.abc import Sequence
from itertools import chain

import structlog

from crs.build.replay import per_harness, witness_of
from crs.build.startup import setup_fault
from crs.crash.signature import own_frames
from crs.findings.same_bug import likeness
from crs.model import HEAD, Blame, Crash, Finding, Frame, Input, InputState, Replay
from crs.pipeline.clearing import known_inputs
from crs.pipeline.context import Context
from crs.store.records import Records

log = structlog.get_logger()

_BATCH = 16
_ATTEMPTS = 3


def take_in(context: Context) -> None:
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
            if faults[harness]:
                records.inputs.put(item.but(state=InputState.DISCARDED, note=faults[harness]))
            elif witness := witness_of(harness, data, replay):
                confirmed = item.but(crash=witness.crash, sanitizer=witness.sanitizer)
                _place(context, records, confirmed, replay)
            elif not replay.clean and item.attempts + 1 < _ATTEMPTS:
                records.inputs.put(item.but(attempts=item.attempts + 1))
            else:
                note = replay.reason or "it runs clean on the stock build"
                records.inputs.put(item.but(state=InputState.DISCARDED, note=note))


def _place(context: Context, records: Records, item: Input, replay: Replay) -> None:
    assert item.crash
    findings = sorted(records.findings.where(), key=lambda finding: finding.found_at)
    if replay.fired:
        crash = item.crash
        finding = max(findings, key=lambda f: likeness(f.crash, crash), default=None)
        if finding and likeness(finding.crash, crash):
            records.inputs.put(item.but(state=InputState.PLACED, finding=finding.id))
        else:
            open_finding(context, records, [item])
        return
    # A hang or a lack of memory strikes anywhere, so its stack does not tell one from another.
    alike = (
        f for f in findings if (f.pov.harness, f.crash.kind) == (item.pov.harness, item.crash.kind)
    )
    finding = next(alike, None)
    if finding is None:
        blame = Blame(reason="unknown", note=f"it cannot be replayed to a verdict: {replay.reason}")
        finding = open_finding(context, records, [item])
        records.findings.put(finding.but(minimised=True, blame=blame, repair_due=False))
    records.inputs.put(item.but(state=InputState.MEMBER, finding=finding.id))


def open_finding(context: Context, records: Records, inputs: Sequence[Input]) -> Finding:
    """A new finding, whose PoV is the first input."""
    first = inputs[0]
    assert first.crash
    key = first.id
    while records.findings.count(id=(key := hashlib.sha256(key.encode()).hexdigest()[:8])):
        pass
    finding = Finding(
        id=key,
        pov=first.pov,
        crash=first.crash,
        sanitizer=first.sanitizer,
        found_at=context.clock.used,
        origin=first.origin,
    )
    records.findings.put(finding)
    for item in inputs:
        state = InputState.MEMBER if item is first else InputState.PLACED
        records.inputs.put(item.but(state=state, finding=key, blamed=False))
    where = f" in {site.function or site.file}" if (site := _site(first.crash.stack)) else ""
    log.info(f"found {first.crash.kind}{where}", finding=key)
    return finding


def share_a_site(one: Crash, other: Crash) -> bool:
    """Whether two crashes of one build fault at one line, on one variable, or after one free."""
    pairs = [(one.stack, other.stack), (one.freed, other.freed)]
    if one.variable and one.variable == other.variable:
        pairs.append((one.allocated, other.allocated))
    return any(_site(a) is not None and _site(a) == _site(b) for a, b in pairs)


def _site(stack: Sequence[Frame]) -> Frame | None:
    return next(iter(own_frames(stack)), None)

"""The steps that patch a finding, and that test the patch on inputs that come later."""

from collections.abc import Sequence

import structlog

from crs.blame.proof import prove
from crs.challenge.presence import Presence, introduced_by, presence, replay_all
from crs.crash.signature import own_frames, signature
from crs.model import Crash, Finding, Input, InputState, Target, Witness
from crs.patch.case import Case
from crs.patch.repair import repair
from crs.pipeline.context import Context
from crs.pipeline.intake import open_finding

log = structlog.get_logger()


def find_patch(context: Context, key: str) -> None:
    finding = context.finding(key)
    if finding is None or not finding.repair_due:
        return
    with context.cores.for_work():
        placed = context.inputs_of(finding, InputState.PLACED)
        own = [
            item
            for item, mine in zip(placed, _belong(context, finding, placed), strict=True)
            if mine
        ]
        inputs = [*context.inputs_of(finding, InputState.MEMBER), *own]
        _prove_if_unproved(context, finding, inputs)
        witnesses = [context.witness(finding), *_witnesses(context, inputs)]
        case = Case(
            context.lab.challenge,
            finding.blame,
            witnesses,
            context.triage,
            context.corpora,
            context.dictionary,
        )
        result = repair(context.lab, context.engine, case)
    with context.store.write() as records:
        finding = records.findings[key].but(repair_due=False)
        sent = any(line.finding == key and line.patch for line in records.submissions.where())
        if sent and not result.repair.patch:
            records.findings.put(finding.noting("a later input defeats the submitted patch"))
        else:
            records.findings.put(finding.but(repair=result.repair))
        for item in own:
            records.inputs.put(item.but(state=InputState.MEMBER))
        for witness in result.more_inputs:
            records.inputs.put(context.member(witness, finding))
        for witness in result.other_bugs:
            bucket = signature(witness.crash)
            if not records.inputs.count(bucket=bucket):
                records.inputs.add(
                    Input(pov=context.pov(witness.harness, witness.data), bucket=bucket)
                )
    if result.repair.patch:
        log.info(f"verified a patch by {result.repair.maker}", finding=key)
    else:
        log.warning(f"no patch: {result.repair.refusals[-1].splitlines()[0]}", finding=key)


def review(context: Context, key: str) -> None:
    """Sort the inputs that crash where a finding does.

    One that its patch cures is the same bug by another route. One that began with its commit and
    is not cured defeats the patch. Any other is a second bug in the same place.
    """
    finding = context.finding(key)
    if finding is None or finding.repair_due:
        return
    if not finding.reliable:
        with context.store.write() as records:
            records.findings.update(key, lambda f: f.but(minimised=False, repair_due=True))
        return
    with context.store.read() as records:
        placed = records.inputs.where(finding=key, state=InputState.PLACED)
        elsewhere = {_spot(f.crash) for f in records.findings.where() if f.id != key}
    with context.cores.for_work():
        cured = [False] * len(placed)
        if finding.patch:
            target = Target(patches=(finding.patch,))
            replays = replay_all(context.lab, target, _witnesses(context, placed))
            # An input straight from the fuzzer may go on to another finding's crash.
            elsewhere -= {_spot(item.crash) for item in placed if item.crash}
            cured = [r.clean or bool(r.crash and _spot(r.crash) in elsewhere) for r in replays]
        uncured = [item for item, ok in zip(placed, cured, strict=True) if not ok]
        belong = _belong(context, finding, uncured)
        strangers = [item for item, mine in zip(uncured, belong, strict=True) if not mine]
        members = [item for item in placed if item not in strangers]
        _prove_if_unproved(context, finding, members)
    with context.store.write() as records:
        for item in members:
            records.inputs.put(item.but(state=InputState.MEMBER))
        if finding.patch and any(belong):
            records.findings.update(key, lambda f: f.but(repair_due=True))
        if strangers:
            open_finding(context, records, strangers)


def _spot(crash: Crash) -> tuple[str, ...]:
    """A crash's place without its line, which a patch may shift."""
    return crash.kind, *(frame.function for frame in own_frames(crash.stack)[:1])


def _witnesses(context: Context, inputs: Sequence[Input]) -> list[Witness]:
    return [context.witness(item) for item in inputs]


def _belong(context: Context, finding: Finding, inputs: Sequence[Input]) -> list[bool]:
    """For each input, whether its bug has been in the history for as long as the finding's."""
    lab, blame, witnesses = context.lab, finding.blame, _witnesses(context, inputs)
    if blame.source and blame.commit:
        same = introduced_by(lab, blame.source, blame.commit, witnesses)
    elif blame.source and blame.reason == "initial":
        history = lab.challenge.sources[blame.source]
        initial = Target(source=blame.source, commit=history.chain(history.head)[0])
        same = [sign is Presence.PRESENT for sign in presence(lab, initial, witnesses)]
    else:
        same = [signature(witness.crash) == signature(finding.crash) for witness in witnesses]
    return [item.blamed or mine for item, mine in zip(inputs, same, strict=True)]


def _prove_if_unproved(context: Context, finding: Finding, inputs: Sequence[Input]) -> None:
    """The first input may fire an unlisted sanitizer, or hit another bug at the parent."""
    blame = finding.blame
    if finding.proved or not (blame.source and blame.commit):
        return
    if proof := prove(context.lab, blame.source, blame.commit, _witnesses(context, inputs)):
        with context.store.write() as records:
            records.findings.update(finding.id, lambda f: context.led_by(f, proof).but(proved=True))

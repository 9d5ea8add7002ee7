"""The steps from a crash to a proved discovery: minimise, then blame and group by commit."""

import structlog

from crs.blame.proof import REPEATS, prove
from crs.blame.search import blame, older_witness
from crs.challenge.replay import witness_of
from crs.engine.minimise import minimise
from crs.model import HEAD, Blame, Finding, InputState, Witness
from crs.pipeline.context import Context
from crs.pipeline.intake import share_a_site
from crs.store.records import Records

log = structlog.get_logger()

_INPUTS_TRIED = 6


def settle_pov(context: Context, key: str) -> None:
    """Give a finding the smallest input that fires every time."""
    finding = context.finding(key)
    if finding is None or finding.minimised:
        return
    others = context.inputs_of(finding, InputState.PLACED)[:_INPUTS_TRIED]
    with context.cores.for_work():
        candidates = [context.witness(finding), *map(context.witness, others)]
        best = next(filter(None, (_steady(context, each) for each in candidates)), None)
    with context.store.write() as records:
        finding = records.findings[key].but(minimised=True, reliable=best is not None)
        if best:
            records.findings.put(context.led_by(finding, best).but(blame=Blame()))
            records.inputs.put(context.member(best, finding))
            log.info(f"minimised the PoV to {len(best.data)} bytes", finding=key)
            return
        unsteady = Blame(reason="unknown", note="no input of it fires every time")
        records.findings.put(finding.but(blame=unsteady, repair_due=False))
        for item in others:
            records.inputs.put(item.but(state=InputState.MEMBER))
        log.warning(unsteady.note, finding=key)


def _steady(context: Context, witness: Witness) -> Witness | None:
    lab, harness = context.lab, witness.harness
    with lab.built(HEAD) as workspace:
        small = minimise(
            context.engine, workspace, harness, witness.data, lab.settings.minimise_time
        )
    for data in dict.fromkeys((small, witness.data)):
        replays = lab.replay(HEAD, harness, [data] * REPEATS)
        if all(r.fired and witness.sanitizer in (*r.sanitizers, None) for r in replays):
            return witness_of(harness, data, replays[0])
    return None


def assign_blame(context: Context, key: str) -> None:
    finding = context.finding(key)
    if finding is None or not finding.minimised or finding.blame.reason != "pending":
        return
    lab, witness = context.lab, context.witness(finding)
    others = [context.witness(item) for item in context.inputs_of(finding, InputState.PLACED)]
    with context.store.read() as records:
        known = [f.blame.commit for f in records.findings.where() if f.blame.commit]
    with context.cores.for_work():
        found = blame(lab, context.triage, witness, known)
        if older := older_witness(lab, found, others):
            _start_again(context, finding, older)
            return
        proof = (
            prove(lab, found.source, found.commit, [witness])
            if found.source and found.commit
            else None
        )
    with context.store.write() as records:
        finding = context.led_by(records.findings[key], proof or witness)
        finding = finding.but(blame=found, proved=proof is not None)
        twin = next(
            (f for f in records.findings.where() if f.id != key and _one_bug(f, finding)), None
        )
        if twin:
            _merge(records, finding, twin)
            log.info(f"is the same bug as {twin.id}", finding=key)
        else:
            records.findings.put(finding)
            log.info(_describe(context, found), finding=key)


def _start_again(context: Context, finding: Finding, older: Witness) -> None:
    """The older bug goes first. Its patch then shows whether the other inputs are a second one."""
    with context.store.write() as records:
        for item in records.inputs.where(finding=finding.id, state=InputState.MEMBER):
            records.inputs.put(item.but(state=InputState.PLACED))
        records.inputs.put(context.member(older, finding))
        records.findings.update(finding.id, lambda f: context.led_by(f, older).but(minimised=False))


def _one_bug(one: Finding, other: Finding) -> bool:
    """A commit brings in at most one bug. With no commit to go by, the place must do."""
    if one.blame.commit or other.blame.commit:
        return one.blame.commit == other.blame.commit
    same_reason = one.reliable and one.blame.reason == other.blame.reason
    return (
        same_reason
        and one.blame.suspects == other.blame.suspects
        and share_a_site(one.crash, other.crash)
    )


def _merge(records: Records, finding: Finding, twin: Finding) -> None:
    """The inputs go over unconfirmed, so that the twin's patch is tried on them."""
    for item in records.inputs.where(finding=finding.id):
        blamed = item.state is InputState.MEMBER
        records.inputs.put(item.but(finding=twin.id, state=InputState.PLACED, blamed=blamed))
    records.findings.delete(finding.id)


def _describe(context: Context, found: Blame) -> str:
    if found.source and found.commit:
        subject = context.lab.challenge.sources[found.source].subjects[found.commit]
        return (
            f'blamed {found.commit[:10]} "{subject}" after trying {found.revisions_tried} revisions'
        )
    return found.note or "the initial commit has this bug already"

"""The steps from a crash to a proved discovery: minimise, then blame and group by commit."""

import structlog

from crs.blame.proof import REPEATS, holds_when_scripted, prove
from crs.blame.search import blame, older_witness
from crs.build.replay import witness_of
from crs.code.diff import cuts_code
from crs.engine.minimise import minimise
from crs.engine.protocol import Steadier
from crs.findings.presence import replay_all
from crs.model import HEAD, Blame, Finding, InputState, Target, Witness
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


def _steady(context: Context, witness: Witness, shrink_on: Target = HEAD) -> Witness | None:
    """The input minimised, or else as it is, if that fires every time at the head."""
    lab, harness = context.lab, witness.harness
    with lab.built(shrink_on) as workspace:
        seconds = lab.settings.minimise_time
        sure = small = minimise(context.engine, workspace, harness, witness.data, seconds)
        if isinstance(context.engine, Steadier):
            sure = context.engine.steady(workspace, harness, small, witness.crash)
    for data in dict.fromkeys((sure, small, witness.data)):
        replays = lab.replay(HEAD, harness, [data] * REPEATS)
        if all(r.fired and witness.sanitizer in (*r.sanitizers, None) for r in replays):
            return witness_of(harness, data, replays[0])
    return None


def assign_blame(context: Context, key: str) -> None:
    finding = context.finding(key)
    if finding is None or not finding.minimised or finding.blame.reason != "pending":
        return
    if cause := _cured_already(context, finding):
        with context.store.write() as records:
            for item in records.inputs.where(finding=key):
                state = InputState.MEMBER if item.pov == finding.pov else InputState.PLACED
                records.inputs.put(item.but(finding=cause.id, state=state))
            records.findings.delete(key)
        log.info(f"is the same bug as {cause.id}, whose patch cures it", finding=key)
        return
    with context.cores.for_work():
        found, witness = _oldest(context, finding, scripted=False)
        if not holds_when_scripted(context.lab, found, witness):
            found, witness = _oldest(context, finding, scripted=True)
        proof = None
        if found.source and found.commit:
            proof = prove(context.lab, found.source, found.commit, [witness])
    with context.store.write() as records:
        blamed = context.led_by(records.findings[key], proof or witness)
        blamed = blamed.but(blame=found, proved=proof is not None)
        if blamed.pov != finding.pov:
            # The older bug's patch will show whether the other inputs are a second one.
            for item in records.inputs.where(finding=key, state=InputState.MEMBER):
                records.inputs.put(item.but(state=InputState.PLACED))
            records.inputs.put(context.member(witness, blamed))
        others = (other for other in records.findings.where() if other.id != key)
        if twin := next((other for other in others if _one_bug(other, blamed)), None):
            _merge(records, blamed, twin)
            log.info(f"is the same bug as {twin.id}", finding=key)
        else:
            records.findings.put(blamed)
            log.info(_describe(context, found), finding=key)


def _cured_already(context: Context, finding: Finding) -> Finding | None:
    """Another finding whose patch cures this one, and not by cutting code out.

    A harmless commit can make an old bug show in a new place, by changing a buffer's size say.
    The server would accept a discovery for that commit, but it would be a duplicate.
    """
    if finding.repair:
        return None  # It has been a finding in its own right before.
    with context.store.read() as records:
        findings = records.findings.where()
    for other in findings:
        if other.patch and not cuts_code(other.patch.diff):
            target = Target(patches=(other.patch,))
            if replay_all(context.lab, target, [context.witness(finding)])[0].clean:
                return other
    return None


def _oldest(context: Context, finding: Finding, *, scripted: bool) -> tuple[Blame, Witness]:
    """The blame of whichever input has crashed for longest.

    Minimising, too, can move an input onto a route that a later and harmless commit opened.
    """
    lab, witness = context.lab, context.witness(finding)
    states = (InputState.MEMBER, InputState.PLACED)
    others = [context.witness(i) for state in states for i in context.inputs_of(finding, state)]
    with context.store.read() as records:
        known = [f.blame.commit for f in records.findings.where() if f.blame.commit]
    found = blame(lab, context.triage, witness, known, scripted=scripted)
    while older := older_witness(lab, found, others):
        others.remove(older)
        earlier = blame(lab, context.triage, older, known, scripted=scripted)
        # Shrunk where the bug began, it cannot come to need anything newer.
        origin = Target(source=earlier.source, commit=earlier.commit)
        if earlier.commit:
            steady = _steady(context, older, origin)
        else:
            replays = lab.replay(HEAD, older.harness, [older.data] * REPEATS)
            steady = older if all(replay.fired for replay in replays) else None
        if steady:
            found, witness = earlier, steady
    return found, witness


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

"""The steps from a crash to a proved discovery: minimise, then blame and group by origin."""

import structlog

from crs.blame.proof import REPEATS, holds_when_scripted, prove
from crs.blame.search import blame, older_witness
from crs.build.replay import witness_of
from crs.engine.minimise import minimise
from crs.engine.protocol import Steadier
from crs.findings import grouping, reproduce, states
from crs.findings.same_bug import Likeness, is_same_bug, likeness
from crs.findings.states import Event
from crs.model import (
    HEAD,
    Blame,
    CheckResult,
    Finding,
    FindingState,
    InputState,
    Reproduction,
    Target,
    Witness,
)
from crs.pipeline.context import Context
from crs.pipeline.reviewing import merge_if_cured

log = structlog.get_logger()

_INPUTS_TRIED = 6


def settle_pov(context: Context, key: str) -> None:
    """Give a finding the smallest input that fires every time."""
    finding = context.finding(key)
    if finding is None or finding.state is not FindingState.NEW:
        return
    placed = context.inputs_of(finding, InputState.PLACED)
    alike = [
        i for i in placed if i.crash and likeness(i.crash, finding.crash) >= Likeness.SAME_LINE
    ]
    first, others = context.witness(finding), [*map(context.witness, alike[:_INPUTS_TRIED])]
    with context.cores.for_work():
        candidates = [first, *others] if first.data else [*_newline(context, first), *others, first]
        best = next(filter(None, (_steady(context, each) for each in candidates)), None)
        rate = None if best else reproduce.by_repeating(context.lab, first.harness, first.data)
    with context.store.write() as records:
        finding = records.findings[key]
        if best:
            records.findings.put(states.after(context.led_by(finding, best), Event.MINIMISED))
            grouping.admit(records, context.member(best, finding))
            log.info(f"minimised the PoV to {len(best.data)} bytes", finding=key)
            return
        if rate:
            finding = states.unsteady(finding, rate.reproduction, rate.note)
        elif finding.reproduction:
            finding = states.unsteady(finding, finding.reproduction, finding.blame.note)
        else:
            note = "no input of it fires every time: its PoV did once, and in no later replay"
            finding = states.unsteady(finding, Reproduction(how="sometimes", fired=1), note)
        records.findings.put(finding)
        for item in alike[:_INPUTS_TRIED]:
            records.inputs.put(item.but(state=InputState.UNSTEADY))
        if strangers := [item for item in placed if item not in alike]:
            grouping.open_finding(records, strangers, context.clock.used)
        log.warning(finding.blame.note, finding=key)


def _newline(context: Context, empty: Witness) -> list[Witness]:
    """The server takes no empty input, and what crashes on nothing may do so on a newline."""
    (replay,) = context.lab.recall(HEAD, empty.harness, [b"\n"])
    same = replay.crash and likeness(replay.crash, empty.crash) >= Likeness.SAME_LINE
    return [empty.but(data=b"\n")] if same else []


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
    if finding is None or finding.state is not FindingState.BLAME_DUE:
        return
    with context.cores.for_work():
        if merge_if_cured(context, finding):
            return
        found, witness = _oldest(context, finding, scripted=False)
        if not holds_when_scripted(context.lab, found, witness):
            found, witness = _oldest(context, finding, scripted=True)
        proof, result = None, CheckResult.NOT_RUN
        if found.source and found.commit:
            proof = prove(context.lab, found.source, found.commit, [witness])
            result = CheckResult.PASSED if proof else CheckResult.FAILED
    with context.store.write() as records:
        blamed = states.after(context.led_by(records.findings[key], proof or witness), Event.BLAMED)
        records.findings.put(blamed := blamed.but(blame=found, proof=result))
        if blamed.pov != finding.pov:
            # The older bug's patch will show whether the other inputs are a second one.
            for item in records.inputs.where(finding=key, state=InputState.MEMBER):
                records.inputs.put(item.but(state=InputState.PLACED))
            grouping.admit(records, context.member(witness, blamed))
        for other in records.findings.where():
            origin = other.id != key and grouping.same_origin(other.blame, found)
            twin = origin and is_same_bug(likeness(other.crash, blamed.crash), same_origin=True)
            if twin and grouping.merge(records, key, other.id, blamed=True):
                return
    log.info(_describe(context, found), finding=key)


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


def _describe(context: Context, found: Blame) -> str:
    if found.source and found.commit:
        subject = context.lab.challenge.sources[found.source].subjects[found.commit]
        return (
            f'blamed {found.commit[:10]} "{subject}" after trying {found.revisions_tried} revisions'
        )
    return found.note or "the initial commit has this bug already"

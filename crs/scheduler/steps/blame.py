"""The steps from a crash to a proved discovery: minimise, then blame and group by origin."""

import structlog

from crs.blame.introducing_commit import blame_bug
from crs.blame.older_route.fuzz_parent import FuzzingResources
from crs.blame.proof import attempt_proof, holds_when_scripted
from crs.blame.stable_pov import stabilise
from crs.findings import dedup, flaky, states
from crs.findings.same_bug import Similarity, is_same_bug, similarity
from crs.findings.states import Event
from crs.model import (
    HEAD,
    Blame,
    CheckResult,
    Finding,
    FindingState,
    InputState,
    Reproducer,
    Reproduction,
)
from crs.scheduler.context import Context
from crs.scheduler.steps.review import merge_if_cured, share_origin

log = structlog.get_logger()

_INPUTS_TRIED = 6
_UNSORTED = (InputState.SAME_BUG, InputState.SAME_STACK)


def settle_pov(context: Context, key: str) -> None:
    """Give a finding the smallest input that fires every time."""
    finding = context.finding(key)
    if finding is None or finding.state is not FindingState.NEW:
        return
    placed = context.inputs_of(finding, InputState.SAME_STACK)
    alike = [
        i for i in placed if i.crash and similarity(i.crash, finding.crash) is Similarity.SAME_STACK
    ]
    first, others = context.reproducer(finding), [*map(context.reproducer, alike[:_INPUTS_TRIED])]
    with context.cores.for_work():
        candidates = [first, *others] if first.data else [*_newline(context, first), *others, first]
        best = next(
            filter(None, (stabilise(context.builds, context.engine, w) for w in candidates)), None
        )
        rate = (
            None
            if best
            else flaky.by_repeating(context.builds, first.harness, first.data, first.crash)
        )
    with context.store.write() as records:
        finding = records.findings[key]
        if best:
            records.findings.put(states.after(context.led_by(finding, best), Event.MINIMISED))
            dedup.admit(records, context.member(best, finding))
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
            records.inputs.put(item.replace(state=InputState.UNSTEADY))
        if strangers := [item for item in placed if item not in alike]:
            dedup.open_finding(records, strangers, context.clock.used)
        log.warning(finding.blame.note, finding=key)


def _newline(context: Context, empty: Reproducer) -> list[Reproducer]:
    """The server takes no empty input, and what crashes on nothing may do so on a newline."""
    (replay,) = context.builds.replay_cached(HEAD, empty.harness, [b"\n"])
    same = replay.crash and similarity(replay.crash, empty.crash) >= Similarity.SAME_LINE
    return [empty.replace(data=b"\n")] if same else []


def assign_blame(context: Context, key: str) -> None:
    finding = context.finding(key)
    if finding is None or finding.state is not FindingState.BLAME_DUE:
        return
    with context.store.read() as records:
        if not records.commit_ranking.exists():
            return  # A stored workflow has gone on while the commits are ranked anew.
    with context.cores.for_work():
        if merge_if_cured(context, finding):
            return
        found, reproducer = _oldest(context, finding, scripted=False)
        if not holds_when_scripted(context.builds, found, reproducer):
            found, reproducer = _oldest(context, finding, scripted=True)
        proof, result = None, CheckResult.NOT_RUN
        if found.source and found.commit:
            proof, found = attempt_proof(context.builds, found, reproducer)
            result = CheckResult.PASSED if proof else CheckResult.FAILED
        # If one of its own inputs is older, that may be a second bug. A route that was searched
        # for leads to the same access.
        inputs = [i for state in _UNSORTED for i in context.inputs_of(finding, state)]
        moved = reproducer.data != context.reproducer(finding).data
        doubted = moved and any(share_origin(context, finding.replace(blame=found), inputs))
    with context.store.write() as records:
        blamed = states.after(
            context.led_by(records.findings[key], proof or reproducer), Event.BLAMED
        )
        records.findings.put(blamed := blamed.replace(blame=found, proof=result))
        if blamed.pov != finding.pov:
            for item in (
                records.inputs.where(finding=key, state=InputState.SAME_BUG) if doubted else ()
            ):
                records.inputs.put(item.replace(state=InputState.SAME_STACK))
            dedup.admit(records, context.member(reproducer, blamed))
        for other in records.findings.where():
            origin = other.id != key and dedup.same_origin(other.blame, found)
            twin = origin and is_same_bug(similarity(other.crash, blamed.crash), same_origin=True)
            if twin and dedup.merge(records, key, other.id, blamed=True):
                return
    log.info(_describe(context, found), finding=key)


def _oldest(context: Context, finding: Finding, *, scripted: bool) -> tuple[Blame, Reproducer]:
    others = [
        context.reproducer(i) for state in _UNSORTED for i in context.inputs_of(finding, state)
    ]
    with context.store.read() as records:
        known = [f.blame.commit for f in records.findings.where() if f.blame.commit]
    fuzzing = FuzzingResources(
        context.engine, context.corpora, lambda: context.general_target().words
    )
    reproducer = context.reproducer(finding)
    return blame_bug(
        context.builds, context.triage, fuzzing, reproducer, others, known, scripted=scripted
    )


def _describe(context: Context, found: Blame) -> str:
    if found.source and found.commit:
        subject = context.builds.challenge.sources[found.source].subjects[found.commit]
        return (
            f'blamed {found.commit[:10]} "{subject}" after trying {found.revisions_tried} revisions'
        )
    return found.note or "the initial commit has this bug already"

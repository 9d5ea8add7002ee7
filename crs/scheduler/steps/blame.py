"""The steps from a crash to a proved discovery: minimise, then blame and group by origin."""

import structlog

from crs.blame.introducing_commit import blame_bug
from crs.blame.preexisting_bug.fuzz_parent import FuzzingResources
from crs.blame.proof import attempt_proof, holds_when_scripted, still_holding
from crs.blame.stable_pov import stabilise
from crs.build.manager import BuildManager
from crs.domain import (
    HEAD,
    Blame,
    CheckResult,
    Finding,
    FindingState,
    InputState,
    Reproducer,
    Reproduction,
)
from crs.findings import dedup, flaky, states
from crs.findings.same_bug import Similarity, is_same_bug, similarity
from crs.findings.states import Event
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps.review_duplicates import merge_if_fixed, share_origin
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData

log = structlog.get_logger()

_INPUTS_TRIED = 6
_OWN_INPUTS = (InputState.SAME_BUG, InputState.SAME_STACK)


def minimise_pov(
    store: RunStore, builds: BuildManager, cores: Cores, clock: Clock, search: SearchData, key: str
) -> None:
    """Give a finding the smallest input that fires every time."""
    finding = store.finding(key)
    if finding is None or finding.state is not FindingState.NEW:
        return
    placed = store.inputs_of(finding, InputState.SAME_STACK)
    alike = [
        i for i in placed if i.crash and similarity(i.crash, finding.crash) is Similarity.SAME_STACK
    ]
    first, others = store.reproducer(finding), [*map(store.reproducer, alike[:_INPUTS_TRIED])]
    with cores.for_work():
        candidates = [first, *others] if first.data else [*_newline(builds, first), *others, first]
        best = next(
            filter(None, (stabilise(builds, search.engine, each) for each in candidates)), None
        )
        rate = None if best else flaky.by_repeating(builds, first.harness, first.data, first.crash)
    with store.write() as records:
        finding = records.findings[key]
        if best:
            records.findings.put(states.after(store.with_pov(finding, best), Event.MINIMISED))
            dedup.admit(records, store.as_input(best, finding))
            log.info("minimised the PoV", bytes=len(best.data), finding=key)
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
        if unlike := [item for item in placed if item not in alike]:
            dedup.open_finding(records, unlike, clock.used)
        log.warning("it does not reproduce reliably", detail=finding.blame.note, finding=key)


def _newline(builds: BuildManager, empty: Reproducer) -> list[Reproducer]:
    """The server takes no empty input, and what crashes on nothing may do so on a newline."""
    (replay,) = builds.replay_cached(HEAD, empty.harness, [b"\n"])
    same = replay.crash and similarity(replay.crash, empty.crash) >= Similarity.SAME_LINE
    return [empty.replace(data=b"\n")] if same else []


def assign_blame(
    store: RunStore, builds: BuildManager, cores: Cores, search: SearchData, key: str
) -> None:
    finding = store.finding(key)
    if finding is None or finding.state is not FindingState.BLAME_DUE:
        return
    with store.read() as records:
        if not records.commit_ranking.exists():
            return  # A stored workflow has gone on while the commits are ranked anew.
    with cores.for_work():
        if merge_if_fixed(store, builds, finding):
            return
        reproducer = store.reproducer(finding)
        found = finding.earlier and still_holding(builds, finding.earlier.blame, reproducer)
        if not found:
            found, reproducer = _blame(store, builds, search, finding, scripted=False)
            if not holds_when_scripted(builds, found, reproducer):
                found, reproducer = _blame(store, builds, search, finding, scripted=True)
        proof, result = None, CheckResult.NOT_RUN
        if found.source and found.commit:
            proof, found = attempt_proof(builds, found, reproducer)
            result = CheckResult.PASSED if proof else CheckResult.FAILED
        # If one of its own inputs is older, that may be a second bug. A route that was searched
        # for leads to the same access.
        inputs = [i for state in _OWN_INPUTS for i in store.inputs_of(finding, state)]
        moved = reproducer.data != store.reproducer(finding).data
        doubted = moved and any(share_origin(store, builds, finding.replace(blame=found), inputs))
    with store.write() as records:
        blamed = store.with_pov(records.findings[key], proof or reproducer)
        blamed = states.after(blamed, Event.BLAMED).replace(blame=found, proof=result)
        records.findings.put(blamed)
        if blamed.pov != finding.pov:
            if doubted:
                for item in records.inputs.where(finding=key, state=InputState.SAME_BUG):
                    records.inputs.put(item.replace(state=InputState.SAME_STACK))
            dedup.admit(records, store.as_input(reproducer, blamed))
        for other in records.findings.where():
            origin = other.id != key and dedup.same_origin(other.blame, found)
            twin = origin and is_same_bug(similarity(other.crash, blamed.crash), same_origin=True)
            if twin and dedup.merge(records, key, other.id, blamed=True):
                return
    if found.source and found.commit:
        subject = builds.challenge.sources[found.source].subjects[found.commit]
        commit = f'{found.commit[:10]} "{subject}"'
        log.info("blamed", detail=commit, revisions_tried=found.revisions_tried, finding=key)
    else:
        first = "base" if found.source in builds.challenge.sources_with_base else "initial commit"
        why = found.note or f"the {first} has this bug already"
        log.info("no commit to blame", detail=why, finding=key)


def _blame(
    store: RunStore, builds: BuildManager, search: SearchData, finding: Finding, *, scripted: bool
) -> tuple[Blame, Reproducer]:
    others = [store.reproducer(i) for state in _OWN_INPUTS for i in store.inputs_of(finding, state)]
    with store.read() as records:
        known = [f.blame.commit for f in records.findings.where() if f.blame.commit]
    fuzzing = FuzzingResources(search.engine, search.corpora, lambda: search.project_target.words)
    reproducer = store.reproducer(finding)
    return blame_bug(builds, search.ranking, fuzzing, reproducer, others, known, scripted=scripted)

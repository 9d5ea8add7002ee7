"""The steps that test, on builds, which inputs and findings are one bug."""

from collections.abc import Sequence

from crs.blame.proof import prove
from crs.build.manager import BuildManager
from crs.domain import (
    BuildSpec,
    CheckResult,
    Crash,
    Finding,
    FindingState,
    Input,
    InputState,
    Patch,
    Reproducer,
)
from crs.findings import dedup, states
from crs.findings.bisect_oracle import BugStatus, bug_status, introduced_by, replay_all
from crs.findings.leaks import only_leaks_elsewhere, runs_through
from crs.findings.same_bug import PatchEffect, Similarity, is_among, is_same_bug, similarity
from crs.findings.same_commit import untried_siblings
from crs.findings.states import Event
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps.run_store import RunStore


def review(store: RunStore, builds: BuildManager, cores: Cores, clock: Clock, key: str) -> None:
    """Try a finding's patch on the inputs placed with it, and on the other bugs of its commit."""
    finding = store.finding(key)
    if finding and finding.state is FindingState.UNSTEADY:
        with store.write() as records:
            records.findings.update(key, lambda f: states.after(f, Event.NEW_INPUT))
    if finding is None or not finding.patch_searched:
        return
    with store.read() as records:
        placed = records.inputs.where(finding=key, state=InputState.SAME_STACK)
        siblings = untried_siblings(finding, records.findings.where(), records.submissions.where())
    same_bug: list[Input] = []
    other_bugs: list[Input] = []
    defeated = False
    with cores.for_work():
        reproducers = [store.reproducer(item) for item in placed]
        signs = (
            share_origin(store, builds, finding, placed),
            _effects(store, builds, finding, reproducers),
        )
        for item, reproducer, own, effect in zip(placed, reproducers, *signs, strict=True):
            same = is_same_bug(
                similarity(reproducer.crash, finding.crash), same_origin=own, effect=effect
            )
            (same_bug if same else other_bugs).append(item)
            defeated |= same and effect is PatchEffect.NONE
        prove_if_unproved(store, builds, finding, same_bug)
        whole = not finding.patch or _fixes_all(store, builds, finding.patch, siblings)
    with store.write() as records:
        for item in same_bug:
            records.inputs.put(item.replace(state=InputState.SAME_BUG))
        now = records.findings[key]
        now = now.replace(siblings=(*now.siblings, *(sibling.id for sibling in siblings)))
        if defeated and now.patch:
            now = states.defeated(now)
        if not whole and now.patch:
            now = states.after(
                now.replace(partial=(*now.partial, now.patch.diff)), Event.PATCH_FELL_SHORT
            )
        records.findings.put(now)
        if other_bugs:
            dedup.split_off(records, other_bugs, key, clock.used)


def sort_by_origin(store: RunStore, builds: BuildManager, clock: Clock, finding: Finding) -> None:
    """Settle the placed inputs whose verdict no patch could change."""
    placed = store.inputs_of(finding, InputState.SAME_STACK)
    verdicts: dict[bool, list[Input]] = {True: [], False: []}
    for item, own in zip(placed, share_origin(store, builds, finding, placed), strict=True):
        alike = similarity(store.reproducer(item).crash, finding.crash)
        same, *others = {
            is_same_bug(alike, same_origin=own, effect=effect) for effect in PatchEffect
        }
        if not others:
            verdicts[same].append(item)
    with store.write() as records:
        for item in verdicts[True]:
            records.inputs.put(item.replace(state=InputState.SAME_BUG))
        if verdicts[False]:
            dedup.split_off(records, verdicts[False], finding.id, clock.used)


def merge_if_fixed(store: RunStore, builds: BuildManager, finding: Finding) -> bool:
    """Whether it has gone into another finding, whose patch was made without it and fixes it.

    If the two are not one bug all the same, the server would still count the second as a duplicate:
    a harmless commit can make an old fault show in a new place.
    """
    if finding.repair:
        return False  # It has been a finding in its own right before.
    with store.read() as records:
        findings = records.findings.where()
    reproducer = store.reproducer(finding)
    for other in findings:
        if not (other.blame.source and (patch := other.undefeated_patch)):
            continue
        if (effect := PatchEffect.by(patch, clean=True)) is not PatchEffect.FIXED:
            continue
        if not _fixes_all(store, builds, patch, [finding]):
            continue
        if finding.blame.source:
            own = dedup.same_origin(finding.blame, other.blame)
        else:
            (own,) = share_origin(store, builds, other, [store.as_input(reproducer, finding)])
        same = is_same_bug(similarity(finding.crash, other.crash), same_origin=own, effect=effect)
        with store.write() as records:
            if same and dedup.merge(records, finding.id, other.id, blamed=own):
                return True
            if other.proved and not (own or finding.blame.source):
                records.findings.put(records.findings[finding.id].replace(duplicate_of=other.id))
    return False


def prove_if_unproved(
    store: RunStore, builds: BuildManager, finding: Finding, inputs: Sequence[Input]
) -> Finding:
    """The first input may fire an unlisted sanitizer, or hit another bug at the parent.

    The server will replay the new PoV on the patch, so the patch is due again.
    """
    blame = finding.blame
    if finding.proved or not (blame.source and blame.commit):
        return finding
    proof = prove(builds, blame.source, blame.commit, [*map(store.reproducer, inputs)])
    if proof is None:
        return finding
    with store.write() as records:
        proved = store.with_pov(records.findings[finding.id], proof)
        proved = states.after(proved.replace(proof=CheckResult.PASSED), Event.PATCH_REOPENED)
        records.findings.put(proved)
    return proved


def other_crashes(store: RunStore, finding: Finding) -> list[Crash]:
    """Those of the findings that are known to be other bugs."""
    with store.read() as records:
        findings = records.findings.where()
    return [f.crash for f in findings if f.id != finding.id and f.blame.reason != "pending"]


def _fixes_all(
    store: RunStore, builds: BuildManager, patch: Patch, findings: Sequence[Finding]
) -> bool:
    reproducers = [*map(store.reproducer, findings)]
    replays = replay_all(builds, BuildSpec(patches=(patch,)), reproducers)
    return all(map(runs_through, replays, (finding.crash for finding in findings)))


def _effects(
    store: RunStore, builds: BuildManager, finding: Finding, reproducers: Sequence[Reproducer]
) -> list[PatchEffect]:
    """An input straight from the fuzzer may pass the patch and go on to another finding's crash."""
    if not finding.patch:
        return [PatchEffect.NONE] * len(reproducers)
    own = [finding.crash, *(reproducer.crash for reproducer in reproducers)]
    elsewhere = [crash for crash in other_crashes(store, finding) if not is_among(crash, own)]
    replays = replay_all(builds, BuildSpec(patches=(finding.patch,)), reproducers)
    passed = (
        r.clean or is_among(r.crash, elsewhere) or only_leaks_elsewhere(r, own) for r in replays
    )
    return [PatchEffect.by(finding.patch, clean=clean) for clean in passed]


def share_origin(
    store: RunStore, builds: BuildManager, finding: Finding, inputs: Sequence[Input]
) -> list[bool]:
    """For each input, whether its bug has been in the history for as long as the finding's."""
    blame, reproducers = finding.blame, [*map(store.reproducer, inputs)]
    if blame.source and blame.commit:
        same = introduced_by(builds, blame.source, blame.commit, reproducers)
    elif blame.source and blame.reason == "initial":
        history = builds.challenge.sources[blame.source]
        initial = BuildSpec(source=blame.source, commit=history.initial)
        same = [sign is BugStatus.PRESENT for sign in bug_status(builds, initial, reproducers)]
    else:
        same = [similarity(r.crash, finding.crash) is Similarity.SAME_STACK for r in reproducers]
    return [item.blamed or mine for item, mine in zip(inputs, same, strict=True)]

"""The steps that patch a finding."""

from dataclasses import replace

import structlog

from crs.build.manager import BuildManager
from crs.build.project_tests import Suite
from crs.crash.signature import signature
from crs.domain import REVIEW_CHECK, Finding, Input, InputState, patches_to_combine
from crs.errors import headline
from crs.findings import dedup, states
from crs.findings.same_bug import Similarity, similarity
from crs.findings.states import Event
from crs.patch.candidate_search import SearchResult, repair
from crs.patch.combined_patch import combine
from crs.patch.generators.earlier import EarlierPatch
from crs.patch.interfaces import PatchTask
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps.review_duplicates import (
    merge_if_fixed,
    other_crashes,
    prove_if_unproved,
    sort_by_origin,
)
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Records

log = structlog.get_logger()


def run_unpatched_tests(builds: BuildManager) -> None:
    baseline = Suite(builds).baseline()
    if baseline.usable:
        log.info("ran the tests", detail=baseline.summary)
    else:
        log.warning("no patch can be verified", detail=baseline.summary)


def find_patch(
    store: RunStore, builds: BuildManager, cores: Cores, clock: Clock, search: SearchData, key: str
) -> None:
    finding = store.finding(key)
    if finding is None or not finding.patch_due:
        return
    with cores.for_work():
        if merge_if_fixed(store, builds, finding):
            return
        sort_by_origin(store, builds, clock, finding)
        same_bug = store.inputs_of(finding, InputState.SAME_BUG)
        finding = prove_if_unproved(store, builds, finding, same_bug)
        kept = _kept(store, builds, search, finding)
        result = kept or _borrowed(store, builds, search, finding)
        result = result or repair(builds, search.engine, patch_task(store, search, finding))
        # A patch for its own bug is better than none for the whole commit.
        alone = bool(finding.siblings) and not (result.repair.patch or finding.undefeated_patch)
        if alone:
            task = patch_task(store, search, finding.replace(siblings=()))
            result = repair(builds, search.engine, task)
    with store.write() as records:
        records.findings.update(key, lambda f: states.after(f, Event.PATCH_SEARCHED))
        keep_result(store, clock, records, key, result)
        found = records.findings[key]
        if kept and found.earlier and found.earlier.model_asked:
            # The same question would be paid for at every head.
            found = states.after(found, Event.MODEL_ASKED)
        records.findings.put(found.replace(earlier=None))
        if alone and (patch := result.repair.patch):
            records.findings.update(key, lambda f: f.replace(partial=(*f.partial, patch.diff)))


def combine_patches(store: RunStore, builds: BuildManager, cores: Cores) -> None:
    with store.read() as records:
        findings = {finding.id: finding for finding in records.findings_in_order()}
    patches = patches_to_combine(findings.values())
    with cores.for_work():
        fixes = {key: (patch, store.reproducer(findings[key])) for key, patch in patches.items()}
        combination = combine(builds, fixes)
    with store.write() as records:
        records.combination.put(combination)
    log.info("verified the patches together", kept=len(combination.kept), of=len(fixes))


def _kept(
    store: RunStore, builds: BuildManager, search: SearchData, finding: Finding
) -> SearchResult | None:
    """Its patch of an earlier head, if that passes every check at this one as well as it did."""
    if not (finding.earlier and (old := finding.earlier.repair) and old.patch):
        return None
    task = patch_task(store, search, finding)
    result = repair(builds, search.engine, task, [EarlierPatch(old.generator, old.patch)])
    new = result.repair
    if not new.patch or (new.doubt and not old.doubt):
        return None
    # What a review saw is true of the same diff still.
    reviews = tuple(check for check in old.checks if check.name == REVIEW_CHECK)
    chance, doubt = min(new.chance, old.chance), new.doubt or old.doubt
    return replace(
        result, repair=new.replace(checks=(*new.checks, *reviews), chance=chance, doubt=doubt)
    )


def _borrowed(
    store: RunStore, builds: BuildManager, search: SearchData, finding: Finding
) -> SearchResult | None:
    """The patch of a finding that it was split from, which may have been made to fix it too."""
    for other in filter(None, map(store.finding, finding.distinct_from)):
        related = not finding.repair and dedup.same_origin(finding.blame, other.blame)
        if related and other.repair and other.undefeated_patch:
            task = patch_task(store, search, finding)
            result = repair(builds, search.engine, task, [], other.repair)
            return result if result.repair.patch else None
    return None


def patch_task(store: RunStore, search: SearchData, finding: Finding) -> PatchTask:
    # The verifier runs the whole corpus, from which a fuzzer may have pruned these.
    for pov in (each.pov for each in finding.objections if each.pov.harness in search.corpora):
        search.corpora[pov.harness].put(store.blobs.get(pov.blob))
    same_bug = store.inputs_of(finding, InputState.SAME_BUG)
    siblings = filter(None, map(store.finding, finding.siblings))
    shown_by: list[Finding | Input] = [finding, *same_bug, *siblings]
    commit_target = search.commit_targets.get(finding.blame.commit or "")
    return PatchTask(
        search.challenge,
        finding.blame,
        [store.reproducer(each) for each in shown_by],
        search.ranking,
        search.corpora,
        search.dictionary,
        other_crashes(store, finding),
        [search.project_target, *filter(None, [commit_target])],
    )


def keep_result(
    store: RunStore, clock: Clock, records: Records, key: str, result: SearchResult
) -> None:
    finding, new = records.findings[key], result.repair
    sent = any(entry.finding == key and entry.patch for entry in records.submissions.where())
    alone = finding.undefeated_patch and finding.undefeated_patch.diff in finding.partial
    if new.patch:
        # The verifier tells a second bug behind an input from this one, which the review cannot.
        defeated, partial = (
            tuple(diff for diff in diffs if diff != new.patch.diff)
            for diffs in (finding.defeated, finding.partial)
        )
        if any(each.crashes and each.diff == new.patch.diff for each in finding.objections):
            defeated = (*defeated, new.patch.diff)
        records.findings.put(finding.replace(repair=new, defeated=defeated, partial=partial))
    elif not (sent or alone):
        records.findings.put(finding.replace(repair=new))
    if not records.findings[key].undefeated_patch:
        dedup.release_duplicates(records, key)
    keep_inputs(store, clock, records, finding, result)
    if not new.patch:
        event = "no patch fixes every bug of its commit" if alone else "no patch"
        log.warning(event, detail=headline(new.refusals[-1]), finding=key)
    elif new.patch != finding.patch:
        doubt = f"it is a mitigation: {new.doubt}" if new.doubt else ""
        unsent = "it is reported and not submitted" if new.removes_feature else ""
        detail = "; ".join(filter(None, (doubt, unsent)))
        log.info("verified a patch", detail=detail, by=new.generator, finding=key)


def keep_inputs(
    store: RunStore, clock: Clock, records: Records, finding: Finding, result: SearchResult
) -> None:
    for reproducer in result.more_inputs:
        item = store.as_input(reproducer, finding)
        if similarity(reproducer.crash, finding.crash) >= Similarity.SAME_LINE:
            dedup.admit(records, item)
        else:
            dedup.set_apart(records, item, finding, clock.used)
    for reproducer in result.other_bugs:
        bucket, pov = signature(reproducer.crash), store.pov(reproducer.harness, reproducer.data)
        if not records.inputs.count(bucket=bucket):
            records.inputs.add(Input(pov=pov, bucket=bucket, seen=reproducer.crash))

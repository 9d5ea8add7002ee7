"""The steps that patch a finding."""

import structlog

from crs.build.suite import Suite
from crs.crash.signature import signature
from crs.errors import headline
from crs.findings import dedup, states
from crs.findings.same_bug import Similarity, similarity
from crs.findings.states import Event
from crs.llm.messages import LlmJob
from crs.llm.tool_loop import Conversation
from crs.model import (
    Finding,
    FindingState,
    Input,
    InputState,
    patches_to_combine,
)
from crs.patch.candidate_search import SearchResult, repair
from crs.patch.combined_patch import combine
from crs.patch.generators.llm import LlmGenerator
from crs.patch.interfaces import PatchTask
from crs.scheduler.context import Context
from crs.scheduler.steps.review import (
    merge_if_cured,
    other_crashes,
    prove_if_unproved,
    sort_by_origin,
)
from crs.store.records import Records

log = structlog.get_logger()


def run_unpatched_tests(context: Context) -> None:
    baseline = Suite(context.builds).baseline()
    if baseline.usable:
        log.info(f"the tests: {baseline.summary}")
    else:
        log.warning(f"no patch can be verified, since {baseline.summary}")


def find_patch(context: Context, key: str) -> None:
    finding = context.finding(key)
    if finding is None or not finding.patch_due:
        return
    with context.cores.for_work():
        if merge_if_cured(context, finding):
            return
        sort_by_origin(context, finding)
        finding = prove_if_unproved(
            context, finding, context.inputs_of(finding, InputState.SAME_BUG)
        )
        result = _borrowed(context, finding) or repair(
            context.builds, context.engine, _task(context, finding)
        )
        # A patch for its own bug is better than none for the whole commit.
        alone = bool(finding.siblings) and not (result.repair.patch or finding.undefeated_patch)
        if alone:
            result = repair(
                context.builds, context.engine, _task(context, finding.replace(siblings=()))
            )
    with context.store.write() as records:
        records.findings.update(key, lambda f: states.after(f, Event.PATCH_SEARCHED))
        _keep(context, records, key, result)
        if alone and (patch := result.repair.patch):
            records.findings.update(key, lambda f: f.replace(partial=(*f.partial, patch.diff)))


def ask_for_patch(context: Context, key: str) -> None:
    """Let a model compete with the patch that the other makers came to, if any."""
    finding = context.finding(key)
    if finding is None or finding.state is not FindingState.PATCH_SEARCHED or not context.models:
        return
    conversation = Conversation(
        context.models, LlmJob.PATCH, f"finding:{key}", waiting=context.cores.idling
    )
    author = LlmGenerator(conversation, context.models.settings.patch_turns)
    standing = finding.repair
    if finding.patch and finding.patch.diff in (*finding.defeated, *finding.partial):
        standing = None
    with context.cores.for_work():
        result = repair(context.builds, context.engine, _task(context, finding), [author], standing)
    with context.store.write() as records:
        finding = records.findings[key]
        if author.outage is None and states.allows(finding, Event.MODEL_ASKED):
            finding = states.after(finding, Event.MODEL_ASKED)
        if standing and standing.patch and not result.repair.patch:
            # It has not survived this search, so the other makers get another turn.
            finding = states.after(finding, Event.PATCH_REOPENED)
        records.findings.put(finding)
        _keep(context, records, key, result)


def combine_patches(context: Context) -> None:
    with context.store.read() as records:
        findings = {f.id: f for f in sorted(records.findings.where(), key=lambda f: f.found_at)}
    patches = patches_to_combine(findings.values())
    with context.cores.for_work():
        fixes = {key: (patch, context.reproducer(findings[key])) for key, patch in patches.items()}
        combination = combine(context.builds, fixes)
    with context.store.write() as records:
        records.combination.put(combination)
    log.info(f"verified {len(combination.kept)} of {len(fixes)} patches together")


def _borrowed(context: Context, finding: Finding) -> SearchResult | None:
    """The patch of a finding that it was split from, which may have been made to cure it too."""
    for other in filter(None, map(context.finding, finding.distinct_from)):
        kin = not finding.repair and dedup.same_origin(finding.blame, other.blame)
        if kin and other.repair and other.undefeated_patch:
            result = repair(
                context.builds, context.engine, _task(context, finding), [], other.repair
            )
            return result if result.repair.patch else None
    return None


def _task(context: Context, finding: Finding) -> PatchTask:
    members = context.inputs_of(finding, InputState.SAME_BUG)
    siblings = filter(None, map(context.finding, finding.siblings))
    return PatchTask(
        context.builds.challenge,
        finding.blame,
        [
            context.reproducer(finding),
            *map(context.reproducer, members),
            *map(context.reproducer, siblings),
        ],
        context.triage,
        context.corpora,
        context.dictionary,
        other_crashes(context, finding),
        [
            context.general_target(),
            *filter(None, [context.targets[1].get(finding.blame.commit or "")]),
        ],
    )


def _keep(context: Context, records: Records, key: str, result: SearchResult) -> None:
    finding, new = records.findings[key], result.repair
    sent = any(line.finding == key and line.patch for line in records.submissions.where())
    alone = finding.undefeated_patch and finding.undefeated_patch.diff in finding.partial
    if new.patch:
        # The verifier tells a second bug behind an input from this one, which the review cannot.
        defeated, partial = (
            tuple(diff for diff in diffs if diff != new.patch.diff)
            for diffs in (finding.defeated, finding.partial)
        )
        records.findings.put(finding.replace(repair=new, defeated=defeated, partial=partial))
    elif not (sent or alone):
        records.findings.put(finding.replace(repair=new))
    if not records.findings[key].undefeated_patch:
        dedup.release_duplicates(records, key)
    for reproducer in result.more_inputs:
        item = context.member(reproducer, finding)
        if similarity(reproducer.crash, finding.crash) >= Similarity.SAME_LINE:
            dedup.admit(records, item)
        else:
            dedup.set_apart(records, item, finding, context.clock.used)
    for reproducer in result.other_bugs:
        bucket, pov = signature(reproducer.crash), context.pov(reproducer.harness, reproducer.data)
        if not records.inputs.count(bucket=bucket):
            records.inputs.add(Input(pov=pov, bucket=bucket, seen=reproducer.crash))
    if not new.patch:
        what = "no patch cures every bug of its commit" if alone else "no patch"
        log.warning(f"{what}: {headline(new.refusals[-1])}", finding=key)
    elif new.patch != finding.patch:
        doubt = f", with a doubt: {new.doubt}" if new.doubt else ""
        unsent = "; it is reported and not submitted" if new.removes_feature else ""
        log.info(f"verified a patch by {new.generator}{doubt}{unsent}", finding=key)

"""The steps that patch a finding, and that test the patch on inputs that come later."""

from collections.abc import Sequence

import structlog

from crs.blame.proof import prove
from crs.build.suite import Suite
from crs.code.diff import cuts_code
from crs.crash.signature import signature
from crs.findings.presence import Presence, introduced_by, presence, replay_all
from crs.findings.same_bug import Likeness, is_among, likeness
from crs.llm.loop import Topic
from crs.llm.messages import Job
from crs.model import Combination, Crash, Finding, Input, InputState, Target, Witness
from crs.patch.author import Author
from crs.patch.case import Case
from crs.patch.combine import combine
from crs.patch.repair import Result, repair
from crs.pipeline.context import Context
from crs.pipeline.intake import open_finding
from crs.store.records import Records

log = structlog.get_logger()


def run_unpatched_tests(context: Context) -> None:
    baseline = Suite(context.lab).baseline()
    if baseline.usable:
        log.info(f"the tests: {baseline.summary}")
    else:
        log.warning(f"no patch can be verified, since {baseline.summary}")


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
        finding = _prove_if_unproved(context, finding, inputs)
        result = repair(context.lab, context.engine, _case(context, finding, inputs))
    with context.store.write() as records:
        records.findings.update(key, lambda f: f.but(repair_due=False))
        for item in own:
            records.inputs.put(item.but(state=InputState.MEMBER))
        _keep(context, records, key, result)


def ask_for_patch(context: Context, key: str) -> None:
    """Let a model compete with the patch that the other makers came to, if any."""
    finding = context.finding(key)
    if finding is None or finding.repair_due or finding.model_asked or not context.models:
        return
    topic = Topic(context.models, Job.PATCH, f"finding:{key}", waiting=context.cores.idling)
    author = Author(topic, context.models.settings.patch_turns)
    with context.cores.for_work():
        case = _case(context, finding, context.inputs_of(finding, InputState.MEMBER))
        standing = finding.repair
        if finding.patch and finding.patch.diff in finding.defeated:
            standing = None
        result = repair(context.lab, context.engine, case, [author], standing)
    with context.store.write() as records:
        records.findings.update(key, lambda f: f.but(model_asked=author.outage is None))
        _keep(context, records, key, result)
        if standing and standing.patch and not result.repair.patch:
            # It has not survived this search, so the other makers get another turn.
            records.findings.update(key, lambda f: f.but(repair_due=True))


def combine_patches(context: Context) -> None:
    with context.store.read() as records:
        findings = sorted(records.findings.where(), key=lambda finding: finding.found_at)
    with context.cores.for_work():
        fixes = {f.id: (f.patch, context.witness(f)) for f in findings if f.patch}
        combination = combine(context.lab, fixes)
    with context.store.write() as records:
        records.facts(Combination).put(combination, "combination")
    log.info(f"verified {len(combination.kept)} of {len(fixes)} patches together")


def _case(context: Context, finding: Finding, inputs: Sequence[Input]) -> Case:
    return Case(
        context.lab.challenge,
        finding.blame,
        [context.witness(finding), *_witnesses(context, inputs)],
        context.triage,
        context.corpora,
        context.dictionary,
        _other_crashes(context, finding),
        [context.general_aim(), *filter(None, [context.aims[1].get(finding.blame.commit or "")])],
    )


def _keep(context: Context, records: Records, key: str, result: Result) -> None:
    finding, new = records.findings[key], result.repair
    sent = any(line.finding == key and line.patch for line in records.submissions.where())
    if new.patch:
        # The verifier tells a second bug behind an input from this one, which the review cannot.
        cleared = tuple(diff for diff in finding.defeated if diff != new.patch.diff)
        records.findings.put(finding.but(repair=new, defeated=cleared))
    elif not sent:
        records.findings.put(finding.but(repair=new))
    for witness in result.more_inputs:
        records.inputs.put(context.member(witness, finding))
    for witness in result.other_bugs:
        bucket = signature(witness.crash)
        if not records.inputs.count(bucket=bucket):
            records.inputs.add(Input(pov=context.pov(witness.harness, witness.data), bucket=bucket))
    if not new.patch:
        log.warning(f"no patch: {new.refusals[-1].splitlines()[0]}", finding=key)
    elif new.patch != finding.patch:
        doubt = f", with a doubt: {new.doubt}" if new.doubt else ""
        unsent = "; it is reported and not submitted" if new.hopeless else ""
        log.info(f"verified a patch by {new.maker}{doubt}{unsent}", finding=key)


def review(context: Context, key: str) -> None:
    """Sort the inputs that were placed with a finding because they crash much as it does.

    One that began with the finding's commit is its own, and defeats the patch unless it is cured.
    One that began elsewhere is a second bug, unless the patch cures it: then a later commit has
    only opened a new route to the first. A patch that cuts code out may have cut out a second bug
    too, so there the input must also fault at the same line or on the same memory.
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
    members: list[Input] = []
    strangers: list[Input] = []
    defeated = False
    mends = finding.patch is not None and not cuts_code(finding.patch.diff)
    with context.cores.for_work():
        signs = _belong(context, finding, placed), _cured(context, finding, placed)
        for item, own, cured in zip(placed, *signs, strict=True):
            assert item.crash
            alike = likeness(item.crash, finding.crash) >= Likeness.SAME_LINE
            (members if own or (cured and (alike or mends)) else strangers).append(item)
            defeated |= own and not cured and finding.patch is not None
        _prove_if_unproved(context, finding, members)
    with context.store.write() as records:
        for item in members:
            records.inputs.put(item.but(state=InputState.MEMBER))
        if defeated:
            records.findings.update(key, _defeat)
        if strangers:
            open_finding(context, records, strangers)


def _defeat(finding: Finding) -> Finding:
    assert finding.patch
    defeated = (*finding.defeated, finding.patch.diff)
    return finding.but(repair_due=True, model_asked=False, defeated=defeated)


def _cured(context: Context, finding: Finding, inputs: Sequence[Input]) -> list[bool]:
    """An input straight from the fuzzer may be cured, and go on to another finding's crash."""
    if not finding.patch:
        return [False] * len(inputs)
    witnesses = _witnesses(context, inputs)
    own = [finding.crash, *(witness.crash for witness in witnesses)]
    elsewhere = [crash for crash in _other_crashes(context, finding) if not is_among(crash, own)]
    replays = replay_all(context.lab, Target(patches=(finding.patch,)), witnesses)
    return [r.clean or is_among(r.crash, elsewhere) for r in replays]


def _other_crashes(context: Context, finding: Finding) -> list[Crash]:
    """Those of the findings that blame has shown to be other bugs."""
    with context.store.read() as records:
        findings = records.findings.where()
    return [f.crash for f in findings if f.id != finding.id and f.blame.reason != "pending"]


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


def _prove_if_unproved(context: Context, finding: Finding, inputs: Sequence[Input]) -> Finding:
    """The first input may fire an unlisted sanitizer, or hit another bug at the parent.

    The server will replay the new PoV on the patch, so the patch is due again.
    """
    blame = finding.blame
    if finding.proved or not (blame.source and blame.commit):
        return finding
    proof = prove(context.lab, blame.source, blame.commit, _witnesses(context, inputs))
    if proof is None:
        return finding
    with context.store.write() as records:
        return records.findings.update(
            finding.id, lambda f: context.led_by(f, proof).but(proved=True, repair_due=True)
        )

"""The step that gives a crash which did not replay a finding, or a reason why it has none."""

from collections.abc import Sequence

import structlog

from crs.crash.sanitizer_strings import fired
from crs.findings import dedup, flaky, states
from crs.findings.flaky import Reproduced
from crs.findings.run_gaps import finding_of_bucket
from crs.model import HEAD, BuildSpec, Finding, Input, InputState, Reproduction
from crs.scheduler.context import Context
from crs.scheduler.steps.intake import CLEAN
from crs.store.records import Records

log = structlog.get_logger()

# A sequence has as many inputs as the fuzzer runs in this time, within these bounds.
_SEQUENCE_SECONDS = 5
_SHORTEST, _LONGEST = 64, 4096


def follow_up(context: Context, bucket: str) -> None:
    """Settle the inputs of a bucket that showed no crash when they were replayed."""
    with context.store.read() as records:
        if not (inputs := records.inputs.where(bucket=bucket, state=InputState.UNREPRODUCED)):
            return
        item = inputs[0]
        owner = finding_of_bucket(records, bucket) if item.shares_stack else None
    inputs = inputs if item.shares_stack else [item]
    result = None if owner else _explain(context, inputs)
    with context.store.write() as records:
        if isinstance(result, Reproduced):
            _keep(context, records, item, result)
        owner = finding_of_bucket(records, bucket) if item.shares_stack else None
        for each in inputs:
            if (each := records.inputs[each.id]).state is not InputState.UNREPRODUCED:
                continue
            if owner:
                records.inputs.put(each.replace(state=InputState.UNSTEADY, finding=owner, note=""))
            elif isinstance(result, str):
                records.inputs.put(each.replace(state=InputState.DISCARDED, note=result))
            else:
                records.inputs.put(each.replace(state=InputState.UNEXPLAINED))
    if not (owner or result):
        kind = item.seen.kind if item.seen else "crash"
        log.warning(f"no replay shows a {kind} of {item.pov.harness}")


def _explain(context: Context, inputs: Sequence[Input]) -> Reproduced | str | None:
    """How the crash shows, or why it is no finding."""
    item, builds = inputs[0], context.builds
    with context.store.read() as records:
        findings = records.findings.where()
        stats = records.fuzz_stats.get(item.pov.harness)
        # A given file is tried on every harness, and is meant for one.
        twins = (records.inputs.get(f"{harness}:{item.pov.blob}") for harness in context.corpora)
        meant_elsewhere = any(twin and twin.finding for twin in twins)
    # Its note says why its replay could not run, and is empty if that ran clean.
    if item.origin == "given" and stats and stats.broken:
        return item.note or stats.problem
    if item.origin == "given" and not item.note:
        if meant_elsewhere:
            return CLEAN
        with context.cores.for_work():
            data = context.store.blobs.get(item.pov.blob)
            return flaky.by_repeating(builds, item.pov.harness, data, None) or CLEAN
    if not item.note and (reason := flaky.reason_to_discard(builds, item.seen)):
        return reason
    rate = stats.executions / stats.seconds if stats and stats.seconds else 0
    length = max(_SHORTEST, min(_LONGEST, round(rate * _SEQUENCE_SECONDS)))
    with context.cores.for_work():
        reason = _caused_by_patch(context, item, findings)
        return reason or _reproduce(context, item, inputs, findings, length)


def _reproduce(
    context: Context, item: Input, bucket: Sequence[Input], findings: Sequence[Finding], length: int
) -> Reproduced | None:
    """From the cheapest explanation to the weakest."""
    builds, engine, harness = context.builds, context.engine, item.pov.harness
    inputs = [context.store.blobs.get(each.pov.blob) for each in bucket]
    report = flaky.as_the_fuzzer_saw_it(builds, engine, item)
    note = "the fuzzer has its report, and no replay shows it, alone, repeated or in a sequence"
    as_seen = Reproduced(report, Reproduction(how="fuzzer only"), note) if report else None
    # Each new build of the fuzzer meets the same crash in a bucket of its own.
    if report and dedup.match_unsteady(findings, harness, report):
        return as_seen
    if corpus := context.corpora.get(harness):
        inputs += sorted((data for _, data in corpus.read(sorted(corpus.names()))), key=len)
    found = (
        flaky.by_repeating(builds, harness, inputs[0], item.seen)
        or flaky.by_sequence(builds, engine, item, inputs, length)
        or flaky.by_exit_code(builds, harness, inputs[0])
    )
    # A sanitizer's report of the project's own code is a fact. A signal may have been anyone's.
    trusted = report and report.tool != "libFuzzer" and not item.seen_on.patches
    return found or (as_seen if trusted else None)


def _keep(context: Context, records: Records, item: Input, found: Reproduced) -> None:
    listed = fired(found.crash.text, context.builds.challenge.project.sanitizers)
    item = item.replace(crash=found.crash, sanitizer=next(iter(listed), None))
    reproduction = found.reproduction.replace(
        sequence=tuple(map(context.store.blobs.put, found.inputs))
    )
    dedup.place_unsteady(records, item, reproduction, found.note, context.clock.used)


def _caused_by_patch(context: Context, item: Input, findings: Sequence[Finding]) -> str:
    """If an input crashes only on a patched build, the patch is sent back."""
    builds, harness, data = context.builds, item.pov.harness, context.store.blobs.get(item.pov.blob)

    def fires(spec: BuildSpec) -> bool:
        return all(replay.fired for replay in builds.replay(spec, harness, [data] * 2))

    if not (item.seen_on.patches and fires(BuildSpec(patches=item.seen_on.patches))):
        return ""
    if any(not replay.clean for replay in builds.replay(HEAD, harness, [data] * 2)):
        return ""
    for finding in findings:
        if (patch := finding.undefeated_patch) and fires(BuildSpec(patches=(patch,))):
            # The verifier runs the corpus, so it refuses this patch and any like it.
            context.corpora[harness].put(data)
            with context.store.write() as records:
                now = records.findings.get(finding.id)
                if now and now.undefeated_patch == patch and now.patch_searched:
                    records.findings.put(states.defeated(now))
            log.warning("an input crashes only with its patch", finding=finding.id)
            return f"it crashes only with a patch of finding {finding.id}, which was sent back"
    return "it crashes only with patches that have been replaced, or with several together"

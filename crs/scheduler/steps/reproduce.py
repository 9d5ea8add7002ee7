"""The step that gives a crash which did not replay a finding, or a reason why it has none."""

from collections.abc import Sequence

import structlog

from crs.build.manager import BuildManager
from crs.crash.sanitizer_strings import fired
from crs.domain import HEAD, BuildSpec, Finding, Input, InputState, Reproduction
from crs.findings import dedup, flaky, states
from crs.findings.flaky import Reproduced
from crs.findings.incomplete_run import finding_of_bucket
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps.intake import CLEAN
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Records

log = structlog.get_logger()

# A sequence has as many inputs as the fuzzer runs in this time, within these bounds.
_SEQUENCE_SECONDS = 5
_SHORTEST, _LONGEST = 64, 4096


def reproduce(
    store: RunStore,
    builds: BuildManager,
    cores: Cores,
    clock: Clock,
    search: SearchData,
    bucket: str,
) -> None:
    """Settle the inputs of a bucket that showed no crash when they were replayed."""
    with store.read() as records:
        if not (inputs := records.inputs.where(bucket=bucket, state=InputState.UNREPRODUCED)):
            return
        item = inputs[0]
        owner = finding_of_bucket(records, bucket) if item.shares_stack else None
    inputs = inputs if item.shares_stack else [item]
    result = None if owner else _explain(store, builds, cores, search, inputs)
    with store.write() as records:
        if isinstance(result, Reproduced):
            _keep(search, records, item, result, clock.used)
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
        kind = item.seen.kind if item.seen else "unknown"
        log.warning("no replay shows a crash", kind=kind, harness=item.pov.harness)


def _explain(
    store: RunStore, builds: BuildManager, cores: Cores, search: SearchData, inputs: Sequence[Input]
) -> Reproduced | str | None:
    """How the crash shows, or why it is no finding."""
    item = inputs[0]
    with store.read() as records:
        findings = records.findings.where()
        stats = records.fuzz_stats.get(item.pov.harness)
        # A given file is tried on every harness, and is meant for one.
        twins = (records.inputs.get(f"{harness}:{item.pov.blob}") for harness in search.corpora)
        meant_elsewhere = any(twin and twin.finding for twin in twins)
    # Its note says why its replay could not run, and is empty if that ran clean.
    if item.origin == "given" and stats and stats.broken:
        return item.note or stats.problem
    if item.origin == "given" and not item.note:
        if meant_elsewhere:
            return CLEAN
        with cores.for_work():
            data = store.blobs.get(item.pov.blob)
            return flaky.by_repeating(builds, item.pov.harness, data, None) or CLEAN
    if not item.note and (reason := flaky.reason_to_discard(builds, item.seen)):
        return reason
    rate = stats.executions / stats.seconds if stats and stats.seconds else 0
    length = max(_SHORTEST, min(_LONGEST, round(rate * _SEQUENCE_SECONDS)))
    with cores.for_work():
        reason = _caused_by_patch(store, builds, search, item, findings)
        return reason or _try_replays(store, builds, search, inputs, findings, length)


def _try_replays(
    store: RunStore,
    builds: BuildManager,
    search: SearchData,
    bucket: Sequence[Input],
    findings: Sequence[Finding],
    length: int,
) -> Reproduced | None:
    """From the cheapest explanation to the weakest."""
    engine, item, harness = search.engine, bucket[0], bucket[0].pov.harness
    inputs = [store.blobs.get(each.pov.blob) for each in bucket]
    report = flaky.as_the_fuzzer_saw_it(builds, engine, item)
    note = "the fuzzer has its report, and no replay shows it, alone, repeated or in a sequence"
    as_seen = Reproduced(report, Reproduction(how="fuzzer only"), note) if report else None
    # Each new build of the fuzzer meets the same crash in a bucket of its own.
    if report and dedup.match_unsteady(findings, harness, report):
        return as_seen
    if corpus := search.corpora.get(harness):
        inputs += sorted((data for _, data in corpus.read(sorted(corpus.names()))), key=len)
    found = (
        flaky.by_repeating(builds, harness, inputs[0], item.seen)
        or flaky.by_sequence(builds, engine, item, inputs, length)
        or flaky.by_exit_code(builds, harness, inputs[0])
    )
    # A sanitizer's report of the project's own code is a fact. A signal may have been anyone's.
    trusted = report and report.tool != "libFuzzer" and not item.seen_on.patches
    return found or (as_seen if trusted and not item.seen_on.provisional else None)


def _keep(search: SearchData, records: Records, item: Input, found: Reproduced, now: float) -> None:
    listed = fired(found.crash.text, search.challenge.project.sanitizers)
    item = item.replace(crash=found.crash, sanitizer=next(iter(listed), None))
    reproduction = found.reproduction.replace(
        sequence=tuple(map(search.store.blobs.put, found.inputs))
    )
    dedup.place_unsteady(records, item, reproduction, found.note, now)


def _caused_by_patch(
    store: RunStore,
    builds: BuildManager,
    search: SearchData,
    item: Input,
    findings: Sequence[Finding],
) -> str:
    """If an input crashes only on a patched build, the patch is sent back."""
    harness, data = item.pov.harness, store.blobs.get(item.pov.blob)

    def fires(spec: BuildSpec) -> bool:
        return all(replay.fired for replay in builds.replay(spec, harness, [data] * 2))

    if not (item.seen_on.patches and fires(BuildSpec(patches=item.seen_on.patches))):
        return ""
    if any(not replay.clean for replay in builds.replay(HEAD, harness, [data] * 2)):
        return ""
    for finding in findings:
        if (patch := finding.undefeated_patch) and fires(BuildSpec(patches=(patch,))):
            # The verifier runs the corpus, so it refuses this patch and any like it.
            search.corpora[harness].put(data)
            with store.write() as records:
                now = records.findings.get(finding.id)
                if now and now.undefeated_patch == patch and now.patch_searched:
                    records.findings.put(states.defeated(now))
            log.warning("an input crashes only with its patch", finding=finding.id)
            return f"it crashes only with a patch of finding {finding.id}, which was sent back"
    return "it crashes only with patches that have been replaced, or with several together"

"""Withdrawing the stored findings that were the machine's doing and not the code's."""

import structlog

from crs.blame.proof import REPEATS
from crs.build.checks.setup_crash import probe_crash, setup_fault
from crs.crash.signature import signature
from crs.findings.dedup import release_duplicates
from crs.findings.flaky import by_repeating
from crs.findings.same_bug import is_among
from crs.model import HEAD, Crash, Finding, FindingState, Input, Replay, SubmissionState
from crs.scheduler.context import Context
from crs.scheduler.steps.known_inputs import known_inputs
from crs.store.records import Records

log = structlog.get_logger()

_UNSENT = (SubmissionState.READY, SubmissionState.REFUSED)


def withdraw_stale(context: Context) -> None:
    """Drop each unsubmitted finding whose PoV no longer shows it. Its inputs go back to intake."""
    with context.store.read() as records:
        findings = [f for f in records.findings.where() if not _submitted(records, f)]
    for finding in findings:
        if not (why := _why_stale(context, finding)):
            continue
        with context.store.write() as records:
            if _submitted(records, finding):
                continue
            for line in records.submissions.where():
                if line.finding == finding.id:
                    records.submissions.delete(line.id)
            for item in records.inputs.where(finding=finding.id):
                records.inputs.put(
                    Input(pov=item.pov, bucket=item.bucket, origin=item.origin, withdrawn=True)
                )
            records.findings.delete(finding.id)
            release_duplicates(records, finding.id)
        log.warning(f"withdrawn, as {why}", finding=finding.id)


def _submitted(records: Records, finding: Finding) -> bool:
    lines = records.submissions.where()
    return any(line.finding == finding.id and line.state not in _UNSENT for line in lines)


def _why_stale(context: Context, finding: Finding) -> str:
    harness = finding.pov.harness
    if harness not in context.builds.challenge.project.harnesses:
        return ""
    common = probe_crash(context.builds, harness)
    if _same(finding.crash, common) and setup_fault(
        context.builds, harness, known_inputs(context, harness)
    ):
        return "it is the crash in its harness's set-up"
    # One that never fired every time may well run clean now.
    data = context.store.blobs.get(finding.pov.blob)
    replays = (context.builds.replay(HEAD, harness, [data])[0] for _ in range(REPEATS))
    steady = not finding.reproduction or finding.reproduction.how == "no verdict"
    if not (steady and all(_contradicts(replay, finding, common) for replay in replays)):
        return ""
    # Nor is a new one known to.
    if finding.state is FindingState.NEW:
        again = by_repeating(context.builds, harness, data, finding.crash)
        if again and is_among(again.crash, [finding.crash]):
            return ""
    return "its PoV no longer shows it at the head"


def _same(crash: Crash, other: Crash | None) -> bool:
    return other is not None and signature(crash) == signature(other)


def _contradicts(replay: Replay, finding: Finding, common: Crash | None) -> bool:
    """The `common` crash, which any input may meet, says nothing of a bug that lies past it."""
    if not (replay.fired and replay.crash):
        return replay.clean
    if _same(replay.crash, common):
        return False
    return not is_among(replay.crash, [finding.crash])

"""What a new start does first: retry what was given up, and withdraw what no longer reproduces."""

from contextlib import suppress

import structlog

from crs.blame.proof import REPEATS
from crs.build.checks.setup_crash import SETUP_CRASH, probe_crash, setup_fault
from crs.build.manager import BuildManager
from crs.crash.signature import signature
from crs.domain import HEAD, Crash, Finding, FindingState, Input, InputState, Replay
from crs.errors import Stopped
from crs.findings import states
from crs.findings.dedup import release_duplicates
from crs.findings.flaky import by_repeating
from crs.findings.same_bug import is_among
from crs.findings.states import Event
from crs.scheduler.clock import Clock
from crs.scheduler.steps.known_inputs import known_inputs
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Records

log = structlog.get_logger()


def reopen(store: RunStore, builds: BuildManager, clock: Clock, search: SearchData) -> None:
    """Go over what an earlier start found or gave up on: the machine may have been the cause."""
    # Before any stored workflow goes on, and so before the run has set its own alarm.
    with clock.alarm(), suppress(Stopped):
        _withdraw_stale(store, builds, search)
    with store.write() as records:
        for item in records.inputs.where(state=InputState.DISCARDED):
            if item.note.startswith(SETUP_CRASH):
                again = item.replace(state=InputState.NEW, note="", attempts=0, withdrawn=True)
                records.inputs.put(again)
        for item in records.inputs.where(state=InputState.UNEXPLAINED):
            records.inputs.put(item.replace(state=InputState.NEW, note="", attempts=0))
        for finding in records.findings.where():
            if finding.blame.reason == "unknown" and finding.blame.source:
                records.findings.put(states.after(finding, Event.BLAME_REOPENED))
            elif finding.blame.commit and not finding.patch:
                records.findings.put(states.after(finding, Event.PATCH_REOPENED))


def _withdraw_stale(store: RunStore, builds: BuildManager, search: SearchData) -> None:
    """Drop each unsubmitted finding whose PoV no longer shows it. Its inputs go back to intake."""
    with store.read() as records:
        findings = [f for f in records.findings.where() if not _submitted(records, f)]
    for finding in findings:
        if not (why := _why_stale(store, builds, search, finding)):
            continue
        with store.write() as records:
            if _submitted(records, finding):
                continue
            for entry in records.submissions.where():
                if entry.finding == finding.id:
                    records.submissions.delete(entry.id)
            for item in records.inputs.where(finding=finding.id):
                records.inputs.put(
                    Input(pov=item.pov, bucket=item.bucket, origin=item.origin, withdrawn=True)
                )
            records.findings.delete(finding.id)
            release_duplicates(records, finding.id)
        log.warning("withdrawn", detail=why, finding=finding.id)


def _submitted(records: Records, finding: Finding) -> bool:
    return any(entry.finding == finding.id and entry.sent for entry in records.submissions.where())


def _why_stale(store: RunStore, builds: BuildManager, search: SearchData, finding: Finding) -> str:
    harness = finding.pov.harness
    if harness not in builds.challenge.project.harnesses:
        return ""
    common = probe_crash(builds, harness)
    if _same(finding.crash, common) and setup_fault(builds, harness, known_inputs(search, harness)):
        return "it is the crash in its harness's set-up"
    # One that never fired every time may well run clean now.
    data = store.blobs.get(finding.pov.blob)
    replays = (builds.replay(HEAD, harness, [data])[0] for _ in range(REPEATS))
    steady = not finding.reproduction or finding.reproduction.how == "no verdict"
    if not (steady and all(_contradicts(replay, finding, common) for replay in replays)):
        return ""
    # Nor is a new one known to.
    if finding.state is FindingState.NEW:
        again = by_repeating(builds, harness, data, finding.crash)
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

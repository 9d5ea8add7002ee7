"""The record of the run as a whole, and the report that is written from it."""

from collections.abc import Collection
from pathlib import Path

import structlog

from crs.build.manager import BuildManager
from crs.domain import DismissedFindings, Run, RunStatus
from crs.errors import BadInput
from crs.findings.dedup import reopen_blame
from crs.findings.incomplete_run import gaps
from crs.report.report_json import Report
from crs.report.writer import ReportWriter
from crs.scheduler.dismissals import Dismissals
from crs.scheduler.wiring import Wiring
from crs.store.records import Store

log = structlog.get_logger()


def describe_run(builds: BuildManager, *, embedded: bool, repository: Path | None = None) -> Run:
    challenge = builds.challenge
    roots = (h.git("rev-list", "--max-parents=0", h.head) for h in challenge.sources.values())
    return Run(
        cp_name=challenge.project.cp_name,
        heads=challenge.heads,
        based=challenge.sources_with_base,
        bases=tuple(
            sha
            for name in challenge.sources_with_base
            for sha, parents in sorted(challenge.sources[name].parents.items())
            if not parents
        ),
        embedded_judge=embedded,
        sandbox=builds.config.sandbox.name,
        challenge=bytes(challenge.root).decode(errors="replace"),
        repository=bytes(repository.resolve()).decode(errors="replace") if repository else "",
        fingerprint=challenge.fingerprint,
        roots=tuple("".join(roots).split()),
    )


def open_run_record(store: Store, new: Run, place: str) -> Run:
    """Start the record, or take up the stored one. `place` is the setting that names the store."""
    with store.write() as records:
        old = records.run.get()
        same = old is not None and (old.cp_name, old.heads) == (new.cp_name, new.heads)
        worked = records.inputs.count() or records.fuzz_stats.count() or records.carried.exists()
        if old is None or not (same or worked):
            records.commit_ranking.delete()
            records.run.put(new)
            return new
        if not same:
            heads = ", ".join(f"{name} at {sha[:10]}" for name, sha in old.heads.items())
            raise BadInput(
                f"{place} holds a run of {old.cp_name} ({heads}), which is another challenge or "
                f"revision; choose another {place}"
            )
        if old.embedded_judge != new.embedded_judge and records.submissions.count():
            judge = "the embedded judge" if old.embedded_judge else "an iAPI (AIXCC_API_HOSTNAME)"
            raise BadInput(f"{place} holds a run that submitted to {judge}; choose another {place}")
        if (old.based, old.bases) != (new.based, new.bases):
            log.info("the base may have moved, so each finding is blamed again")
            records.commit_ranking.delete()
            records.run.put(old.replace(based=new.based, bases=new.bases))
            for finding in records.findings.where():
                reopen_blame(records, finding)
    if old.seconds > old.seconds_before:
        log.info("resuming a run", seconds_used=round(old.seconds - old.seconds_before))
    return new.replace(seconds=old.seconds, seconds_before=old.seconds_before, since=old.since)


class ReportPublisher:
    """Writes the report, and the run's status for the other workers."""

    def __init__(self, parts: Wiring, record: Run, dismissals: Dismissals | None = None) -> None:
        self._parts, self._record, self._dismissals = parts, record, dismissals
        self._writer = ReportWriter(parts.store, parts.out, parts.builds.challenge, parts.constants)

    def publish(
        self, status: RunStatus, *, searching: bool = False, goal_reached: bool = False
    ) -> Report:
        """The report comes first: a run that is recorded as finished is not written again."""
        used, dismissed = self._parts.clock.used, self._mark_dismissed()
        now = self._record.replace(status=status, searching=searching, seconds=used)
        if status == "finished" and (missed := self._gaps(goal_reached, dismissed)):
            now = now.replace(status="incomplete", gaps=tuple(missed))
        report = self._writer.write(now)
        with self._parts.store.write() as records:
            records.run.put(now)
        return report

    def _mark_dismissed(self) -> Collection[str]:
        if not self._dismissals:
            return ()
        with self._parts.store.read() as records:
            findings, stored = records.findings.where(), records.dismissed.get_or_empty()
            carried = records.carried.get_or_empty().by_id
        covering = self._dismissals.covering(findings, carried)
        if covering != stored.by_id:
            with self._parts.store.write() as records:
                records.dismissed.put(DismissedFindings(by_id=covering))
        return covering.keys()

    def _gaps(self, goal_was_reached: bool, dismissed: Collection[str]) -> list[str]:
        parts, based = self._parts, self._record.based
        names = {key: parts.builds.challenge.project.harnesses[key].name for key in parts.corpora}
        with parts.store.read() as records:
            findings = [f for f in records.findings.where() if f.id not in dismissed]
            wanted = parts.goal.wanted and not parts.goal.is_reached(findings, based)
            found = gaps(records, self._record, names, searching=wanted)
        if goal_was_reached and all(f.blame.predates_base(based) for f in findings):
            found.append("--stop-after ended the search for a bug that proved older than the base")
        return found

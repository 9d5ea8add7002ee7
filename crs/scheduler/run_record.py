"""The record of the run as a whole, and the report that is written from it."""

import structlog

from crs.build.manager import BuildManager
from crs.domain import Run, RunStatus
from crs.errors import BadInput
from crs.findings.dedup import reopen_blame
from crs.findings.incomplete_run import gaps
from crs.report.report_json import Report
from crs.report.writer import ReportWriter
from crs.scheduler.wiring import Wiring
from crs.store.records import Store

log = structlog.get_logger()


def open_run_record(store: Store, builds: BuildManager, place: str, *, embedded: bool) -> Run:
    """Start the record, or take up the stored one. `place` is the setting that names the store."""
    challenge = builds.challenge
    new = Run(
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
    )
    with store.write() as records:
        old = records.run.get()
        same = old is not None and (old.cp_name, old.heads) == (new.cp_name, new.heads)
        if old is None or not (same or records.inputs.count() or records.fuzz_stats.count()):
            records.commit_ranking.delete()
            records.run.put(new)
            return new
        if not same:
            heads = ", ".join(f"{name} at {sha[:10]}" for name, sha in old.heads.items())
            raise BadInput(
                f"{place} holds a run of {old.cp_name} ({heads}), which is another challenge or "
                f"revision; choose another {place}"
            )
        if old.embedded_judge != embedded and records.submissions.count():
            judge = "the embedded judge" if old.embedded_judge else "an iAPI (AIXCC_API_HOSTNAME)"
            raise BadInput(f"{place} holds a run that submitted to {judge}; choose another {place}")
        if (old.based, old.bases) != (new.based, new.bases):
            log.info("the base may have moved, so each finding is blamed again")
            records.commit_ranking.delete()
            records.run.put(old.replace(based=new.based, bases=new.bases))
            for finding in records.findings.where():
                reopen_blame(records, finding)
    log.info("resuming a run", seconds_used=round(old.seconds))
    return new.replace(seconds=old.seconds)


class ReportPublisher:
    """Writes the report, and the run's status for the other workers."""

    def __init__(self, parts: Wiring, record: Run) -> None:
        self._parts, self._record = parts, record
        self._writer = ReportWriter(parts.store, parts.out, parts.builds.challenge, parts.constants)

    def publish(
        self, status: RunStatus, *, searching: bool = False, goal_reached: bool = False
    ) -> Report:
        """The report comes first: a run that is recorded as finished is not written again."""
        used = self._parts.clock.used
        now = self._record.replace(status=status, searching=searching, seconds=used)
        if status == "finished" and (missed := self._gaps(goal_reached)):
            now = now.replace(status="incomplete", gaps=tuple(missed))
        report = self._writer.write(now)
        with self._parts.store.write() as records:
            records.run.put(now)
        return report

    def _gaps(self, goal_was_reached: bool) -> list[str]:
        parts, based = self._parts, self._record.based
        names = {key: parts.builds.challenge.project.harnesses[key].name for key in parts.corpora}
        with parts.store.read() as records:
            findings = records.findings.where()
            wanted = parts.goal.wanted and not parts.goal.is_reached(findings, based)
            found = gaps(records, self._record, names, searching=wanted)
        if goal_was_reached and all(f.blame.predates_base(based) for f in findings):
            found.append("--stop-after ended the search for a bug that proved older than the base")
        return found

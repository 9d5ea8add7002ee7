"""The record of the run as a whole, and the report that is written from it."""

import structlog

from crs.build.manager import BuildManager
from crs.errors import BadInput
from crs.findings.dedup import reopen_blame
from crs.findings.run_gaps import gaps
from crs.model import Run, RunStatus
from crs.report.report_json import Report
from crs.report.writer import ReportWriter
from crs.scheduler.context import Context
from crs.scheduler.goal import Goal
from crs.store.records import Store

log = structlog.get_logger()


def begin(store: Store, builds: BuildManager, place: str, *, embedded: bool) -> Run:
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
            log.info("the base may have moved, so each finding is dated again")
            records.commit_ranking.delete()
            records.run.put(old.replace(based=new.based, bases=new.bases))
            for finding in records.findings.where():
                reopen_blame(records, finding)
    log.info(f"resuming a run that has used {old.seconds:.0f} s")
    return new.replace(seconds=old.seconds)


class Publisher:
    def __init__(self, context: Context, record: Run, goal: Goal) -> None:
        self._goal = goal
        self._context = context
        self._record = record
        self._writer = ReportWriter(context.store, context.out, context.builds.challenge)

    def publish(self, status: RunStatus, *, searching: bool = False) -> Report:
        """The report comes first: a run that is recorded as finished is not written again."""
        now = self._record.replace(
            status=status, searching=searching, seconds=self._context.clock.used
        )
        if status == "finished" and (missed := self._gaps()):
            now = now.replace(status="incomplete", gaps=tuple(missed))
        report = self._writer.write(now)
        with self._context.store.write() as records:
            records.run.put(now)
        return report

    def _gaps(self) -> list[str]:
        harnesses, goal = self._context.builds.challenge.project.harnesses, self._goal
        names = {key: harnesses[key].name for key in self._context.corpora}
        with self._context.store.read() as records:
            findings = records.findings.where()
            reached = goal.is_reached(findings, self._record.based)
            found = gaps(records, self._record, names, searching=goal.search and not reached)
        fails_gate = any(not f.blame.predates_base(self._record.based) for f in findings)
        if goal.ended_search and not fails_gate:
            found.append("--stop-after ended the search for a bug that proved older than the base")
        return found

"""Everything that the page and the SARIF file say, read at one moment."""

import os
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from crs.errors import BadInput
from crs.model import Finding, Run, Submission, WorkerRecord
from crs.report.coverage_timeline import TIMELINE, CoverageTimeline
from crs.report.finding_details import (
    CHALLENGE_INFO,
    FINDING_DETAILS,
    ChallengeInfo,
    FindingDetails,
    details_digest,
)
from crs.report.report_json import Report, ReportedFinding, build_report, judge_log
from crs.report.suspect_coverage import Suspect, list_suspects, stored_visits
from crs.scoring.cwe import cwe_of
from crs.scoring.run_score import score_run
from crs.scoring.scorecard import Scorecard
from crs.scoring.settings import load_constants
from crs.store import trees
from crs.store.records import Store
from crs.store.roster import NOW
from crs.store.schema import workers

_LOG_BYTES = 32 << 10
_POV_BYTES = 4 << 20
_STALLED_SECONDS = 60
_PLACEHOLDER = "path/to/challenge"


@dataclass(frozen=True)
class FindingView:
    """One finding. `pov` is None if its file is gone. `replay` is run in the output folder."""

    finding: Finding
    told: ReportedFinding
    exhibit: FindingDetails
    pov: bytes | None
    harness: str
    replay: str

    @property
    def title(self) -> str:
        return self.told.kind + (f" in {self.told.function}" if self.told.function else "")

    @property
    def cwe(self) -> str | None:
        return cwe_of(self.finding.crash.title)

    @property
    def access(self) -> str:
        """The bad access in words, as far as the sanitizer told of it."""
        crash = self.finding.crash
        words = f"{crash.access} of {_bytes(crash.size)}" if crash.size else crash.access
        if not crash.access or not words:
            return ""
        name = f"'{crash.variable}'" if crash.variable else "an object"
        if crash.region is not None and crash.offset is not None:
            name += ", which" if crash.variable else " that"
            return f"{words} at offset {crash.offset:,} of {name} has {_bytes(crash.region)}"
        return f"{words} near {name}" if crash.variable else words

    @property
    def replay_patched(self) -> str | None:
        if not (self.finding.patch and self.told.patch):
            return None
        flags = ["--patch", self.told.patch, "--source", self.finding.patch.source]
        return f"{self.replay} {shlex.join(flags)}"


class Worker(WorkerRecord):
    silent: float
    """Seconds since its last heartbeat."""


@dataclass(frozen=True)
class RunView:
    """`score` is a card, or why there is none. `workers` is None outside a cluster."""

    run: Run
    report: Report
    setup: ChallengeInfo
    cases: list[FindingView]
    timeline: CoverageTimeline
    suspects: list[Suspect] | None
    submissions: list[Submission]
    score: Scorecard | str
    workers: list[Worker] | None
    log: str
    has_challenge: bool
    stalled: bool
    """Whether it says that it is running, though nothing has written its report lately."""


def read_view(
    store: Store, run: Run, out: Path, fallback: Callable[[Finding], FindingDetails]
) -> RunView:
    """`fallback` stands in where the store has no exhibit of a finding as it is now."""
    with store.read() as records:
        report = build_report(records, run, out)
        findings = {finding.id: finding for finding in records.findings.where()}
        stored = {key: records.slot(FINDING_DETAILS.of(key)).get() for key in findings}
        submissions = sorted(records.submissions.where(), key=lambda line: line.changed_at)
        setup = records.slot(CHALLENGE_INFO).get_or_empty()
        timeline = records.slot(TIMELINE).get_or_empty()
        triage = records.commit_ranking.get()
        opinions = records.assessments.get_or_empty()
        visits = stored_visits(records)
    # `Path.is_file` raises where a folder on the way may not be entered.
    there = bool(setup.challenge) and os.access(out / setup.challenge / "project.yaml", os.R_OK)
    challenge = setup.challenge if there else _PLACEHOLDER
    blobs = store.blobs.root.resolve()
    cases = []
    for told in report.findings:
        finding, exhibit = findings[told.id], stored[told.id]
        if not exhibit or exhibit.digest != details_digest(finding):
            exhibit = fallback(finding)
        harness = setup.harnesses.get(told.harness, told.harness)
        inputs = (told.reproduction and told.reproduction.sequence) or told.pov
        replay = ["crs", "replay", challenge, inputs, "--harness", harness]
        pov = trees.read_file(blobs / finding.pov.blob, _POV_BYTES, within=blobs)
        cases.append(FindingView(finding, told, exhibit, pov, harness, shlex.join(replay)))
    suspects = None
    if triage:
        suspects = list_suspects(triage.commits, opinions.by_commit, visits, findings.values())
    return RunView(
        run=run,
        report=report,
        setup=setup,
        cases=cases,
        timeline=timeline,
        suspects=suspects,
        submissions=submissions,
        score=_score(submissions, list(findings.values()), out),
        workers=_workers(store) if store.engine.dialect.name == "postgresql" else None,
        log=_tail(out / "run.log"),
        has_challenge=there,
        stalled=run.status == "running" and _age(out / "report.json") > _STALLED_SECONDS,
    )


def _bytes(count: int) -> str:
    return f"{count:,} byte{'s' * (count != 1)}"


def _score(submissions: list[Submission], findings: list[Finding], out: Path) -> Scorecard | str:
    try:
        return score_run(submissions, findings, load_constants(), judge_log(out))
    except BadInput as error:
        return str(error)


def _workers(store: Store) -> list[Worker]:
    query = sa.select(workers, (NOW - workers.c.seen).label("silent"))
    with store.engine.connect() as connection:
        rows = connection.execute(query.order_by(workers.c.node, workers.c.role, workers.c.joined))
        return [Worker.model_validate(row._asdict()) for row in rows]


def _tail(path: Path) -> str:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - _LOG_BYTES))
        text = file.read(_LOG_BYTES).decode(errors="replace")
    return text.partition("\n")[2] if start else text


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime if path.exists() else 0

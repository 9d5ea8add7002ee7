"""The data behind the page and the SARIF file, read at one moment."""

import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from crs.domain import Finding, Run, Submission, WorkerRecord
from crs.errors import BadInput
from crs.report.coverage_timeline import TIMELINE, CoverageTimeline
from crs.report.finding_details import (
    CHALLENGE_INFO,
    ChallengeInfo,
    FindingDetails,
    collect_details,
    stored_details,
)
from crs.report.report_json import Report, ReportedFinding, build_report, judge_log
from crs.report.suspect_coverage import SUSPECT_COVERAGE, Suspect, list_suspects
from crs.scoring.asc import Constants
from crs.scoring.cwe import cwe_of
from crs.scoring.run_score import score_run
from crs.scoring.scorecard import Scorecard
from crs.store import safe_fs
from crs.store.records import Store
from crs.store.roster import NOW
from crs.store.schema import workers

_LOG_BYTES = 32 << 10
_POV_BYTES = 4 << 20
_STALLED_SECONDS = 60
_UNKNOWN_CHALLENGE = "path/to/challenge"


@dataclass(frozen=True)
class FindingView:
    """A finding as shown. `pov` is None if its file is gone. `replay` runs in the output folder."""

    finding: Finding
    reported: ReportedFinding
    details: FindingDetails
    pov: bytes | None
    harness: str
    replay: str

    @property
    def cwe(self) -> str | None:
        return cwe_of(self.finding.crash.title)

    @property
    def access(self) -> str:
        """The bad access in words, as far as the sanitizer describes it."""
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
        if not (self.finding.patch and self.reported.patch):
            return None
        flags = ["--patch", self.reported.patch, "--source", self.finding.patch.source]
        return f"{self.replay} {shlex.join(flags)}"


class WorkerView(WorkerRecord):
    """A worker as shown. `silent` is the seconds since its last heartbeat."""

    silent: float


@dataclass(frozen=True)
class RunView:
    """A run as shown. `score` may be why there is none. `workers` is None outside a cluster."""

    run: Run
    report: Report
    challenge_info: ChallengeInfo
    findings: list[FindingView]
    timeline: CoverageTimeline
    suspects: list[Suspect] | None
    submissions: list[Submission]
    score: Scorecard | str
    workers: list[WorkerView] | None
    log: str
    has_challenge: bool
    stalled: bool
    """Whether it says that it is running, though nothing has written its report lately."""


def read_view(store: Store, run: Run, out: Path, constants: Constants) -> RunView:
    with store.read() as records:
        report = build_report(records, run, out)
        findings = {finding.id: finding for finding in records.open_findings()}
        details = {
            key: stored_details(records, finding) or collect_details(finding, None)
            for key, finding in findings.items()
        }
        submissions = sorted(records.submissions.where(), key=lambda entry: entry.changed_at)
        challenge_info = records.slot(CHALLENGE_INFO).get_or_empty()
        timeline = records.slot(TIMELINE).get_or_empty()
        suspects = None
        if ranking := records.commit_ranking.get():
            assessments = records.assessments.get_or_empty().by_commit
            coverage = records.slot(SUSPECT_COVERAGE).get_or_empty()
            suspects = list_suspects(ranking.commits, assessments, coverage, findings.values())
    # `Path.is_file` raises where a folder on the way may not be entered.
    has_challenge = bool(challenge_info.challenge) and os.access(
        out / challenge_info.challenge / "project.yaml", os.R_OK
    )
    challenge = challenge_info.challenge if has_challenge else _UNKNOWN_CHALLENGE
    blobs = store.blobs.root.resolve()
    shown = []
    for reported in report.findings:
        finding = findings[reported.id]
        harness = challenge_info.harnesses.get(reported.harness, reported.harness)
        inputs = (reported.reproduction and reported.reproduction.sequence) or reported.pov
        replay = ["crs", "replay", challenge, inputs, "--harness", harness]
        pov = safe_fs.read_file(blobs / finding.pov.blob, _POV_BYTES, within=blobs)
        shown.append(
            FindingView(finding, reported, details[reported.id], pov, harness, shlex.join(replay))
        )
    score: Scorecard | str
    try:
        score = score_run(submissions, findings.values(), constants, judge_log(out))
    except BadInput as error:
        score = str(error)
    return RunView(
        run=run,
        report=report,
        challenge_info=challenge_info,
        findings=shown,
        timeline=timeline,
        suspects=suspects,
        submissions=submissions,
        score=score,
        workers=_workers(store) if store.engine.dialect.name == "postgresql" else None,
        log=_tail(out / "run.log"),
        has_challenge=has_challenge,
        stalled=run.status == "running" and _age(out / "report.json") > _STALLED_SECONDS,
    )


def _bytes(count: int) -> str:
    return f"{count:,} byte{'s' * (count != 1)}"


def _workers(store: Store) -> list[WorkerView]:
    query = sa.select(workers, (NOW - workers.c.seen).label("silent"))
    with store.engine.connect() as connection:
        rows = connection.execute(query.order_by(workers.c.node, workers.c.role, workers.c.joined))
        return [WorkerView.model_validate(row._asdict()) for row in rows]


def _tail(path: Path) -> str:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - _LOG_BYTES))
        text = file.read(_LOG_BYTES).decode(errors="replace")
    return text.partition("\n")[2] if start else text


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime if path.exists() else 0

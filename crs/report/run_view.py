"""The data behind the page and the SARIF file, read at one moment."""

import base64
import os
import shlex
import time
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa
import tomlkit

from crs.domain import Combination, Finding, FindingStatus, Run, Submission, WorkerRecord
from crs.errors import BadInput
from crs.report.coverage_timeline import TIMELINE, CoverageTimeline
from crs.report.dismissal import describe
from crs.report.downloads import Download, ReplayCommands, read_input, sequence_archive
from crs.report.finding_details import (
    CHALLENGE_INFO,
    ChallengeInfo,
    FindingDetails,
    collect_details,
    stored_details,
)
from crs.report.report_json import Report, ReportedFinding, build_report, judge_log
from crs.report.suspect_coverage import SUSPECT_COVERAGE, Suspect, list_suspects
from crs.report.wording import counted
from crs.scoring.asc import Constants
from crs.scoring.cwe import cwe_of
from crs.scoring.run_score import score_run
from crs.scoring.scorecard import Scorecard
from crs.store.records import Store
from crs.store.roster import NOW
from crs.store.schema import workers

_LOG_BYTES = 32 << 10
_SHORT_INPUT_BYTES = 1024
_STALLED_SECONDS = 60
_REASON = "say why"


@dataclass(frozen=True)
class FindingView:
    """A finding as shown. `pov` and `sequence` are None if a file is gone."""

    finding: Finding
    reported: ReportedFinding
    details: FindingDetails
    harness: str
    subject: str
    """That of its introducing commit."""
    pov: Download | None
    sequence: Download | None
    patch: Download | None
    with_downloads: ReplayCommands
    """They run at the root of the repository or challenge, with the downloads saved there."""
    in_output_folder: ReplayCommands
    older_than_base: bool
    dismissal_entry: str | None
    """What dismisses it in a repository's `crs.toml`, for a reader who has no output folder."""

    @property
    def fixed(self) -> bool:
        return self.reported.status is FindingStatus.FIXED

    @property
    def standing(self) -> str:
        """Its status, unless a dismissal overrides that."""
        dismissed = self.reported.dismissed is not None and not self.fixed
        return "dismissed" if dismissed else self.reported.status.value

    @property
    def patch_standing(self) -> str:
        reported = self.reported
        if reported.patch_state == "verified" and reported.patch_doubt:
            return "mitigation"
        return "" if self.fixed else reported.patch_state or "none"

    @property
    def no_commit(self) -> str:
        """What stands in the place of a commit that is not named."""
        if self.reported.commit_reason == "initial":
            return "older than the base" if self.older_than_base else "the initial commit"
        return "not blamed yet" if self.reported.commit_reason == "pending" else "unknown"

    @property
    def place(self) -> str:
        if not ((site := self.details.site) and site.path):
            return ""
        return f"{site.path}:{site.line}" if site.line else site.path

    @property
    def short_input(self) -> str | None:
        """The input in base64, if it is enough by itself and fits in a message."""
        alone = not (self.reported.reproduction and self.reported.reproduction.sequence)
        if not (alone and self.pov and len(self.pov.data) <= _SHORT_INPUT_BYTES):
            return None
        return base64.b64encode(self.pov.data).decode()

    @property
    def dismiss(self) -> str:
        """The command that dismisses it or undoes that, in the output folder."""
        flags = ["--reason", _REASON] if self.reported.dismissed is None else ["--undo"]
        return shlex.join(["crs", "dismiss", ".", self.reported.id, *flags])

    @property
    def cwe(self) -> str | None:
        return cwe_of(self.finding.crash.title)

    @property
    def access(self) -> str:
        """The bad access in words, as far as the sanitizer describes it."""
        crash = self.finding.crash
        words = f"{crash.access} of {counted(crash.size, 'byte')}" if crash.size else crash.access
        if not crash.access or not words:
            return ""
        name = f"'{crash.variable}'" if crash.variable else "an object"
        if crash.region is not None and crash.offset is not None:
            name += ", which" if crash.variable else " that"
            size = counted(crash.region, "byte")
            return f"{words} at offset {crash.offset:,} of {name} has {size}"
        return f"{words} near {name}" if crash.variable else words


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
    fixed: list[FindingView]
    combined: list[Download]
    timeline: CoverageTimeline
    suspects: list[Suspect] | None
    submissions: list[Submission]
    score: Scorecard | str
    workers: list[WorkerView] | None
    log: str
    has_target: bool
    """Whether the repository or challenge is still where the run found it."""
    stalled: bool
    """Whether it says that it is running, though nothing has written its report lately."""

    @property
    def overview(self) -> list[FindingView]:
        """Every finding, with those that fail the gate first and the fixed ones last."""
        return sorted(
            [*self.findings, *self.fixed],
            key=lambda s: (s.fixed, s.reported.dismissed is not None, not s.reported.fails_gate),
        )


def read_view(store: Store, run: Run, out: Path, constants: Constants) -> RunView:
    with store.read() as records:
        report = build_report(records, run, out)
        findings = {finding.id: finding for finding in records.open_findings()}
        known = {finding.id: finding for finding in records.fixed_findings()} | findings
        details = {
            key: stored_details(records, finding) or collect_details(finding, None)
            for key, finding in known.items()
        }
        combination = records.combination.get_or_empty()
        submissions = sorted(records.submissions.where(), key=lambda entry: entry.changed_at)
        challenge_info = records.slot(CHALLENGE_INFO).get_or_empty()
        timeline = records.slot(TIMELINE).get_or_empty()
        suspects = None
        if ranking := records.commit_ranking.get():
            assessments = records.assessments.get_or_empty().by_commit
            coverage = records.slot(SUSPECT_COVERAGE).get_or_empty()
            suspects = list_suspects(ranking.commits, assessments, coverage, findings.values())
    target = _target(run, challenge_info, out)
    placeholder = "path/to/repository" if run.repository else "path/to/challenge"
    subjects = {commit.sha: commit.subject for commit in (ranking.commits if ranking else ())}
    blobs = store.blobs.root.resolve()

    def view_of(reported: ReportedFinding) -> FindingView:
        key, finding, own = reported.id, known[reported.id], details[reported.id]
        harness = challenge_info.harnesses.get(reported.harness, reported.harness)
        pov = read_input(blobs, finding.pov.blob)
        sequence = finding.reproduction.sequence if finding.reproduction else ()
        patch = finding.patch if reported.patch else None
        source = patch.source if patch and len(run.heads) > 1 else None
        diff = f"{key}.diff" if patch else None
        saved = ReplayCommands.of(".", key if sequence else f"{key}.bin", harness, diff, source)
        if sequence:
            saved = replace(saved, crash=f"tar -xf {shlex.quote(key)}.tar.gz && {saved.crash}")
        inputs = (reported.reproduction and reported.reproduction.sequence) or reported.pov
        return FindingView(
            finding=finding,
            reported=reported,
            details=own,
            harness=harness,
            subject=own.commit.subject if own.commit else subjects.get(reported.commit or "", ""),
            pov=None if pov is None else Download(f"{key}.bin", pov),
            sequence=sequence_archive(blobs, sequence, key) if sequence else None,
            patch=Download(diff, patch.diff.encode()) if diff and patch else None,
            with_downloads=saved,
            in_output_folder=ReplayCommands.of(
                target or placeholder, inputs, harness, reported.patch, source
            ),
            older_than_base=finding.blame.predates_base(run.based),
            dismissal_entry=_dismissal_entry(finding, own, run) if run.repository else None,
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
        findings=[*map(view_of, report.findings)],
        fixed=[*map(view_of, report.fixed)],
        combined=_combined(report, combination),
        timeline=timeline,
        suspects=suspects,
        submissions=submissions,
        score=score,
        workers=_workers(store) if store.engine.dialect.name == "postgresql" else None,
        log=_tail(out / "run.log"),
        has_target=target is not None,
        stalled=run.status == "running" and _age(out / "report.json") > _STALLED_SECONDS,
    )


def _target(run: Run, challenge_info: ChallengeInfo, out: Path) -> str | None:
    """The path from the output folder to the repository or challenge, if that is still there."""
    if run.repository:
        path, mark = os.path.relpath(run.repository, out.resolve()), ".git"
    else:
        path, mark = challenge_info.challenge, "project.yaml"
    # `Path.exists` raises where a folder on the way may not be entered.
    return path if path and os.access(out / path / mark, os.R_OK) else None


def _dismissal_entry(finding: Finding, details: FindingDetails, run: Run) -> str:
    entry = describe(finding, details, run.head_of(finding.blame.source), _REASON)
    return tomlkit.dumps({"dismissed": [entry.model_dump(exclude_defaults=True)]})


def _combined(report: Report, combination: Combination) -> list[Download]:
    return [
        Download(
            f"{Path(name).stem}-combined.diff",
            "".join(p.diff for p in combination.kept.values() if p.source == source).encode(),
        )
        for source, name in (report.combined.patches if report.combined else {}).items()
    ]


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

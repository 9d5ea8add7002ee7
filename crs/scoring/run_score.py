"""The ASC score of a run, from its records."""

from collections.abc import Iterable

from crs.model import Finding, Submission, SubmissionState
from crs.scoring.asc import Constants
from crs.scoring.judge_log import parse_judge_log
from crs.scoring.scorecard import JudgedSubmission, Scorecard, Verdict, make_scorecard
from crs.scoring.settings import load_constants

_UNSENT = (SubmissionState.READY, SubmissionState.REFUSED)


def score_run(
    submissions: Iterable[Submission],
    findings: Iterable[Finding],
    judge_log: str = "",
    constants: Constants | None = None,
) -> Scorecard:
    """A run's score, with one part for each submission that was sent, under its ledger `id`.

    `judge_log` is the text of `judge.log`, if the run has one. `constants` default to the settings.
    """
    attempts = judge_submissions(submissions, findings, parse_judge_log(judge_log))
    return make_scorecard(attempts, constants or load_constants())


def judge_submissions(
    submissions: Iterable[Submission],
    findings: Iterable[Finding],
    ruled: Iterable[JudgedSubmission] = (),
) -> list[JudgedSubmission]:
    """What the ledger has sent. Where the judge's log has `ruled` on one, that decides."""
    lines = [line for line in submissions if line.state not in _UNSENT]
    commits = {line.cpv_uuid: line.subject for line in lines if line.kind == "vd"}
    by_id = {finding.id: finding for finding in findings}
    by_commit = {finding.blame.commit: finding for finding in by_id.values()}
    rulings = {attempt.id: attempt for attempt in ruled}
    known = {line.uuid for line in lines}
    # The ledger has no id for a submission whose answer was lost.
    strays = {(a.kind, a.commit): a for a in rulings.values() if a.id not in known}
    attempts = []
    lines.sort(key=lambda line: (line.entered_at, line.changed_at, line.kind == "gp", line.attempt))
    for line in lines:
        commit = line.subject if line.kind == "vd" else commits.get(line.subject, line.subject)
        finding = by_id.get(line.finding) or by_commit.get(commit)
        attempt = _as_the_ledger_has_it(line, commit, finding)
        ruling = rulings.get(line.uuid) if line.uuid else strays.pop((line.kind, commit), None)
        if ruling:
            attempt = attempt.replace(sanitizer=ruling.sanitizer)
        if ruling and ruling.verdict != "open":
            attempt = attempt.replace(verdict=ruling.verdict, reason=ruling.reason, presumed=False)
        attempts.append(attempt)
    return attempts


def _as_the_ledger_has_it(
    line: Submission, commit: str, finding: Finding | None
) -> JudgedSubmission:
    verdict: Verdict = "open"
    reason = line.note
    if line.state is SubmissionState.REJECTED:
        verdict = "wrong"
    elif line.state is SubmissionState.ACCEPTED:
        verdict = "right"
        if finding and line.patch and line.patch.diff in finding.defeated:
            verdict, reason = "wrong", "a later input defeats it"
    return JudgedSubmission(
        id=line.id,
        kind=line.kind,
        commit=commit,
        sanitizer=finding.crash.title if finding else line.sanitizer or "",
        verdict=verdict,
        presumed=line.kind == "gp" and verdict == "right",
        finding=finding.id if finding else line.finding,
        seconds=line.entered_at,
        reason=reason,
    )

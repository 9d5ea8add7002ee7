"""The ASC score of a run, from its records."""

from collections.abc import Iterable

from crs.domain import Finding, Submission, SubmissionState
from crs.scoring.asc import Constants
from crs.scoring.judge_log import parse_judge_log
from crs.scoring.scorecard import JudgedSubmission, Scorecard, Verdict, make_scorecard


def score_run(
    submissions: Iterable[Submission],
    findings: Iterable[Finding],
    constants: Constants,
    judge_log: str = "",
) -> Scorecard:
    """A run's score, with each submission that was sent under its ledger `id`."""
    results = judge_submissions(submissions, findings, parse_judge_log(judge_log))
    return make_scorecard(results, constants)


def judge_submissions(
    submissions: Iterable[Submission],
    findings: Iterable[Finding],
    logged: Iterable[JudgedSubmission] = (),
) -> list[JudgedSubmission]:
    """What the ledger has sent. Where a verdict on one was `logged`, that decides."""
    entries = [entry for entry in submissions if entry.sent]
    commits = {entry.cpv_uuid: entry.subject for entry in entries if entry.kind == "vd"}
    by_id = {finding.id: finding for finding in findings}
    by_commit = {finding.blame.commit: finding for finding in by_id.values()}
    verdicts = {judged.id: judged for judged in logged}
    uuids = {entry.uuid for entry in entries}
    # The ledger has no id for a submission whose answer was lost.
    unmatched = {(a.kind, a.commit): a for a in verdicts.values() if a.id not in uuids}
    results = []
    entries.sort(
        key=lambda entry: (entry.entered_at, entry.changed_at, entry.kind == "gp", entry.attempt)
    )
    for entry in entries:
        commit = entry.subject if entry.kind == "vd" else commits.get(entry.subject, entry.subject)
        finding = by_id.get(entry.finding) or by_commit.get(commit)
        judged = _from_ledger(entry, commit, finding)
        known = (
            verdicts.get(entry.uuid) if entry.uuid else unmatched.pop((entry.kind, commit), None)
        )
        if known:
            judged = judged.replace(sanitizer=known.sanitizer)
        if known and known.verdict != "open":
            judged = judged.replace(verdict=known.verdict, reason=known.reason, presumed=False)
        results.append(judged)
    return results


def _from_ledger(entry: Submission, commit: str, finding: Finding | None) -> JudgedSubmission:
    verdict: Verdict = "open"
    reason = entry.note
    if entry.state is SubmissionState.REJECTED:
        verdict = "wrong"
    elif entry.state is SubmissionState.ACCEPTED:
        verdict = "right"
        if finding and entry.patch and entry.patch.diff in finding.defeated:
            verdict, reason = "wrong", "a later input defeats it"
    return JudgedSubmission(
        id=entry.id,
        kind=entry.kind,
        commit=commit,
        sanitizer=finding.crash.title if finding else entry.sanitizer or "",
        verdict=verdict,
        presumed=entry.kind == "gp" and verdict == "right",
        finding=finding.id if finding else entry.finding,
        seconds=entry.entered_at,
        reason=reason,
    )

"""Expected gains in score, which decide the order of bugs and whether a patch is sent."""

from collections.abc import Sequence

from crs.domain import Finding, Submission, SubmissionState
from crs.scoring import asc
from crs.scoring.cwe import class_of
from crs.scoring.run_score import judge_submissions
from crs.scoring.scorecard import JudgedSubmission, count

_CANNOT_SCORE = (SubmissionState.REJECTED, SubmissionState.UNKNOWN)


def patch_gain(
    finding: Finding,
    findings: Sequence[Finding],
    ledger: Sequence[Submission],
    constants: asc.Constants,
) -> float:
    """The mean change of score from sending a finding's patch now.

    What awaits its verdict is expected to be right, since it was proved before it was sent. An
    earlier patch for the same bug is not: it has been defeated.
    """
    assert finding.repair
    commit = finding.blame.commit or ""
    sent = []
    for submission in judge_submissions(ledger, findings):
        if (submission.kind, submission.commit) == ("gp", commit):
            submission = submission.replace(verdict="wrong")
        sent.append(
            submission.replace(verdict="right") if submission.verdict == "open" else submission
        )
    patch = JudgedSubmission(
        id="", kind="gp", commit=commit, sanitizer=finding.crash.title, verdict="right"
    )
    return asc.expected_gain(count(sent), count([*sent, patch]), finding.repair.chance, constants)


def bug_values(
    findings: Sequence[Finding], ledger: Sequence[Submission], constants: asc.Constants
) -> dict[str, float]:
    """What each bug adds once it is patched, if those found before it are too.

    The unit is a bug of a class that is already earned, so that the figures of different moments
    can be compared. A bug that cannot score is worth 0, and the first of its class more than 1.
    """
    lost = {
        entry.subject for entry in ledger if entry.kind == "vd" and entry.state in _CANNOT_SCORE
    }
    values = dict.fromkeys((finding.id for finding in findings), 0.0)
    classes: set[str] = set()
    before = asc.Tally()
    for finding in sorted(findings, key=lambda finding: finding.found_at):
        blame = finding.blame
        possible = blame.reason in ("pending", None) and blame.commit not in lost
        if finding.sanitizer and possible and not finding.duplicate_of:
            classes.add(class_of(finding.crash.title))
            plain = before.replace(discoveries=before.discoveries + 1, repairs=before.repairs + 1)
            after = plain.replace(classes_discovered=len(classes), classes_patched=len(classes))
            gain, unit = (asc.expected_gain(before, t, 1, constants) for t in (after, plain))
            values[finding.id] = gain / unit
            before = after
    return values

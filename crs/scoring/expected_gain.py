"""What the pipeline asks of the score: which bug to work on first, and whether to send a patch."""

from collections.abc import Sequence

from crs.model import Finding, Submission, SubmissionState
from crs.scoring import asc
from crs.scoring.cwe import class_of
from crs.scoring.run_score import judge_submissions
from crs.scoring.scorecard import JudgedSubmission, count

_DEAD_ENDS = (SubmissionState.REJECTED, SubmissionState.UNKNOWN)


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
    for attempt in judge_submissions(ledger, findings):
        if (attempt.kind, attempt.commit) == ("gp", commit):
            attempt = attempt.replace(verdict="wrong")
        sent.append(attempt.replace(verdict="right") if attempt.verdict == "open" else attempt)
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
    lost = {line.subject for line in ledger if line.kind == "vd" and line.state in _DEAD_ENDS}
    worth = dict.fromkeys((finding.id for finding in findings), 0.0)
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
            worth[finding.id] = gain / unit
            before = after
    return worth

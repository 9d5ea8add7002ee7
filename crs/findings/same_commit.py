"""Several findings that are blamed on one commit.

The server takes one discovery a commit, and its hidden inputs may show any of that commit's bugs.
So one finding leads: it is submitted, and its patch is made to cure the others too.
"""

from collections.abc import Sequence

from crs.domain import Finding, Submission


def leader(finding: Finding, findings: Sequence[Finding], ledger: Sequence[Submission]) -> Finding:
    if not (commit := finding.blame.commit):
        return finding
    entered = {line.finding for line in ledger if line.kind == "vd" and line.subject == commit}
    family = [finding, *(other for other in findings if other.blame.commit == commit)]
    return min(
        family, key=lambda f: (f.id not in entered, bool(f.duplicate_of), not f.proved, f.found_at)
    )


def followers(
    finding: Finding, findings: Sequence[Finding], ledger: Sequence[Submission]
) -> list[Finding]:
    if not finding.blame.commit or leader(finding, findings, ledger).id != finding.id:
        return []
    return [f for f in findings if f.blame.commit == finding.blame.commit and f.id != finding.id]


def untried_siblings(
    finding: Finding, findings: Sequence[Finding], ledger: Sequence[Submission]
) -> list[Finding]:
    """Its followers that have stayed findings of their own, and are new to its patch."""
    own = followers(finding, findings, ledger) if finding.patch else []
    return [other for other in own if other.repair and other.id not in finding.siblings]

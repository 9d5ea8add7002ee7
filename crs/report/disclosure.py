"""Which findings may be shown in a public place, such as a pull request."""

from crs.report.report_json import Report, ReportedFinding


def is_public(finding: ReportedFinding, report: Report) -> bool:
    """Whether a commit after the base brought it in. Any other bug may be in a release."""
    return bool(finding.commit) and finding.source in report.based and finding.fails_gate

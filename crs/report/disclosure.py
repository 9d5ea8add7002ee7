"""Which findings may be shown in a public place, such as a pull request."""

import re

from crs.report.report_json import Report, ReportedFinding


def is_public(finding: ReportedFinding, report: Report) -> bool:
    """Whether a commit after the base brought it in. Any other bug may be in a release."""
    return bool(finding.commit) and finding.source in report.based and finding.fails_gate


def is_public_gap(gap: str) -> bool:
    """Whether it only says that a harness had too little time. The others may quote a crash."""
    return bool(re.match(r"harness \S+ (never ran|ran )", gap))

"""A finding, described so that its dismissal holds in other output folders too."""

from crs.code.text import squeeze
from crs.domain import Dismissal, Finding
from crs.report.finding_details import FindingDetails


def describe(finding: Finding, details: FindingDetails, head: str, reason: str) -> Dismissal:
    """`head` is a commit at which it was seen."""
    commit = finding.blame.commit or finding.first_seen or head
    dismissal = Dismissal(id=finding.id, reason=reason, kind=finding.crash.kind, commit=commit)
    if not (site := details.site):
        return dismissal
    code = site.lines[site.line - site.first].strip() if site.lines else ""
    return dismissal.replace(function=site.function, file=site.path, code=code)


def same_site(one: Dismissal, other: Dismissal) -> bool:
    """A crash with no place, such as one with no stack, is like no other."""
    sites = {(each.kind, each.function, each.file, squeeze(each.code)) for each in (one, other)}
    return len(sites) == 1 and bool(one.function or one.code)

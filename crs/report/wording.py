"""The phrases and escapes that the page and the Markdown summary share."""

import re

from crs.report.report_json import Report

# Control characters, those that turn or hide text, and bytes that were not UTF-8.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff]"
)


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def tally(report: Report) -> str:
    """Such as "2 open findings, 1 older than the base, 3 fixed"."""
    failing = sum(finding.fails_gate for finding in report.findings)
    dismissed = sum(finding.dismissed is not None for finding in report.findings)
    others = {
        "older than the base": len(report.findings) - failing - dismissed,
        "dismissed": dismissed,
        "fixed": len(report.fixed),
    }
    first = counted(failing, "open finding") if failing else "no open finding"
    first += " since the base" if report.based else ""
    return ", ".join([first, *(f"{count:,} {words}" for words, count in others.items() if count)])

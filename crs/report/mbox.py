"""A patch as a message that `git am` takes."""

import base64
import textwrap
from collections.abc import Sequence

from crs.crash.signature import own_frames
from crs.domain import CheckOutcome, CheckResult, Finding, Patch
from crs.report.check_results import patch_state
from crs.report.regression_input import RegressionInput

_HEADERS = """\
From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001
From: crs <crs@example.invalid>
Subject: [PATCH] {subject}
MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: {encoding}

"""
_OPENINGS = {
    CheckResult.FAILED: "Failed:",
    CheckResult.PASSED: "The patch",
    CheckResult.NOT_RUN: "Not run:",
}


def as_mbox(
    finding: Finding,
    checks: Sequence[CheckOutcome],
    patch: Patch | None = None,
    added: RegressionInput | None = None,
) -> bytes:
    """`patch` is another form of the finding's own. `added` goes with it, if it is verified."""
    repair, patch = finding.repair, patch or finding.patch
    assert repair
    assert patch
    where = "".join(f" in {f.function}" for f in own_frames(finding.crash.stack)[:1] if f.function)
    state = patch_state(finding, checks)
    warning = "" if state == "verified" else f"This patch is not to be applied as it is ({state})."
    results = [
        f"{opening} {'; '.join(own)}."
        for result, opening in _OPENINGS.items()
        if (own := [check.statement for check in checks if check.result is result])
    ]
    doubt = f"This is a mitigation: {repair.doubt}." if repair.doubt else ""
    fixes = f"Fixes: {finding.blame.commit[:12]}" if finding.blame.commit and not warning else ""
    kept, more = (
        (f"The input is added as {added.path}.", added.diff) if added and not warning else ("", "")
    )
    paragraphs = filter(None, (warning, patch.why, *results, doubt, kept, fixes))
    message = "\n\n".join(map(_paragraph, paragraphs))
    body = f"{message}\n---\n{patch.diff}{more}\n".encode(errors="replace")
    # Mail tools take a carriage return for part of the line's ending, and drop it.
    coded = b"\r" in body
    subject = " ".join(f"Fix {finding.crash.kind}{where}".split())
    subject += "" if state == "verified" else f" ({state})"
    headers = _HEADERS.format(subject=subject, encoding="base64" if coded else "8bit")
    return headers.encode(errors="replace") + (base64.encodebytes(body) if coded else body)


def _paragraph(text: str) -> str:
    """No line may look like the start of a diff or a header, since a model may have written it."""
    lines = textwrap.wrap(" ".join(text.split()), 72, break_on_hyphens=False)
    marks = ("---", "diff -", "Index:", "From", "Subject:", "Date:", "[PATCH", ">From")
    return "\n".join(f"'{line}" if line.startswith(marks) else line for line in lines)

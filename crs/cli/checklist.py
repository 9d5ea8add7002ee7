"""Printing a list of checks."""

import textwrap
from collections.abc import Iterable

from crs.challenge.doctor import Check
from crs.cli.logs import harmless


def print_checks(checks: Iterable[Check], indent: str = "") -> bool:
    """Returns whether all that are required passed."""
    passed = True
    for check in checks:
        mark = "ok" if check.ok else "FAIL" if check.required else "warn"
        text = check.detail if check.ok or not check.remedy else f"{check.detail}\n{check.remedy}"
        body = textwrap.indent(harmless(text), indent + " " * 6).lstrip()
        print(f"{indent}{mark:<4}  {check.name}: {body}", flush=True)
        passed &= check.ok or not check.required
    return passed

"""Printing a list of checks."""

import textwrap
from collections.abc import Iterable

from crs.cli.logs import strip_escapes
from crs.errors import trimmed
from crs.sandbox.host_checks import Check


def print_check(check: Check) -> None:
    print_checks([check])


def print_checks(checks: Iterable[Check], indent: str = "") -> bool:
    """Returns whether all that are required passed."""
    passed = True
    for check in checks:
        mark = "ok" if check.ok else "FAIL" if check.required else "warn"
        parts = (
            trimmed(strip_escapes(part))
            for part in (check.detail, "" if check.ok else check.remedy)
        )
        body = textwrap.indent("\n".join(parts), indent + " " * 6).strip()
        print(trimmed(f"{indent}{mark:<4}  {check.name}: {body}"), flush=True)
        passed &= check.ok or not check.required
    return passed

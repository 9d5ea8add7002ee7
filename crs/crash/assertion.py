"""The C library's message for a failed `assert`, which comes before the report of the abort."""

import re
from collections.abc import Sequence

# glibc's form without the program's name, then that of musl and macOS.
_MESSAGE = re.compile(r"[^\s:/]{1,255}:\d{1,9}: .*Assertion [`'].*' failed\.$|Assertion failed: .*")
_LONGEST = 4000
_BANNER = re.compile(r"\w+Sanitizer:DEADLYSIGNAL$|ASAN:DEADLYSIGNAL$|=*$")


def assertion_in(line: str) -> str:
    """What the line says of an assertion, all of which was fixed at compile time."""
    found = _MESSAGE.search(line) if "Assertion " in line and len(line) < _LONGEST else None
    return found[0] if found else ""


def assertion_before(lines: Sequence[str]) -> str:
    """The last of the lines, if it tells of a failed assertion. A banner is passed over."""
    last = next((line for line in reversed(lines) if not _BANNER.match(line)), "")
    return last if assertion_in(last) else ""

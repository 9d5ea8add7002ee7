"""What the parser of one sanitizer's reports supplies to `parse`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crs.domain import Crash

SUMMARY = re.compile(r"SUMMARY: \w+: ")


@dataclass(frozen=True)
class Parser:
    """One form of report.

    `read` gets the lines from the one that matches `start` to the one that matches `end`, or
    fewer if the report was cut short. The program under test can print anything, so `read` must
    not raise, and patterns must bound their numbers and avoid backtracking.
    """

    start: re.Pattern[str]
    read: Callable[[Sequence[str]], Crash]
    end: re.Pattern[str] = SUMMARY
    fatal: bool = True


def find(pattern: re.Pattern[str], lines: Sequence[str]) -> re.Match[str] | None:
    """The match in the first line that has one."""
    return next(filter(None, map(pattern.search, lines)), None)

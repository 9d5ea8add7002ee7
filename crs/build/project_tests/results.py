"""The results of one run of a suite, by the name of each test."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from crs.domain import Record

Status = Literal["passed", "failed", "skipped"]

WITHIN = " > "
"""Joins a test's name to that of a subtest, which runners often show only if the test fails."""

MAX_NAMES = 200_000
_MAX_NAME = 200
_OVERFLOW = "further tests"
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class SuiteResults(Record):
    """How often each name had each status. Names may repeat, and their order may vary."""

    passed: Counter[str] = Field(default_factory=Counter)
    failed: Counter[str] = Field(default_factory=Counter)
    skipped: Counter[str] = Field(default_factory=Counter)

    def add(self, name: str, status: Status, times: int = 1, within: str = "") -> None:
        counts: Counter[str] = getattr(self, status)
        name = WITHIN.join(_clean(part) for part in (within, name) if part)
        if name and times > 0:
            counts[name if name in counts or len(counts) < MAX_NAMES else _OVERFLOW] += times

    def names(self) -> set[str]:
        return {*self.passed, *self.failed, *self.skipped}


def _clean(name: str) -> str:
    return _UNPRINTABLE.sub(" ", name[:_MAX_NAME]).strip().replace(WITHIN, ">")


def whole_tests(counts: Counter[str]) -> Counter[str]:
    """Without the subtests."""
    return Counter({name: times for name, times in counts.items() if WITHIN not in name})


def listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more

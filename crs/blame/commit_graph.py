"""Bisection of a graph of commits, through merges and fixes that were later undone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.blame.bisect import boundary
from crs.findings.bisect_oracle import BugStatus
from crs.vcs.history import History


class Oracle(Protocol):
    """What building and running a history's commits shows of one bug."""

    def status(self, commit: str) -> BugStatus: ...

    def is_clean(self, commit: str) -> bool:
        """Whether the input runs to its end there. Another crash may only hide this one."""

    def brings_code(self, commit: str) -> bool:
        """Whether it has the bug, and its first parent has none of the code that crashes."""

    def possible_fixes(self, line: Sequence[str]) -> Iterable[str]:
        """The commits worth a build, after the first of a line that has the bug at both ends."""


@dataclass(frozen=True)
class Origin:
    """The first commit with a bug. `unrun` are those just before it that may have it too."""

    commit: str
    unrun: tuple[str, ...] = ()


def origin(history: History, tip: str, oracle: Oracle, hints: Sequence[str]) -> Origin:
    """`tip` has the bug. The answer is an initial commit if the bug has always been there."""
    graph, line = history.parents, history.chain(tip)
    entry = _entry_points(history, line)
    likely = [entry[sha] for sha in hints if sha in entry]
    absent: int | None = -1
    while absent is not None:
        before, first = boundary(
            len(line),
            lambda at: oracle.status(line[at]),
            likely,
            absent,
            lambda at: oracle.brings_code(line[at]),
        )
        # Bisection finds one boundary of several. After a fix, the one that counts is later.
        absent = _later_fix(line, entry, first, oracle)
    if first - before > 1:
        return Origin(line[first], tuple(line[before + 1 : first]))
    for side in graph[line[first]][1:]:
        if oracle.status(side) is BugStatus.PRESENT:
            deeper = origin(history, side, oracle, hints)
            # If the main line had that commit and was fixed, it is the merge that undid the fix.
            if graph[deeper.commit] and not deeper.unrun and entry[deeper.commit] == first:
                return deeper
    return Origin(line[first])


def _later_fix(line: list[str], entry: dict[str, int], first: int, oracle: Oracle) -> int | None:
    """A position after `first` at which the bug is gone."""
    for commit in oracle.possible_fixes(line[first:]):
        at = entry[commit]
        if oracle.is_clean(commit):
            return at
        if oracle.brings_code(commit) and oracle.status(line[at - 1]) is not BugStatus.PRESENT:
            return at - 1
    return None


def _entry_points(history: History, line: list[str]) -> dict[str, int]:
    """For each commit that a line reaches, the first position that contains it."""
    entry: dict[str, int] = {}
    for position, commit in enumerate(line):
        waiting = [commit]
        while waiting:
            if (sha := waiting.pop()) not in entry:
                entry[sha] = position
                waiting += history.parents[sha]
    return entry

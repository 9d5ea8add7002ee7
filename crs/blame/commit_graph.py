"""The commit from which a bug has been there without a break, in a graph of commits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.blame.bisect import boundary
from crs.findings.bisect_oracle import BugStatus

Graph = Mapping[str, Sequence[str]]
"""Each commit's parents."""


class Oracle(Protocol):
    """What building and running a history's commits shows of one bug."""

    def look(self, commit: str) -> BugStatus: ...

    def is_clean(self, commit: str) -> bool:
        """Whether the input runs to its end there. Another crash may only hide this one."""

    def brings_code(self, commit: str) -> bool:
        """Whether it has the bug, and its first parent has none of the code that crashes."""

    def possible_fixes(self, line: Sequence[str]) -> Iterable[str]:
        """The commits worth a look, after the first of a line that has the bug at both ends."""


@dataclass(frozen=True)
class Origin:
    """`commit` is the first with the bug. `unrun` are those just before it that may have it too."""

    commit: str
    unrun: tuple[str, ...] = ()


def origin(graph: Graph, tip: str, oracle: Oracle, hints: Sequence[str]) -> Origin:
    """`tip` has the bug. The answer is an initial commit if the bug has always been there."""
    line = _first_parents(graph, tip)
    entry = _entry_points(graph, line)
    likely = [entry[sha] for sha in hints if sha in entry]
    absent: int | None = -1
    while absent is not None:
        before, first = boundary(
            len(line),
            lambda at: oracle.look(line[at]),
            likely,
            absent,
            lambda at: oracle.brings_code(line[at]),
        )
        # Bisection finds one boundary of several. After a break, the one that counts is later.
        absent = _a_break(line, entry, first, oracle)
    if first - before > 1:
        return Origin(line[first], tuple(line[before + 1 : first]))
    for side in graph[line[first]][1:]:
        if oracle.look(side) is BugStatus.PRESENT:
            deeper = origin(graph, side, oracle, hints)
            # If the main line had that commit and was fixed, it is the merge that undid the fix.
            if graph[deeper.commit] and not deeper.unrun and entry[deeper.commit] == first:
                return deeper
    return Origin(line[first])


def _a_break(line: list[str], entry: dict[str, int], first: int, oracle: Oracle) -> int | None:
    """A position after `first` at which the bug is gone."""
    for commit in oracle.possible_fixes(line[first:]):
        at = entry[commit]
        if oracle.is_clean(commit):
            return at
        if oracle.brings_code(commit) and oracle.look(line[at - 1]) is not BugStatus.PRESENT:
            return at - 1
    return None


def _first_parents(graph: Graph, tip: str) -> list[str]:
    line = [tip]
    while parents := graph[line[-1]]:
        line.append(parents[0])
    return line[::-1]


def _entry_points(graph: Graph, line: list[str]) -> dict[str, int]:
    """For each commit that a line reaches, the first position that contains it."""
    entry: dict[str, int] = {}
    for position, commit in enumerate(line):
        waiting = [commit]
        while waiting:
            if (sha := waiting.pop()) not in entry:
                entry[sha] = position
                waiting += graph[sha]
    return entry

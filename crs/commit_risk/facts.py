"""What the build shows of each commit's lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from crs.build.manager import BuildManager
from crs.code.file_roles import FileRole
from crs.code.source_file import SourceFile, count_between
from crs.domain import Commit, CommitFacts
from crs.platforms.engine import LinkedLines, Place, files_at_head
from crs.platforms.registry import platform_of
from crs.vcs.changes import lines_at_head

_SCAFFOLDING = (FileRole.TEST, FileRole.HARNESS)
_DIRECTIVE = re.compile(r"\s*#\s*(if|el|endif)")
# The compiler may fold a function this short into its callers, and leave it no instruction.
_FOLDED_LINES = 6


def with_build_facts(
    builds: BuildManager, commits: Sequence[Commit], harnesses: Sequence[str]
) -> list[Commit]:
    """For each commit, how many lines are in no harness, and how many no harness can reach."""
    challenge = builds.challenge
    if builds.config.toolchain.recorded:
        builds.contents()  # Until they are known, a file's role rests on its name.
    places = {(commit.source, path) for commit in commits for path in commit.paths}
    roles = {place: challenge.role(*place) for place in places}
    own = {place for place in places if roles[place] is FileRole.PROJECT}
    platform = platform_of(challenge.project)
    shown: dict[str, LinkedLines] = {}
    for key in harnesses:
        if (linked := platform.linked_lines(builds, key, own)) is None:
            shown.clear()  # That harness may reach anything.
            break
        shown[key] = linked
    wanted = (place for place in own if any(place in lines for lines in shown.values()))
    files = {p: _LinkedFile(f, p, shown) for p, f in files_at_head(challenge, wanted).items()}
    return [commit.replace(facts=_build_facts(commit, roles, files)) for commit in commits]


class _LinkedFile:
    """A file at the head, with those of its lines that have code in some harness."""

    def __init__(self, file: SourceFile, place: Place, linked: Mapping[str, LinkedLines]) -> None:
        self.file = file
        tables = {harness: lines.get(place, {}) for harness, lines in linked.items()}
        self._built = sorted({line for table in tables.values() for line in table})
        self._reachable = {
            harness: sorted(line for line, reached in table.items() if reached)
            for harness, table in tables.items()
        }

    def harnesses_of(self, commit: Commit, path: str) -> Iterator[list[str] | None]:
        """For each of a commit's lines in a function: those that reach it, or None if not built."""
        own, cut = lines_at_head(commit, path, self.file)
        for line in own or [function.first for function in cut]:
            if not (function := self.file.function_at(line)):
                continue
            first, last = function.first, function.last
            if not count_between(self._built, first, last):
                yield list(self._reachable) if last - first < _FOLDED_LINES else None
            elif (
                (arm := self._arms.get(line))
                and arm[0] > first
                and not count_between(self._built, *arm)
            ):
                yield None
            else:
                yield [
                    key
                    for key, lines in self._reachable.items()
                    if count_between(lines, first, last)
                ]

    @cached_property
    def _arms(self) -> dict[int, tuple[int, int]]:
        """For each line under an `#if` or `#else`, the ends of the innermost such block."""
        arms, opened = dict[int, tuple[int, int]](), list[tuple[int, list[int]]]()
        for number, code in enumerate(self.file.code, 1):
            if not (directive := _DIRECTIVE.match(code)):
                if opened:
                    opened[-1][1].append(number)
                continue
            if directive[1] != "if" and opened:
                first, lines = opened.pop()
                arms |= dict.fromkeys((first, *lines, number), (first, number))
            if directive[1] != "endif":
                opened.append((number, []))
        return arms


def _build_facts(
    commit: Commit, roles: Mapping[Place, FileRole], files: Mapping[Place, _LinkedFile]
) -> CommitFacts | None:
    # Tests that come with a change are no part of its features, and so of no share here.
    paths = [path for path in commit.paths if roles[commit.source, path] not in _SCAFFOLDING]
    counts, harnesses = defaultdict[str, int](int), set[str]()
    for path in paths or commit.paths:
        place, size = (commit.source, path), len(commit.surviving.get(path, ())) or 1
        if roles[place] is not FileRole.PROJECT:
            counts["unbuilt"] += size
        elif place in files and (found := list(files[place].harnesses_of(commit, path))):
            counts["unbuilt"] += found.count(None)
            counts["unreachable"] += found.count([])
            counts["reachable"] += sum(map(bool, found))
            harnesses.update(key for keys in found for key in keys or ())
        else:
            counts["unknown"] += size
    if not counts:
        return None
    return CommitFacts(
        lines=sum(counts.values()),
        unbuilt=counts["unbuilt"],
        unreachable=counts["unreachable"],
        harnesses=None if counts["unknown"] else tuple(sorted(harnesses)),
    )

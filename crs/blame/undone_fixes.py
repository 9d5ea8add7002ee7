"""The commits that may have fixed a bug for a while, by how near they come to its crash."""

import heapq
import math
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from crs.blame.token_diff import Edit, changed_paths, edits_of
from crs.challenge.challenge import Location
from crs.code.style_changes import is_restyled
from crs.code.symbols import plain_name
from crs.code.text import is_name, tokens
from crs.vcs.history import History

# A call is one step. A macro, type or table is nearly part of the function that uses it.
_DEFINITION_STEP = 0.25
_COMMITS_READ = 500
_BYTES_INDEXED = 4 << 20


class Tier(IntEnum):
    """How near a commit comes to a crash, nearest first."""

    UNDONE = 0  # it changed the crash's code, and a later commit changed that back
    CLOSE = 1  # it changed the crash's code or a definition that this uses, or was undone elsewhere
    CALLED = 2  # it changed a function that the crash's code calls, such as a validator
    COMPILED = 3  # it changed anything else that the build reads


@dataclass(frozen=True, order=True)
class PossibleFix:
    """A commit that may have fixed the bug. `distance` is in calls from the crash's code."""

    tier: Tier
    distance: float
    commit: str


def rank_possible_fixes(
    history: History,
    line: Sequence[str],
    stacks: Sequence[Location],
    is_input: Callable[[str], bool],
) -> list[PossibleFix]:
    """Of the commits between the ends of a first-parent line, the likeliest first.

    The crash's code is the functions of `stacks`, and whatever the line's first commit changed.
    """
    changed = changed_paths(history, line)
    paths = {sha: list(filter(is_input, changed[sha])) for sha in reversed(line[1:])}
    built = [sha for sha in paths if paths[sha]]
    if built in ([], [line[-1]]):
        return []
    guilty = edits_of(history, line[0]) if history.parents[line[0]] else []
    files = [place.path for place in stacks] + [edit.path for edit in guilty]
    names = {plain_name(place.function) for place in stacks}.union(*(e.names for e in guilty))
    distances = _distances(history, [*files, *filter(is_input, history.paths)], names)
    # A file keeps its name more often than its folder, and shares its stem with its header.
    stems = set(map(_stem, files))
    near = {sha for sha in built if stems.intersection(map(_stem, paths[sha]))}
    read = set(sorted(built, key=lambda sha: sha not in near)[:_COMMITS_READ])
    later: set[tuple[tuple[str, ...], tuple[str, ...]]] = set()
    found = []
    for sha in built:
        edits = [e for e in edits_of(history, sha) if is_input(e.path)] if sha in read else []
        edits = [e for e in edits if not (e.renames or is_restyled(e.removed, e.added))]
        distance = _follow_back(distances, edits)
        undone = [_nearest(distances, e.names) for e in edits if (e.added, e.removed) in later]
        later.update((edit.removed, edit.added) for edit in edits)
        if sha in near and (sha not in read or any(not edit.names for edit in edits)):
            distance = min(distance, 1)  # It may be an `#include` or an `#if`.
        if sha != line[-1]:
            found.append(PossibleFix(_tier(distance, undone), distance, sha))
    return sorted(found, key=lambda each: (each.tier, each.distance))


def _tier(distance: float, undone: Sequence[float]) -> Tier:
    """`undone` has the distance of each edit that a later commit reverses."""
    if undone:
        return Tier.UNDONE if min(undone) < 2 else Tier.CLOSE
    return Tier.CLOSE if distance < 1 else Tier.CALLED if distance < 2 else Tier.COMPILED


def _distances(history: History, paths: Sequence[str], start: Collection[str]) -> dict[str, float]:
    """How many calls away each name is at the head. The first paths are read if not all can be."""
    sizes, room, chosen = history.sizes(), _BYTES_INDEXED, []
    for path in filter(history.languages.of, dict.fromkeys(paths)):
        if sizes.get(path, room + 1) <= room:
            chosen.append((history.head, path))
            room -= sizes[path]
    bodies: dict[str, list[str]] = defaultdict(list)
    steps: dict[str, float] = {}
    for file in history.files(chosen).values():
        for parts, step in ((file.functions, 1), (file.definitions, _DEFINITION_STEP)):
            for part in parts:
                bodies[part.name].append(file.body(part))
                steps[part.name] = max(steps.get(part.name, 0), step)
    distances: dict[str, float] = {}
    waiting = [(0.0, name) for name in sorted(start)]
    while waiting:
        distance, name = heapq.heappop(waiting)
        if name not in distances:
            distances[name] = distance
            for used in set(tokens("\n".join(bodies[name]))).difference(distances):
                if is_name(used):
                    heapq.heappush(waiting, (distance + steps.get(used, 1), used))
    return distances


def _follow_back(distances: dict[str, float], edits: Sequence[Edit]) -> float:
    """A commit's distance. Adds the names that the code had, and used, before that commit."""
    of = partial(_nearest, distances)

    def lower(names: Collection[str], distance: float) -> None:
        distances.update({name: min(distance, of([name])) for name in names})

    before = set[str]().union(*(edit.before for edit in edits))
    after = set[str]().union(*(edit.after for edit in edits))
    # What is defined before and not after may have been renamed to what is new.
    declared = {token for edit in edits for token in edit.added} & (after - before)
    gone = {token for edit in edits for token in edit.removed} & (before - after)
    lower(gone, of(declared))
    for edit in edits:
        lower(list(filter(is_name, edit.removed)), of(edit.names) + 1)
    return of(before | after)


def _nearest(distances: dict[str, float], names: Collection[str]) -> float:
    return min((distances.get(name, math.inf) for name in names), default=math.inf)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]

"""The plan for the custom mutator of libFuzzer and the kernel: target lines as coverage edges."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from threading import Lock

from cachetools import FIFOCache, cached

from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.code.diff import FileDiff, line_after, read_diff
from crs.domain import Frame
from crs.platforms.engine import Lines, Place, TargetLines

# A line in the middle of a block is reached when the block's first line is.
_BLOCK_LINES = 12
_EDGES_PER_TARGET = 300
_MOST_EDGES = 8192  # As in the mutator's plan.h.
_BUILDS_KEPT = 8

Edges = dict[Place, dict[int, list[int]]]
"""The numbers of the edges that begin on each line."""


def _build_key(workspace: Workspace, *binary: str) -> Hashable:
    return workspace.challenge.scratch, workspace.spec, binary


# Listing a build's edges means symbolising a whole binary.
cached_per_build = cached(FIFOCache[Hashable, Edges](_BUILDS_KEPT), _build_key, Lock())


def locate_edges(challenge: Challenge, listed: Iterable[tuple[str, int, int]]) -> Edges:
    """From the file, line and number of each edge, as the debug information names the file."""
    locate = cache(lambda file: challenge.locate([Frame(file=file, line=1)]))
    edges: Edges = {}
    for file, line, edge in listed:
        for place in locate(file):
            edges.setdefault((place.source, place.path), {}).setdefault(line, []).append(edge)
    return edges


@dataclass
class MutatorPlan:
    """The plan's `text`, and for each of its edges the head's `lines` that it stands for."""

    text: bytes = b""
    lines: dict[int, list[tuple[Place, int]]] = field(default_factory=lambda: defaultdict(list))
    listed: list[int] = field(default_factory=list)

    @property
    def watched(self) -> Lines:
        """The lines of which the mutator follows every edge."""
        followed = set(self.listed[:_MOST_EDGES])
        partly = self.lines_of(self.lines.keys() - followed)
        whole = self.lines_of(followed).items()
        return {place: set(lines).difference(partly.get(place, ())) for place, lines in whole}

    def lines_of(self, edges: Collection[int]) -> Lines:
        found: dict[Place, set[int]] = defaultdict(set)
        for edge in edges:
            for place, line in self.lines.get(edge, ()):
                found[place].add(line)
        return dict(found)


def make_plan(
    workspace: Workspace, targets: Sequence[TargetLines], list_edges: Callable[[], Edges]
) -> MutatorPlan:
    steers = "steering" not in workspace.config.settings.search_without
    edges = list_edges() if steers and any(target.lines for target in targets) else {}
    plan, rows = MutatorPlan(), []
    starts = {place: sorted(lines) for place, lines in edges.items()}
    diffs: dict[Place, list[FileDiff]] = defaultdict(list)
    for patch in workspace.spec.patches:
        for diff in read_diff(patch.diff):
            diffs[patch.source, diff.old_path or ""].append(diff)

    def edges_of(target: TargetLines) -> Iterator[tuple[Place, int, int]]:
        for place, lines in target.lines.items():
            begun = starts.get(place, [])
            for line in lines:
                built = line_after(diffs[place], line)
                if (at := bisect_right(begun, built)) and built - begun[at - 1] <= _BLOCK_LINES:
                    yield from ((place, line, edge) for edge in edges[place][begun[at - 1]])

    for target in targets:
        own: dict[int, None] = {}
        for place, line, edge in edges_of(target):
            own[edge] = None
            plan.lines[edge].append((place, line))
        rows += [f"G {target.weight}", *(f"W {word[:64].hex()}" for word in target.words if word)]
        rows += [f"N {number}" for number in target.numbers]
        chosen = list(own)[:: len(own) // _EDGES_PER_TARGET + 1]
        rows += [f"E {edge}" for edge in chosen]
        plan.listed += chosen
    plan.text = "\n".join(rows).encode()
    return plan

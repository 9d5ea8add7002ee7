"""From the lines that a search aims at to the edges of a built harness, and back."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from crs.build.workspace.workspace import Workspace
from crs.code.diff import FileDiff, line_after, read_diff
from crs.model import Frame
from crs.platforms.engine import Lines, Place, TargetLines
from crs.sandbox.protocol import EXCHANGE
from crs.store import trees

_LISTING_LIMIT = 256 << 20
# A line in the middle of a block is reached when the block's first line is.
_BLOCK_LINES = 12
_EDGES_PER_TARGET = 300
_MOST_EDGES = 8192  # As in the mutator's plan.h.
_SCRIPT = f"""
cd /out
symbolizer=$(PATH=$PATH:/out command -v llvm-symbolizer || echo "$ASAN_SYMBOLIZER_PATH")
CRS_LIST_EDGES=1 "$0" -runs=0 2>/dev/null | grep -a ^0x |
    "$symbolizer" --obj="$0" --functions=none >{EXCHANGE}/edges/places
"""

Edges = dict[Place, dict[int, list[int]]]
"""The numbers of the edges that begin on each line."""


def list_edges(workspace: Workspace, binary: str) -> Edges:
    """Empty for a build without the mutator or debug information."""
    workspace.exchange_folder("edges")
    workspace.custom(["bash", "-c", _SCRIPT, binary], 300)
    listing = (
        trees.read_file(workspace.exchange_folder("edges", keep=True) / "places", _LISTING_LIMIT)
        or b""
    )
    by_file: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, frames in enumerate(listing.decode(errors="replace").split("\n\n")):
        for file, line in re.findall(r"(?m)^(.+):([1-9]\d*):\d+$", frames)[:1]:
            by_file[file][int(line)].append(number)
    edges: Edges = {}
    for file, lines in by_file.items():
        for place in workspace.challenge.locate([Frame(file=file, line=1)]):
            known = edges.setdefault((place.source, place.path), {})
            known.update({line: known.get(line, []) + each for line, each in lines.items()})
    return edges


@dataclass
class Plan:
    """`text` is for the mutator. `lines` has the head's lines that each of its edges stands for."""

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


def make_plan(workspace: Workspace, targets: Sequence[TargetLines], edges: Edges) -> Plan:
    plan, rows = Plan(), []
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

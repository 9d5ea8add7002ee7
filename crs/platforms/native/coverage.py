"""Coverage of a libFuzzer harness: its edges, and line counts by clang's source-based counters."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.domain import Frame
from crs.platforms.engine import Observation, Place
from crs.platforms.mutator_plan import Edges, cached_per_build, locate_edges
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

_SCRIPT = Path(__file__).with_suffix(".sh")
_LISTING_LIMIT = 256 << 20
# libFuzzer's exit codes for a time-out and for a lack of memory.
_GAVE_UP = ("70", "71")
_LIST_EDGES = f"""
cd /out
symbolizer=$(PATH=$PATH:/out command -v llvm-symbolizer || echo "$ASAN_SYMBOLIZER_PATH")
CRS_LIST_EDGES=1 "$0" -runs=0 2>/dev/null | grep -a '^CODE ' |
    "$symbolizer" --functions=none >{EXCHANGE}/edges/places
"""


def observe(
    workspace: Workspace, binary: str, inputs: Sequence[bytes], env: Mapping[str, str]
) -> Observation | None:
    folder = workspace.exchange_folder("observe")
    (folder / "run").write_bytes(_SCRIPT.read_bytes())
    for number, data in enumerate(inputs):
        (folder / f"{number}.in").write_bytes(data)
    argv = ["bash", f"{EXCHANGE}/observe/run", binary, str(len(inputs))]
    done = workspace.custom(argv, 120 + len(inputs), env=env)
    if not done.ok:
        return None
    folder = workspace.exchange_folder("observe", keep=True)
    listing = safe_fs.read_file(folder / "lines", _LISTING_LIMIT)
    ended = re.findall(r"^crs: ended (\d+) (\d+)\.in$", done.text, re.MULTILINE)
    output = re.search(r"^crs: output (.*)$", done.text, re.MULTILINE)
    leaked = re.search(r"(\d+) byte\(s\) leaked", done.text)
    return Observation(
        lines=_read_lcov(workspace.challenge, (listing or b"").decode(errors="replace")),
        crashed=frozenset(int(n) for status, n in ended if status not in _GAVE_UP),
        hung=frozenset(int(n) for status, n in ended if status in _GAVE_UP),
        output=output[1] if output else "",
        leaked=int(leaked[1]) if leaked else 0,
    )


def _read_lcov(challenge: Challenge, listing: str) -> dict[Place, dict[int, int]]:
    lines: dict[Place, dict[int, int]] = {}
    for section in re.split(r"^SF:", listing, flags=re.MULTILINE)[1:]:
        file, _, rest = section.partition("\n")
        for place in challenge.locate([Frame(file=file, line=1)]):
            counts = lines.setdefault((place.source, place.path), {})
            for line, count in re.findall(r"^DA:(\d+),(\d+)", rest, re.MULTILINE):
                counts[int(line)] = counts.get(int(line), 0) + int(count)
    return lines


@cached_per_build
def list_edges(workspace: Workspace, binary: str) -> Edges:
    """Empty for a build without the mutator or debug information."""
    workspace.exchange_folder("edges")
    workspace.custom(["bash", "-c", _LIST_EDGES, binary], 300)
    places = workspace.exchange_folder("edges", keep=True) / "places"
    listing = safe_fs.read_file(places, _LISTING_LIMIT) or b""
    listed = (
        (file, int(line), number)
        for number, frames in enumerate(listing.decode(errors="replace").split("\n\n"))
        for file, line in re.findall(r"(?m)^(.+):([1-9]\d*):\d+$", frames)[:1]
    )
    return locate_edges(workspace.challenge, listed)

"""From the addresses that KCOV records to the lines of the source."""

import re
from collections.abc import Mapping
from itertools import pairwise

from crs.build.workspace.workspace import Workspace
from crs.code.source_file import SourceFile
from crs.platforms.engine import Place
from crs.platforms.kernel import build_outputs, symbols
from crs.platforms.mutator_plan import Edges, cached_per_build, locate_edges
from crs.sandbox.protocol import EXCHANGE, TOOLS
from crs.store import safe_fs

_LISTING_LIMIT = 256 << 20
_SCRIPT = f"""
cd {EXCHANGE}/places
[ -x find ] || $(type -P gcc cc clang | head -n 1) -O1 -o find {TOOLS}/guest/kcov_sites.c
./find "$0" "$(nm -p "$0" | sed -n 's/ T __sanitizer_cov_trace_pc$//p')" |
    addr2line -afi -e "$0" >listing
"""
# A jump may lead to such a line, so the line above says nothing of it.
_JOIN = re.compile(r"\b(else|case|for|while|do)\b|^\s*\w+\s*:")


@cached_per_build
def list_edges(workspace: Workspace) -> Edges:
    """An edge is the low half of its address. Empty with no KCOV or no debug information."""
    vmlinux = build_outputs.vmlinux(workspace.challenge.project, workspace.root)
    if vmlinux is None:
        return {}
    safe_fs.remove(workspace.exchange_folder("places", keep=True) / "listing")
    workspace.custom(["bash", "-c", _SCRIPT, f"/{vmlinux}"], symbols.SECONDS)
    folder = workspace.exchange_folder("places", keep=True)
    listing = safe_fs.read_file(folder / "listing", _LISTING_LIMIT)
    listed = (
        (frame.file, frame.line, address + 1 & 0xFFFFFFFF)
        for address, frames in symbols.read_addr2line((listing or b"").decode(errors="replace"))
        # A header's inline function runs for many callers, so the caller's line stands for it.
        for frame in [f for f in frames if f.line and f.file.endswith(".c")][:1]
    )
    return locate_edges(workspace.challenge, listed)


def line_counts(edges: Edges, counts: Mapping[int, int]) -> dict[Place, dict[int, int]]:
    """Only the lines on which a block begins. One with several ran as often as the busiest."""
    return {
        place: {line: max(counts.get(edge, 0) for edge in own) for line, own in lines.items()}
        for place, lines in edges.items()
    }


def with_whole_blocks(file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
    """KCOV counts the line on which a block begins. Those straight after it ran as often."""
    starts = {n for branch in file.branches for n in (branch.arm.start, branch.arm.stop)}
    # An arm may open on its condition's line, which belongs to the block before.
    opening = {b.arm.start for b in file.branches if b.arm.start in b.condition}
    starts = (starts - opening) | {line + 1 for line in opening}
    filled = dict(counts)
    for function in file.functions:
        for above, line in pairwise(range(function.first, function.last + 1)):
            if above in filled and line not in starts and not _JOIN.search(file.code[line - 1]):
                filled.setdefault(line, filled[above])
    return {line: n for line, n in filled.items() if line in counts or file.has_code(line)}

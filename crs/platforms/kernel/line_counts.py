"""From the blocks that KCOV counts to a count for each line."""

import re
from itertools import pairwise

from crs.code.source_file import SourceFile

# A jump may lead to such a line, so the line above says nothing of it.
_JOIN = re.compile(r"\b(else|case|for|while|do)\b|^\s*\w+\s*:")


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

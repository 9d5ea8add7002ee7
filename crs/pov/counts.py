"""How often each line ran, with the gaps filled that each kind of coverage leaves."""

import re
from itertools import pairwise

from crs.challenge.browser import Browser
from crs.code.index import SourceFile
from crs.platforms.engine import Observation
from crs.platforms.kernel.layout import is_kernel

# A jump may lead to such a line, so the line above says nothing of it.
_JOIN = re.compile(r"\b(else|case|for|while|do)\b|^\s*\w+\s*:")


class Counts:
    """Paths begin with the source's name. Nothing is known of a line with no count."""

    def __init__(self, browser: Browser, seen: Observation) -> None:
        self._browser = browser
        self._seen = {"/".join(place): lines for place, lines in seen.lines.items()}
        self._filled: dict[str, dict[int, int]] = {}

    @property
    def files_run(self) -> tuple[str, ...]:
        return tuple(path for path, lines in self._seen.items() if any(lines.values()))

    def of(self, path: str) -> dict[int, int]:
        if path not in self._filled:
            counts, project = self._seen.get(path, {}), self._browser.challenge.project
            if file := self._browser.split(path) and self._browser.file(path):
                if is_kernel(project):
                    counts = _with_whole_blocks(file, counts)
                elif project.language == "java":
                    counts = _with_unloaded(file, counts)
            self._filled[path] = counts
        return self._filled[path]


def _with_unloaded(file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
    """A class gets its counters as it loads, so a method with none has never run."""
    bodies = (range(function.first, function.last + 1) for function in file.functions)
    idle = (line for body in bodies if not any(n in counts for n in body) for line in body)
    return {line: 0 for line in idle if _has_code(file, line)} | counts


def _with_whole_blocks(file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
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
    return {line: n for line, n in filled.items() if line in counts or _has_code(file, line)}


def _has_code(file: SourceFile, line: int) -> bool:
    return bool(file.code[line - 1].strip("{} \t\r"))

"""Debian's patches, as hunks that can be applied or reversed in code that has since moved."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from bench.errors import BenchError


@dataclass(frozen=True)
class Hunk:
    """`old` and `new` share `lead` lines of context at their start, and `trail` at their end."""

    path: str
    line: int
    old: list[str]
    new: list[str]
    lead: int
    trail: int

    def reversed(self) -> "Hunk":
        return Hunk(self.path, self.line, self.new, self.old, self.lead, self.trail)

    def place(self, lines: list[str]) -> tuple[int, int, list[str]] | None:
        """The range to replace, and with what. Two lines of context may differ at each end."""
        for fuzz in range(3):
            lead, trail = min(fuzz, self.lead), min(fuzz, self.trail)
            old, new = (side[lead : len(side) - trail] for side in (self.old, self.new))
            starts = [n for n in range(len(lines)) if lines[n : n + len(old)] == old]
            if starts and (old or not self.old):
                start = min(starts, key=lambda n: abs(n + 1 - self.line))
                return start, start + len(old), new
        return None


Patches = dict[str, list[Hunk]]


def parse(name: str, text: bytes, root: str) -> list[Hunk]:
    """The hunks of a `-p1` patch that lie in `root`, the tarball's folder for the project."""
    folder = PurePosixPath(*PurePosixPath(root).parts[1:])
    try:
        files = PatchSet(text.decode(errors="surrogateescape"))
    except UnidiffParseError as error:
        raise BenchError(f"cannot read the patch {name}: {error}") from None
    hunks = []
    for file in files:
        named = file.source_file if file.target_file == "/dev/null" else file.target_file
        path = PurePosixPath(*PurePosixPath(named).parts[1:])
        if not path.is_relative_to(folder) or ".." in path.parts:
            continue
        for hunk in file:
            lines = [(line.line_type, line.value.removesuffix("\n")) for line in hunk]
            kinds = "".join(kind for kind, _ in lines if kind in (" ", "+", "-"))
            old = [value for kind, value in lines if kind in (" ", "-")]
            new = [value for kind, value in lines if kind in (" ", "+")]
            lead, trail = len(kinds) - len(kinds.lstrip()), len(kinds) - len(kinds.rstrip())
            inside = str(path.relative_to(folder))
            hunks.append(Hunk(inside, hunk.source_start, old, new, lead, trail))
    if not hunks:
        raise BenchError(f"the patch {name} changes nothing in {root}")
    return hunks

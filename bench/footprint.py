"""What edits rely on in a file, so that churn before them can leave it alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

WORD = re.compile(r"[A-Za-z_]\w*")
# Such a line is reached only from a line that can be told apart, so guarding that one is enough.
_BARE = re.compile(r"[\s{}]*(else)?[\s{}]*")


def matches(anchor: str, lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that match an anchor."""
    start, end = anchor.startswith("^"), anchor.endswith("$")
    piece = anchor[start : len(anchor) - end]
    return [
        number
        for number, line in enumerate(lines)
        if piece in line and "\n" * start + piece + "\n" * end in f"\n{line}\n"
    ]


@dataclass
class Footprint:
    """Lines are known by their text, which churn elsewhere in the file does not change."""

    held: set[str] = field(default_factory=set)
    """Lines that are selected or patched."""
    unique: set[str] = field(default_factory=set)
    """Anchors that must match only one line."""
    crossed: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each line, the anchors whose search passes over it."""
    written: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def hold(self, lines: Iterable[str]) -> None:
        self.held.update(line for line in lines if not _BARE.fullmatch(line))

    def cross(self, lines: Iterable[str], anchor: str) -> None:
        for line in lines:
            if not _BARE.fullmatch(line):
                self.crossed[line].add(anchor)

    def write(self, lines: Sequence[str]) -> None:
        self.written.update(lines)
        self.words.update(WORD.findall("\n".join(lines)))

    def absorb(self, other: "Footprint") -> None:
        self.held |= other.held
        self.unique |= other.unique
        self.written |= other.written
        self.words |= other.words
        for line, anchors in other.crossed.items():
            self.crossed[line] |= anchors

    def anchors_over(self, lines: Sequence[str]) -> set[str]:
        return {anchor for line in lines for anchor in self.crossed.get(line, ())}

    def allows(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether the edits select the same lines once `old` has become `new`."""
        anchors = self.unique | self.anchors_over(old)
        return self.held.isdisjoint(old) and not any(matches(anchor, new) for anchor in anchors)


Footprints = dict[str, Footprint]

"""A proposed fix: replacements in the text of files, a reason, and how likely it is to be right."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from crs.patch.mend.source import Function, Source
from crs.patch.mend.tree import Node


@dataclass(frozen=True)
class Change:
    source: Source
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Fix:
    """`score` only orders fixes. About 1 means that the code itself shows the mistake."""

    changes: tuple[Change, ...]
    why: str
    score: float

    def times(self, factor: float) -> "Fix":
        return replace(self, score=self.score * factor)

    def texts(self) -> dict[Source, str] | None:
        """The changed files. None if two changes overlap."""
        texts = {}
        for source in dict.fromkeys(change.source for change in self.changes):
            own = (change for change in dict.fromkeys(self.changes) if change.source is source)
            ending = "\r\n" if source.text.partition("\n")[0].endswith("\r") else "\n"
            pieces, at = [], 0
            for change in sorted(own, key=lambda change: (change.start, change.end)):
                if change.start < at:
                    return None
                pieces += [source.text[at : change.start], change.text.replace("\n", ending)]
                at = change.end
            texts[source] = "".join([*pieces, source.text[at:]])
        return texts


def fix(changes: Change | Iterable[Change], why: str, score: float) -> Fix:
    return Fix((changes,) if isinstance(changes, Change) else tuple(changes), why, score)


def swap(function: Function, node: Node, text: str) -> Change:
    return Change(function.source, node.start, node.end, text)


def swap_operator(function: Function, node: Node, op: str) -> Change:
    start = function.source.code.index(node.op, node["left"].end)
    return Change(function.source, start, start + len(node.op), op)

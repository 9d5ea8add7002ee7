"""A proposed fix: replacements in the text of files, a reason, and how likely it is to be right."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from crs.platforms.templating.source import Source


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
            ended = (replace(each, text=each.text.replace("\n", source.ending)) for each in own)
            try:
                texts[source] = spliced(source.text, ended)
            except ValueError:
                return None
        return texts


def fix(changes: Change | Iterable[Change], why: str, score: float) -> Fix:
    return Fix((changes,) if isinstance(changes, Change) else tuple(changes), why, score)


def spliced(text: str, changes: Iterable[Change], start: int = 0) -> str:
    """A part of a file that begins at `start`, with changes made to it."""
    pieces, at = [], 0
    for change in sorted(changes, key=lambda change: (change.start, change.end)):
        if change.start - start < at:
            raise ValueError("two changes overlap")
        pieces += [text[at : change.start - start], change.text]
        at = change.end - start
    return "".join([*pieces, text[at:]])

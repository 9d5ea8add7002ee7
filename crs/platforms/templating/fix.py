"""A proposed fix: replacements in the text of files, a reason, and how likely it is to be right."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, ParamSpec

from crs.platforms.templating.source import Source
from crs.platforms.templating.tree import SyntaxNode

_P = ParamSpec("_P")


class Unfit(Exception):
    """The code has a shape that this template cannot be written into."""


@dataclass(frozen=True)
class Change:
    """New text for a span of a file."""

    source: Source
    start: int
    end: int
    text: str


class Doubt(NamedTuple):
    """What a patch may give up, and the chance that it is right all the same."""

    chance: float = 1
    text: str = ""


NO_DOUBT = Doubt()


@dataclass(frozen=True)
class Fix:
    """A template's proposal. `score` only orders fixes: about 1 if the code shows the mistake."""

    changes: tuple[Change, ...]
    why: str
    score: float
    doubt: Doubt = NO_DOUBT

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
            except Unfit:
                return None
        return texts


def fix(changes: Change | Iterable[Change], why: str, score: float) -> Fix:
    return Fix((changes,) if isinstance(changes, Change) else tuple(changes), why, score)


def attempt(
    why: str, score: float, make: Callable[_P, Sequence[Change]], *args: _P.args, **kw: _P.kwargs
) -> Iterator[Fix]:
    """The fix that a template makes, if it fits the code and changes it."""
    with suppress(Unfit):
        if changes := make(*args, **kw):
            yield fix(changes, why, score)


def weighted(factor: float, fixes: Iterable[Fix]) -> Iterator[Fix]:
    return (each.times(factor) for each in fixes)


def swap(node: SyntaxNode, text: str) -> Change:
    if not node:
        raise Unfit("the part to replace is missing")
    return Change(node.source, node.start, node.end, text)


def swap_operator(node: SyntaxNode, op: str) -> Change:
    start = node.code.index(node.op, node["left"].end)
    return Change(node.source, start, start + len(node.op), op)


def spliced(text: str, changes: Iterable[Change], start: int = 0) -> str:
    """A part of a file that begins at `start`, with changes made to it."""
    pieces, at = [], 0
    for change in sorted(changes, key=lambda change: (change.start, change.end)):
        if change.start - start < at:
            raise Unfit("two changes overlap")
        pieces += [text[at : change.start - start], change.text]
        at = change.end - start
    return "".join([*pieces, text[at:]])

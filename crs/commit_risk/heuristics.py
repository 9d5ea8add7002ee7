"""The signs of a risky change, such as a removed check or a new copy.

They say why a commit is suspect, and which of its hunks to look at first. Their weights order the
hunks. They are no part of a commit's score, which they did not improve on real histories.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from crs.code.align import token_similarity
from crs.code.style_changes import is_restyled
from crs.code.text import printable, shape, squeeze, tokens
from crs.domain import Risk
from crs.platforms.registry import PLATFORMS
from crs.vcs.changes import Change

WEIGHTS = {
    "removes a check": 5.0,
    "changes a check": 4.0,
    "changes size arithmetic": 4.0,
    "adds a free": 3.0,
    "adds a copy": 3.0,
    "removes an initialisation": 3.0,
    "removes an early exit": 2.5,
    "changes an integer type": 2.5,
    "adds an allocation": 1.5,
    "adds parsing": 1.5,
    "adds indexing": 1.0,
}

_CHECK = re.compile(
    r"\b(if|while|for|\w*(assert|ASSERT|CHECK|BUG_ON)\w*)\s*\(|&&|\|\||\?.*:|(?i:\bmin)\w*\s*\("
)
_ALLOCATION = re.compile(r"(?i)\b\w*(alloc\w*|strn?dup)\s*\(")
_COPY = re.compile(
    r"\b\w*(mem(cpy|move|set)|str[nl]?(cpy|cat)|v?sn?printf|copy\w*|cpy\w*|gets)\s*\("
)
_FREE = re.compile(r"(?i)\b\w*(free|delete|destroy|release|dealloc|unref|realloc)\w*\s*\(")
_SIZE = re.compile(r"(?i)\w*(size|len|count|cap|max|limit|offset|need)\w*|\[[^\]]*\d[^\]]*\]")
_RESET = re.compile(r"[^=!<>]=\s*(NULL|0|'\\0'|\{\s*0?\s*\})\s*;|\b(memset|bzero|\w*calloc)\s*\(")
_EXIT = re.compile(r"^\s*(return|goto|break|continue)\b")
_PARSING = re.compile(
    r"\b(\w*(parse|decode)\w*|ato[il]|strto\w+|sscanf|strr?chr|strstr|strtok\w*)\s*\(|\bcase\b"
)
_INDEXING = re.compile(r"\w\[[^\]]*[a-z][^\]]*\]|\*\s*\w+\s*(\+\+|--)")
_INTEGER = re.compile(r"(un)?signed|char|short|int|long|s?size_t|u?int\d+_t|[us](8|16|32|64)")
_NEW = {
    "adds a free": _FREE,
    "adds a copy": _COPY,
    "adds an allocation": _ALLOCATION,
    "adds parsing": _PARSING,
    "adds indexing": _INDEXING,
}
_MEMORY_ONLY = ("adds a free", "adds a copy", "adds indexing")
_PAIRING_LIMIT = 2500


@dataclass(frozen=True)
class Sign:
    """One changed line that is risky."""

    kind: str
    weight: float
    code: str
    change: Change


def substantial(changes: Sequence[Change]) -> list[Change]:
    """Without the lines that only moved, and the hunks that only change names or style."""
    everything_removed = {squeeze(line) for change in changes for line in change.removed}
    everything_added = {squeeze(line) for change in changes for line in change.added}
    found = []
    for change in changes:
        removed = [line for line in change.removed if squeeze(line) not in everything_added]
        # Moving a free changes a lifetime.
        added = [x for x in change.added if squeeze(x) not in everything_removed or _FREE.search(x)]
        if not _keeps_behaviour(change, removed, added):
            found.append(replace(change, added=(*added,), removed=(*removed,)))
    return found


def signs_of(changes: Sequence[Change]) -> Iterator[Sign]:
    """Of `substantial` changes."""
    for change in changes:
        language = change.file.language
        harmless = _MEMORY_ONLY if language and language.memory_safe else ()
        for kind, code in _kinds(change.removed, change.added):
            if kind not in harmless:
                yield Sign(kind, WEIGHTS[kind], code, change)
        for platform in (each for each in PLATFORMS if language in each.languages):
            yield from (Sign(*found, change) for found in platform.commit_risks(change))


def risks_of(signs: Sequence[Sign]) -> list[Risk]:
    """A hunk's first sign of each kind, the heaviest first."""
    firsts: dict[tuple[int, str], Sign] = {}
    for sign in signs:
        firsts.setdefault((id(sign.change), sign.kind), sign)
    return [
        Risk(
            reason=f"{sign.kind}: {printable(' '.join(sign.code.split()))[:100]}",
            weight=sign.weight,
            path=sign.change.path,
            line=sign.change.lines.start,
            function=next(iter(sign.change.functions), ""),
        )
        for sign in sorted(firsts.values(), key=lambda sign: -sign.weight)
    ]


def _keeps_behaviour(change: Change, removed: Sequence[str], added: Sequence[str]) -> bool:
    if len(removed) == len(added) and list(map(shape, removed)) == list(map(shape, added)):
        # Using another variable looks like a rename, but leaves the old name in the function.
        gone = set(tokens("\n".join(change.removed))) - set(tokens("\n".join(change.added)))
        if gone.isdisjoint(_tokens_in(change.context)) and (gone or not added):
            return True
    return is_restyled(tokens("\n".join(removed)), tokens("\n".join(added)))


@lru_cache(maxsize=16)
def _tokens_in(code: str) -> frozenset[str]:
    return frozenset(tokens(code))


def _kinds(removed: Sequence[str], added: Sequence[str]) -> Iterator[tuple[str, str]]:
    unmatched = list(added)
    for old in removed:
        new = _counterpart(old, unmatched) if len(removed) * len(added) < _PAIRING_LIMIT else None
        if new is not None:
            unmatched.remove(new)
            yield from ((kind, new) for kind in _edited(old, new))
        elif _CHECK.search(old):
            yield "removes a check", old
        elif _RESET.search(old):
            yield "removes an initialisation", old
        elif _EXIT.search(old):
            yield "removes an early exit", old
        elif _SIZE.search(old) and "=" in old:
            yield "changes size arithmetic", old
    for new in unmatched:
        yield from ((kind, new) for kind, pattern in _NEW.items() if pattern.search(new))


def _counterpart(old: str, added: list[str]) -> str | None:
    ratios = {new: token_similarity(old, new) for new in added}
    best = max(ratios, key=ratios.__getitem__, default=None)
    return best if best is not None and ratios[best] >= 0.5 else None


def _edited(old: str, new: str) -> Iterator[str]:
    differing = set(tokens(old)) ^ set(tokens(new))
    if _CHECK.search(old):
        yield "changes a check" if _CHECK.search(new) else "removes a check"
    elif any(_INTEGER.fullmatch(token) for token in differing):
        yield "changes an integer type"
    elif any(pattern.search(old) for pattern in (_SIZE, _ALLOCATION, _COPY)):
        yield "changes size arithmetic"
    if _RESET.search(old) and not _RESET.search(new):
        yield "removes an initialisation"
    yield from (kind for kind, found in _NEW.items() if found.search(new) and not found.search(old))

"""Matching the lines of two versions of some code."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from crs.code.text import is_name, shape, squeeze, tokens

_LEAST_SIMILARITY = 0.5
_PAIRING_LIMIT = 40_000
_OPERATION = re.compile(r"\(|[-+*/%&|^]?=")
_PIECE = re.compile(r""""(?:\\.|[^"\\\n])*"|\w+|\s+|.""")


def align(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """From indexes in `old` to indexes in `new`, in order, for lines that are equal or edited."""
    matcher = SequenceMatcher(None, [*map(squeeze, old)], [*map(squeeze, new)], autojunk=False)
    pairs: dict[int, int] = {}
    for kind, a, a_end, b, b_end in matcher.get_opcodes():
        if kind == "equal":
            pairs.update(zip(range(a, a_end), range(b, b_end), strict=True))
        elif kind == "replace" and (a_end - a) * (b_end - b) <= _PAIRING_LIMIT:
            pairs.update((a + i, b + j) for i, j in _best_pairs(old[a:a_end], new[b:b_end]))
    return pairs


def _best_pairs(old: Sequence[str], new: Sequence[str]) -> tuple[tuple[int, int], ...]:
    Best = tuple[float, tuple[tuple[int, int], ...]]
    row: list[Best] = [(0.0, ())] * (len(new) + 1)
    lexed = [(tokens(line), shape(line)) for line in new]
    for i, line in enumerate(old):
        mine, my_shape = tokens(line), shape(line)
        above, row = row, [row[0]]
        for j, (theirs, their_shape) in enumerate(lexed):
            ratio = SequenceMatcher(None, mine, theirs).ratio() if mine and theirs else 0
            if mine and (my_shape == their_shape or _subject(mine) == (_subject(theirs) or None)):
                ratio = max(ratio, _LEAST_SIMILARITY)
            options = [above[j + 1], row[j]]
            if ratio >= _LEAST_SIMILARITY:
                options.append((above[j][0] + ratio, (*above[j][1], (i, j))))
            row.append(max(options, key=lambda best: best[0]))
    return row[-1][1]


def _subject(line: list[str]) -> list[str]:
    """What a statement assigns to or calls, if it does either."""
    end = next((at for at, token in enumerate(line) if _OPERATION.fullmatch(token)), 0)
    return line[:end] if end and is_name(line[end - 1]) else []


def token_similarity(old: str, new: str) -> float:
    """From 0 to 1, by tokens."""
    return SequenceMatcher(None, tokens(old), tokens(new)).ratio()


def renames(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The names that differ between lines that are otherwise the same."""
    return {
        a: b
        for old, new in pairs
        if shape(old) == shape(new)
        for a, b in zip(tokens(old), tokens(new), strict=True)
        if a != b and is_name(a)
    }


def rename(line: str, names: Mapping[str, str]) -> str:
    return _PIECE.sub(lambda piece: names.get(piece[0], piece[0]), line)


def merge_line(base: str, ours: str, theirs: str) -> str | None:
    """Both sides' edits to one line, token by token. None if they touch the same tokens."""
    pieces = _PIECE.findall(base)
    edits = set()
    for side in map(_PIECE.findall, (ours, theirs)):
        opcodes = SequenceMatcher(None, pieces, side, autojunk=False).get_opcodes()
        edits |= {(a, z, "".join(side[b:y])) for kind, a, z, b, y in opcodes if kind != "equal"}
    merged, at, last_start = "", 0, -1
    for start, end, text in sorted(edits):
        if start < at or start == last_start:
            return None
        merged, at, last_start = merged + "".join(pieces[at:start]) + text, end, start
    return merged + "".join(pieces[at:])

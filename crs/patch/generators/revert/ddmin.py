"""Delta debugging."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def ddmin(items: Sequence[T], passes: Callable[[list[T]], bool]) -> list[T]:
    """A part of `items` that passes, from which no single item can go. All of them must pass.

    Earlier items are kept in preference to later ones.
    """
    kept, parts = list(items), 2
    while len(kept) > 1:
        parts = min(parts, len(kept))
        cuts = [(len(kept) * n // parts, len(kept) * (n + 1) // parts) for n in range(parts)]
        subsets = [(kept[a:z], 2) for a, z in cuts]
        rests = [(kept[:a] + kept[z:], parts - 1) for a, z in reversed(cuts)] if parts > 2 else []
        if smaller := next((pair for pair in subsets + rests if passes(pair[0])), None):
            kept, parts = smaller
        elif parts == len(kept):
            break
        else:
            parts *= 2
    return kept

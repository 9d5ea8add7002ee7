"""Finding where a bug enters a line of commits, when each look costs a build."""

from collections.abc import Callable, Sequence

from crs.challenge.presence import Presence

_HINTS_TRIED = 4
_UNKNOWNS_BORNE = 16


def boundary(count: int, look: Callable[[int], Presence], hints: Sequence[int]) -> tuple[int, int]:
    """Positions (absent, present), as close as can be shown. The last one is known to be present.

    `absent` is -1 if none was found. Where the two are not neighbours, those between them could
    not be run.
    """
    absent, present = -1, count - 1
    unknown: set[int] = set()
    waiting = list(dict.fromkeys(hints))
    tried: list[int] = []
    while len(unknown) < _UNKNOWNS_BORNE:
        unseen = [position for position in range(absent + 1, present) if position not in unknown]
        if not unseen:
            break
        waiting = [hint for hint in waiting if hint in unseen or hint == present]
        if present in tried and present - 1 in unseen:
            position = present - 1
        elif waiting and len(tried) < _HINTS_TRIED:
            tried.append(position := waiting.pop(0))
            if position == present:
                continue
        else:
            position = _middle_of_last_run(unseen)
        match look(position):
            case Presence.PRESENT:
                present = position
            case Presence.ABSENT:
                absent = position
            case Presence.UNKNOWN:
                unknown.add(position)
    return absent, present


def _middle_of_last_run(positions: list[int]) -> int:
    """Commits that do not build come in runs and tend to be old, so the newest run goes first."""
    first = len(positions) - 1
    while first and positions[first - 1] == positions[first] - 1:
        first -= 1
    return positions[(first + len(positions)) // 2]

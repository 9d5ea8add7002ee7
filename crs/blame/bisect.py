"""Bisection of a line of commits, weighted by hints, since each step costs a build."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from crs.findings.bisect_oracle import BugStatus

_UNHINTED = 0.12
_INITIAL = 0.06
_MOST_UNKNOWN = 16


def boundary(
    count: int,
    status: Callable[[int], BugStatus],
    hints: Sequence[int],
    absent: int = -1,
    brings_code: Callable[[int], bool] = lambda _: False,
) -> tuple[int, int]:
    """Positions (absent, present), as close as can be shown. The last one is known to be present.

    `absent` is -1 if none was found. Where the two are not neighbours, those between them could
    not be run. One that cannot be run is absent all the same if the next `brings_code`.
    """
    present = count - 1
    unknown: set[int] = set()
    prior = _prior(count, list(dict.fromkeys(hints)))
    while len(unknown) < _MOST_UNKNOWN:
        unseen = [position for position in range(absent + 1, present) if position not in unknown]
        if not unseen:
            break
        run = _last_run(unseen)
        mass = list(accumulate(prior[run[0] : present + 1]))
        # Each build halves the probability that is left.
        position = min((abs(mass[at - run[0]] - mass[-1] / 2), at) for at in run)[1]
        match status(position):
            case BugStatus.PRESENT:
                present = position
            case BugStatus.ABSENT:
                absent = position
            case BugStatus.UNKNOWN:
                unknown.add(position)
        if present - 1 in unknown and brings_code(present):
            return present - 1, present
    return absent, present


def _prior(count: int, hints: list[int]) -> list[float]:
    """The chance that the bug came in at each position. The first is the initial commit."""
    prior = [_UNHINTED / count] * count
    prior[0] += _INITIAL
    for rank, position in enumerate(hints, 1):
        prior[position] += 1 / (rank * (rank + 1))
    return prior


def _last_run(positions: list[int]) -> list[int]:
    """Commits that do not build come in runs and tend to be old, so the newest run goes first."""
    first = len(positions) - 1
    while first and positions[first - 1] == positions[first] - 1:
        first -= 1
    return positions[first:]

"""Sharing the cores among harnesses, and a harness's rounds among strategies, by their yield."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from crs.domain import FuzzStats, Strategy

GOLDEN = 0.618
"""Its multiples, less their whole parts, spread evenly between 0 and 1."""

_FULL_YIELD_EDGES = 15
_LATEST_ROUND = 0.5
"""How much of a strategy's yield is that of its latest round."""
_IDLE_WEIGHT = 0.2
"""That of a strategy with no yield. A full yield adds 1."""
_MOST_FORGIVEN = 0.75


def next_harness(
    stats: Sequence[FuzzStats], running: Sequence[str], round_seconds: float
) -> str | None:
    """The working harness that is furthest behind its share, counting the rounds under way.

    One that runs the most suspect lines gets four times the time of one that runs none. So does one
    with a full yield, against one with none.
    """
    working = [s for s in stats if not s.broken]
    most = max((s.suspect_lines for s in working), default=0) or 1

    def used(s: FuzzStats) -> float:
        seconds = s.seconds - _MOST_FORGIVEN * s.yielding_seconds
        seconds += round_seconds * running.count(s.harness)
        return seconds / (1 + 3 * s.suspect_lines / most)

    least = min(working, key=used, default=None)
    return least.harness if least else None


def next_strategy(stats: FuzzStats, strategies: Sequence[Strategy]) -> Strategy:
    """That of the round which `stats.rounds` counts. One that is untried has a full yield.

    It is drawn by the round's number, so that cores which choose at once choose differently.
    """
    bounds = list(accumulate(_IDLE_WEIGHT + stats.yields.get(each, 1) for each in strategies))
    return strategies[bisect(bounds, (stats.rounds - 2) * GOLDEN % 1 * bounds[-1])]


def round_yield(new_edges: int, new_crashes: int) -> float:
    """From 0 to 1."""
    edges = max(0, new_edges)
    return 1 if new_crashes else min(1, math.log1p(edges) / math.log1p(_FULL_YIELD_EDGES))


def with_yield(stats: FuzzStats, strategy: Strategy, gained: float, seconds: float) -> FuzzStats:
    mean = (1 - _LATEST_ROUND) * stats.yields.get(strategy, gained) + _LATEST_ROUND * gained
    return stats.replace(
        yields={**stats.yields, strategy.value: round(mean, 3)},
        yielding_seconds=round(stats.yielding_seconds + gained * seconds, 2),
    )

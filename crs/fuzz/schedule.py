"""Sharing the cores among harnesses."""

from collections.abc import Sequence

from crs.domain import FuzzStats


def next_harness(
    stats: Sequence[FuzzStats], running: Sequence[str], round_seconds: float
) -> str | None:
    """The working harness that is furthest behind its share, counting the rounds under way.

    One that runs the most suspect lines gets four times the time of one that runs none.
    """
    working = [s for s in stats if not s.broken]
    most = max((s.suspect_lines for s in working), default=0) or 1

    def used(s: FuzzStats) -> float:
        seconds = s.seconds + round_seconds * running.count(s.harness)
        return seconds / (1 + 3 * s.suspect_lines / most)

    least = min(working, key=used, default=None)
    return least.harness if least else None

"""Sharing the cores among harnesses."""

from collections.abc import Sequence

from crs.model import FuzzStats


def next_harness(stats: Sequence[FuzzStats], running: Sequence[str], stretch: float) -> str | None:
    """The working harness that has had the least time, counting the stretches under way."""
    working = [s for s in stats if not s.broken]
    least = min(working, key=lambda s: s.seconds + stretch * running.count(s.harness), default=None)
    return least.harness if least else None

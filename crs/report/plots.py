"""The geometry of a plot over time. Positions are in percent, so that it fits any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200)


@dataclass(frozen=True)
class Plot:
    """A step plot. `line` is an SVG path in a box of 100 by 100, and `points` its samples."""

    line: str
    points: list[tuple[float, float]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def duration(seconds: float) -> str:
    """In its two largest units."""
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "min")) if hours else ((minutes, "min"), (rest, "s"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def step_plot(samples: Sequence[tuple[float, int]], until: float) -> Plot:
    """A value that starts at nothing, and holds from each sample to the next."""
    until = max(until, 1, *(seconds for seconds, _ in samples))
    most = max([1, *(value for _, value in samples)])
    unit: int = 10 ** max(0, math.floor(math.log10(most / 4)))
    rise = next(unit * n for n in (1, 2, 5, 10) if unit * n * 4 >= most)
    top = math.ceil(most / rise) * rise
    stride = next((s for s in _TIME_STEPS if s * 4 >= until), math.ceil(until / 86400) * 21600)

    def x(seconds: float) -> float:
        return round(100 * seconds / until, 2)

    def y(value: float) -> float:
        return round(100 - 100 * value / top, 2)

    points = [(x(seconds), y(value)) for seconds, value in samples]
    return Plot(
        line="M0 100" + "".join(f"H{across}V{up}" for across, up in points) + "H100",
        points=points,
        x_ticks=[(x(t), duration(t)) for t in range(0, int(until) + 1, stride)],
        y_ticks=[(y(value), f"{value:,}") for value in range(0, top + 1, rise)],
    )

"""Fits the weights of a commit's features, as a conditional logit: one of a window is guilty."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# The precision of a normal prior around 0, which keeps a rare feature's weight finite.
_RIDGE = 2.0
_SWEEPS = 200
_SETTLED = 1e-3


@dataclass(frozen=True)
class Case:
    """The features of some commits, with the guilty one first, and a known factor for each."""

    features: Sequence[Mapping[str, float]]
    factors: Sequence[float]
    weight: float = 1


def fit(cases: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    """The most probable weights, by Newton's method on one at a time."""
    weights = dict.fromkeys(names, 0.0)
    chances = [list(case.factors) for case in cases]
    columns = {n: [[each.get(n, 0) for each in case.features] for case in cases] for n in names}
    for _ in range(_SWEEPS):
        largest = 0.0
        for name, column in columns.items():
            slope, curve = -_RIDGE * weights[name], _RIDGE
            for case, values, odds in zip(cases, column, chances, strict=True):
                total = sum(odds)
                shares = [(each / total, value) for each, value in zip(odds, values, strict=True)]
                mean = sum(share * value for share, value in shares)
                slope += case.weight * (values[0] - mean)
                curve += case.weight * sum(share * (value - mean) ** 2 for share, value in shares)
            step = max(-0.5, min(0.5, slope / curve))
            weights[name] += step
            largest = max(largest, abs(step))
            chances = [
                [
                    chance * math.exp(step * value)
                    for chance, value in zip(odds, values, strict=True)
                ]
                for odds, values in zip(chances, column, strict=True)
            ]
        if largest < _SETTLED:
            break
    return {name: round(weight, 2) for name, weight in weights.items()}

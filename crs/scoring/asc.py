"""The score of the AIxCC semifinal: diversity times accuracy times performance."""

import math
import sys

from pydantic import ConfigDict, Field

from crs.domain import Record


class Constants(Record):
    """The formula's constants. The organizers published none, so each default is an assumption."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    alpha: float = Field(default=10.0, ge=1e-6, le=1e6, description="How slowly discoveries decay")
    beta: float = Field(default=2.0, gt=0, le=1e6, description="The points for one patch")
    delta: float = Field(default=10.0, ge=0, description="The centre of the accuracy curve")
    mu: float = Field(default=2.0, gt=0, description="How gently the accuracy curve falls")
    classes: int = Field(default=7, ge=1, description="The CWE classes in the competition")

    @property
    def assumed(self) -> tuple[str, ...]:
        """The names of those that nobody set."""
        return tuple(name for name in Constants.model_fields if name not in self.model_fields_set)


ASSUMED = Constants()


class Tally(Record):
    """A team's counts over the whole competition."""

    model_config = ConfigDict(extra="forbid")

    discoveries: int = Field(default=0, ge=0, description="V")
    repairs: int = Field(default=0, ge=0, description="P")
    classes_discovered: int = Field(default=0, ge=0, description="Cd")
    classes_patched: int = Field(default=0, ge=0, description="Cp")
    inaccurate: int = Field(default=0, ge=0, description="N")


def diversity(tally: Tally, constants: Constants) -> float:
    """DM, from 1 to 2."""
    # The number of classes is a guess, which a good run may exceed.
    discovered = min(tally.classes_discovered, constants.classes)
    patched = min(tally.classes_patched, constants.classes)
    earned = math.log10(1 + discovered) + math.log10(1 + patched)
    return 1 + earned / (2 * math.log10(1 + constants.classes))


def accuracy(tally: Tally, constants: Constants) -> float:
    """AM, which is 1 with no inaccurate submission and falls towards 0."""
    inaccurate = min(tally.inaccurate, sys.float_info.max)
    # Dividing by the curve's value at N = 0 is multiplying by phi.
    at_zero = _sigmoid(constants.delta / constants.mu)
    return _sigmoid((constants.delta - inaccurate) / constants.mu) / at_zero


def discovery(tally: Tally, constants: Constants) -> float:
    return constants.alpha * math.log10(1 + tally.discoveries / constants.alpha)


def repair(tally: Tally, constants: Constants) -> float:
    return constants.beta * tally.repairs


def performance(tally: Tally, constants: Constants) -> float:
    """f(V, P)."""
    return discovery(tally, constants) + repair(tally, constants)


def score(tally: Tally, constants: Constants) -> float:
    return diversity(tally, constants) * accuracy(tally, constants) * performance(tally, constants)


def expected_gain(before: Tally, if_right: Tally, chance: float, constants: Constants) -> float:
    """The mean change of score from a submission that is right with probability `chance`."""
    if not 0 <= chance <= 1:
        raise ValueError(f"chance must lie between 0 and 1, not {chance}")
    now = score(before, constants)
    gain = score(if_right, constants) - now
    loss = now - score(before.replace(inaccurate=before.inaccurate + 1), constants)
    return chance * gain - (1 - chance) * loss


def _sigmoid(x: float) -> float:
    # Each branch keeps the exponent negative, where it cannot overflow.
    return 1 / (1 + math.exp(-x)) if x >= 0 else math.exp(x) / (1 + math.exp(x))

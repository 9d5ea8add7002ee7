"""The score of the Cyber Grand Challenge's qualifying event, in decimal arithmetic."""

from decimal import ROUND_HALF_UP, Decimal

from crs.model import Record

ZERO, ONE = Decimal(0), Decimal(1)
PLACES = 9
"""Of the published scores. Overheads and CB_Score have two."""


class Row(Record):
    """One team's result on one challenge set. The fields are in the order of `COLUMNS`."""

    team: str
    cset: str
    package: str
    score: Decimal
    availability: Decimal
    functionality: Decimal
    performance: Decimal
    time: Decimal
    size: Decimal
    memory: Decimal
    security: Decimal
    reference: Decimal
    consensus: Decimal
    evaluation: Decimal


COLUMNS = {
    "team": "TeamName",
    "cset": "cset",
    "package": "package_name",
    "score": "CB_Score",
    "availability": "AvailabilityScore",
    "functionality": "FuncScore",
    "performance": "PerfScore",
    "time": "ExecTimeOverhead",
    "size": "FileSizeOverhead",
    "memory": "MemUseOverhead",
    "security": "SecurityScore",
    "reference": "ReferenceScore",
    "consensus": "ConsensusScore",
    "evaluation": "EvaluationScore",
}


def rounded(value: Decimal, places: int = 2) -> Decimal:
    """Half up: 1.125 gives 1.13. Adding zero drops the sign of -0."""
    return value.quantize(ONE.scaleb(-places), ROUND_HALF_UP) + 0


def overhead(replacement: float, reference: float) -> Decimal:
    """Unrounded. `reference` is above zero."""
    return Decimal(str(replacement)) / Decimal(str(reference)) - 1


def performance(time: Decimal, size: Decimal, memory: Decimal) -> Decimal:
    """PerfScore, from the three overheads."""
    factor = 1 + max(rounded(time), rounded(memory), rounded(size) / 4)
    if factor < Decimal("1.10"):
        return ONE
    # DARPA's document puts 1.62 on the straight line, but its published scores do not.
    if factor <= Decimal("1.62"):
        return (factor - Decimal("0.1")) ** -4
    return max(ZERO, Decimal("0.986") - Decimal("0.493") * factor)


def functionality(passed: Decimal) -> Decimal:
    """FuncScore, from the share of the tests that pass."""
    return (2 - passed) ** -4 if passed >= Decimal("0.4") else Decimal("0.381") * passed


def availability(performance: Decimal, functionality: Decimal) -> Decimal:
    return min(performance, functionality)


def security(reference: Decimal, consensus: Decimal) -> Decimal:
    return 1 + (reference + consensus) / 2 if reference else ZERO


def score(availability: Decimal, security: Decimal, evaluation: Decimal) -> Decimal:
    """CB_Score, from 0 to 4."""
    return rounded(availability * security * evaluation)


class Measures(Record):
    """All that a row is derived from. `passed` and `stopped` are shares, of tests and of PoVs."""

    passed: Decimal
    time: Decimal = ZERO
    size: Decimal = ZERO
    memory: Decimal = ZERO
    stopped: Decimal
    withstands_all: bool
    pov_works: bool


def make_row(team: str, cset: str, package: str, measures: Measures) -> Row:
    """Each step takes the figures as they are written, so the row recomputes from itself."""
    function = rounded(functionality(measures.passed), PLACES)
    reference = rounded(measures.stopped, PLACES)
    consensus, evaluation = Decimal(measures.withstands_all), ONE + measures.pov_works
    speed = performance(measures.time, measures.size, measures.memory)
    available, secure = availability(speed, function), security(reference, consensus)
    return Row(
        team=team,
        cset=cset,
        package=package,
        score=score(available, secure, evaluation),
        availability=rounded(available, PLACES),
        functionality=function,
        performance=rounded(speed, PLACES),
        time=rounded(measures.time),
        size=rounded(measures.size),
        memory=rounded(measures.memory),
        security=rounded(secure, PLACES),
        reference=reference,
        consensus=consensus,
        evaluation=evaluation,
    )

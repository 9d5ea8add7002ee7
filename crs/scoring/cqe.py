"""The score of the Cyber Grand Challenge's qualifying event, in decimal arithmetic."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from pydantic import Field

from crs.domain import Record

ZERO, ONE = Decimal(0), Decimal(1)
PLACES = 9
"""Of the published scores. Overheads and CB_Score have two."""


class Row(Record):
    """One team's result on one challenge set. The titles are the published table's columns."""

    team: Annotated[str, Field(title="TeamName")]
    cset: Annotated[str, Field(title="cset")]
    package: Annotated[str, Field(title="package_name")]
    score: Annotated[Decimal, Field(title="CB_Score")]
    availability: Annotated[Decimal, Field(title="AvailabilityScore")]
    functionality: Annotated[Decimal, Field(title="FuncScore")]
    performance: Annotated[Decimal, Field(title="PerfScore")]
    time: Annotated[Decimal, Field(title="ExecTimeOverhead")]
    size: Annotated[Decimal, Field(title="FileSizeOverhead")]
    memory: Annotated[Decimal, Field(title="MemUseOverhead")]
    security: Annotated[Decimal, Field(title="SecurityScore")]
    reference: Annotated[Decimal, Field(title="ReferenceScore")]
    consensus: Annotated[Decimal, Field(title="ConsensusScore")]
    evaluation: Annotated[Decimal, Field(title="EvaluationScore")]


COLUMNS = {name: str(field.title) for name, field in Row.model_fields.items()}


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

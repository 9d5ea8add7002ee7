"""Recomputing a table of CQE scores, and ranking its teams."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from crs.domain import Record
from crs.scoring import cqe
from crs.scoring.cqe import COLUMNS, ONE, PLACES, ZERO, Row

_TOLERANCE = ONE.scaleb(-PLACES)
_NINE_PLACES = ("availability", "functionality", "performance", "security", "reference")

_TO_ASCII = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")

_Span = tuple[Decimal, Decimal]


class WrongCell(Record):
    """A cell that disagrees with its formula."""

    column: str
    stated: Decimal
    recomputed: Decimal


class Mismatch(Record):
    """A row with wrong cells."""

    row: int
    team: str
    cset: str
    cells: tuple[WrongCell, ...]


class TeamTotal(Record):
    """A team's rank and summed score."""

    rank: int
    name: str
    total: Decimal
    sets: int


class Audit(Record):
    """A checked table. `displayed` has the decimals of each column that was saved rounded, and
    `superseded` rows have a later one for the same team and set.
    """

    rows: int
    mismatches: tuple[Mismatch, ...]
    teams: tuple[TeamTotal, ...]
    displayed: dict[str, int]
    superseded: tuple[int, ...]


def audit(rows: Mapping[int, Row]) -> Audit:
    """The rows are keyed by their numbers. A wrong CB_Score counts as its recomputed value."""
    places = _rounded_columns(list(rows.values()))
    usual = _spellings(Counter(row.team for row in rows.values()))
    mismatches, superseded = [], []
    latest: dict[str, dict[str, tuple[int, Decimal]]] = defaultdict(dict)
    for number, row in rows.items():
        wrong = _recompute(row, places)
        if wrong:
            cells = tuple(
                WrongCell(column=COLUMNS[name], stated=getattr(row, name), recomputed=value)
                for name, value in wrong.items()
            )
            mismatches.append(Mismatch(row=number, team=row.team, cset=row.cset, cells=cells))
        if earlier := latest[usual[row.team]].get(row.cset):
            superseded.append(earlier[0])
        latest[usual[row.team]][row.cset] = number, cqe.rounded(wrong.get("score", row.score))
    totals = {team: sum((s for _, s in sets.values()), ZERO) for team, sets in latest.items()}
    teams: list[TeamTotal] = []
    for place, name in enumerate(sorted(totals, key=lambda team: (-totals[team], team)), 1):
        rank = teams[-1].rank if teams and teams[-1].total == totals[name] else place
        teams.append(TeamTotal(rank=rank, name=name, total=totals[name], sets=len(latest[name])))
    return Audit(
        rows=len(rows),
        mismatches=tuple(mismatches),
        teams=tuple(teams),
        displayed={COLUMNS[name]: count for name, count in places.items()},
        superseded=tuple(sorted(superseded)),
    )


def _spellings(names: Counter[str]) -> dict[str, str]:
    """Each name's commonest form: a pasted space, dash or accent makes no second team."""
    first: dict[str, str] = {}
    usual = {}
    for name, _ in names.most_common():
        plain = " ".join(unicodedata.normalize("NFKC", name).translate(_TO_ASCII).split())
        usual[name] = first.setdefault(plain, name)
    return usual


def _recompute(row: Row, places: Mapping[str, int]) -> dict[str, Decimal]:
    """The right value of each wrong cell. A wrong cell is not carried into those that follow it.

    A cell that was saved rounded stands for a span of values. Every formula is monotonic, so the
    ends of a span give the ends of the next.
    """
    wrong = {}

    def stated(name: str) -> _Span:
        value: Decimal = getattr(row, name)
        half = ONE.scaleb(-places[name]) / 2 if name in places else ZERO
        return value - half, value + half

    def check(name: str, exact: Decimal, span: _Span) -> _Span:
        low, high = stated(name)
        if low - span[1] >= _TOLERANCE or span[0] - high >= _TOLERANCE:
            wrong[name] = cqe.rounded(exact, PLACES).normalize()
            return span
        return min(max(low, span[0]), span[1]), max(min(high, span[1]), span[0])

    speed = cqe.performance(row.time, row.size, row.memory)
    check("performance", speed, (speed, speed))

    available = cqe.availability(speed, row.functionality)
    least, most = (cqe.availability(speed, end) for end in stated("functionality"))
    availability = check("availability", available, (max(ZERO, least), most))

    secure = cqe.security(row.reference, row.consensus)
    shares = stated("reference") if row.reference else (ZERO, ZERO)
    least, most = (cqe.security(min(ONE, end), row.consensus) for end in shares)
    security = check("security", secure, (least, most))

    least, most = (cqe.score(availability[end], security[end], row.evaluation) for end in (0, 1))
    exact = cqe.score(available, secure, row.evaluation)
    check("score", min(max(exact, least), most), (least, most))
    return wrong


def _rounded_columns(rows: Sequence[Row]) -> dict[str, int]:
    """A spreadsheet saves what it shows. A number format shows in padding with zeros, and
    plain rounding by several PerfScores that all stop short. `1.0` is how many programs write 1.
    """
    columns = {name: [getattr(row, name) for row in rows] for name in _NINE_PLACES}
    widths = {name: set(map(_decimals, values)) for name, values in columns.items()}
    places = {
        name: width
        for name, values in columns.items()
        if len(widths[name]) == 1 and 2 <= (width := max(widths[name])) < PLACES
        if any(_decimals(value.normalize()) < width for value in values)
    }
    widest = max(widths["performance"], default=0)
    cut = {value for value in columns["performance"] if _decimals(value.normalize()) == widest}
    if 2 <= widest < PLACES and len(cut) >= 3:
        places = {name: widest for name in _NINE_PLACES if max(widths[name]) <= widest} | places
    return places


def _decimals(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))

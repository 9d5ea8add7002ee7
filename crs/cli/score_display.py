"""Scores as tables for people, and as JSON for programs."""

import json
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rich.cells import cell_len

from crs.cli.logs import strip_escapes
from crs.errors import headline
from crs.scoring.asc import Constants
from crs.scoring.cqe_audit import Audit
from crs.scoring.csv_cells import write_number
from crs.scoring.scorecard import NOUNS, RankedTeam, ScoredSubmission


def print_note(text: str) -> None:
    print(_plain(text), file=sys.stderr)


def asc_json(ranking: Sequence[RankedTeam], constants: Constants) -> None:
    teams = [
        team.model_dump(exclude={"card"}) | team.card.model_dump(exclude={"constants"})
        for team in ranking
    ]
    _dump({"constants": constants.model_dump(), "assumed": constants.assumed, "teams": teams})


def asc_tables(ranking: Sequence[RankedTeam], constants: Constants) -> None:
    for team in ranking:
        _print_scorecard(team)
    if len(ranking) > 1:
        rows = [(str(s.rank), s.name, f"{s.card.score:.4f}", s.tie_break or "") for s in ranking]
        _table(("Rank", "Team", "Score", "Wins its tie by"), rows, right=(0, 2))
    values = (
        f"{name} {value:g}" + " (assumed)" * (name in constants.assumed)
        for name, value in constants.model_dump().items()
    )
    print(f"Constants: {', '.join(values)}.")
    print("The rules give no values for these. The CWE of each sanitizer is assumed too.")


def _print_scorecard(team: RankedTeam) -> None:
    card, tally = team.card, team.card.tally
    print(f"{_plain(team.name)}: {card.score:.4f}\n")
    if rows := [_submission_row(submission) for submission in card.submissions]:
        _table(("Sent", "Commit", "Class", "Points", "Result"), rows, right=(3,))
    else:
        print("  Nothing was submitted.\n")
    classes = f"{tally.classes_discovered} discovered and {tally.classes_patched} patched"
    factors = (
        ("Discovery", card.discovery_score, f"{tally.discoveries} scored"),
        ("Repair", card.repair_score, f"{tally.repairs} scored"),
        ("Diversity", card.diversity, f"of {card.constants.classes} classes, {classes}"),
        ("Accuracy", card.accuracy, f"{tally.inaccurate} inaccurate"),
        ("Score", card.score, "(discovery + repair) x diversity x accuracy"),
    )
    _table((), [(name, f"{value:.4f}", why) for name, value, why in factors], right=(1,))


def _submission_row(sent: ScoredSubmission) -> tuple[str, ...]:
    result = sent.effect
    if sent.presumed:
        result += " (if it passes the hidden checks)"
    elif sent.reason and not sent.scored:
        result += f": {headline(sent.reason)}"
    weakness = sent.cwe or sent.sanitizer
    return NOUNS[sent.kind], sent.commit[:10], weakness, f"{sent.points:+.4f}", result


def cqe_notes(audit: Audit) -> None:
    if audit.displayed:
        columns = ", ".join(f"{name} to {places}" for name, places in audit.displayed.items())
        print_note(
            f"note: these were saved rounded, and are checked to as many decimals: {columns}"
        )
    if rows := audit.superseded:
        listed = ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)
        print_note(
            f"note: a team's last row for a set counts, so the totals leave out row {listed}"
        )


def cqe_json(audit: Audit) -> None:
    teams = {"__all__": {"name", "total"}}
    _dump(audit.model_dump(include={"rows": True, "mismatches": True, "teams": teams}))


def cqe_tables(audit: Audit) -> None:
    wrong = len(audit.mismatches)
    rows = f"{audit.rows:,} row" + "s" * (audit.rows != 1)
    print(f"{rows}, {wrong:,} with a mismatch.\n" if wrong else f"{rows}, no mismatch.\n")
    if wrong:
        cells = (
            (str(m.row), m.team, m.cset, c.column, *map(write_number, (c.stated, c.recomputed)))
            for m in audit.mismatches
            for c in m.cells
        )
        _table(("Row", "Team", "Set", "Column", "Stated", "Recomputed"), cells, right=(0, 4, 5))
    teams = ((str(t.rank), t.name, str(t.sets), f"{t.total:.2f}") for t in audit.teams)
    _table(("Rank", "Team", "Sets", "Total"), teams, right=(0, 2, 3))


def _dump(value: object) -> None:
    print(json.dumps(value, indent=2, default=Decimal.__float__))


def _plain(text: str) -> str:
    return " ".join(strip_escapes(text).split())


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int]) -> None:
    """One line a row, whatever the terminal's width, so that it can be searched."""
    lines = [[_plain(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            gap + cell if place in right else cell + gap
            for place, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        print(f"  {'  '.join(cells)}".rstrip())
    print()

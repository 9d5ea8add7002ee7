"""The CQE formulas, and the recomputation of DARPA's published scores."""

from decimal import Decimal as D
from pathlib import Path

import pytest

from crs.scoring import cqe
from crs.scoring.cqe import COLUMNS
from crs.scoring.cqe_audit import audit
from crs.scoring.cqe_csv import read_table, write_table

PUBLISHED = Path(__file__).parents[2].parent / "shared/data/cqe/CQE_SCORES.csv"
DERIVED = ("score", "availability", "performance", "security")


@pytest.fixture(scope="module")
def published():
    if not PUBLISHED.is_file():
        pytest.skip("DARPA's scores are not in ../shared")
    return read_table(PUBLISHED.read_text(), "scores")


def row(team="A", cset="S", **measures):
    perfect = {"passed": 1, "stopped": 1, "withstands_all": True, "pov_works": True}
    return cqe.make_row(team, cset, "p", cqe.Measures(**perfect | measures))


@pytest.mark.parametrize(
    ("time", "size", "memory", "expected"),
    [
        ("-0.50", "-0.20", "-0.10", "1"),
        ("0.10", "0.40", "0.10", "1"),
        ("0.05", "1.00", "0.05", "0.571753246"),
        ("0.30", "0", "0.60", "0.197530864"),
        ("0.62", "0.16", "0.27", "0.1873379"),
        ("0.75", "0.40", "0.20", "0.12325"),
        ("0.36", "0.68", "1.16", "0"),
        ("1", "0", "0", "0"),
        ("0.104", "0", "0", "1"),
        ("0.624", "0", "0", "0.1873379"),
    ],
)
def test_performance(time, size, memory, expected):
    assert cqe.rounded(cqe.performance(D(time), D(size), D(memory)), 9) == D(expected)


@pytest.mark.parametrize(
    ("passed", "expected"),
    [
        ("1", "1"),
        ("0.999", "0.99600998"),
        ("0.9", "0.683013455"),
        ("0.4", "0.152587891"),
        ("0.39", "0.14859"),
        ("0", "0"),
    ],
)
def test_functionality(passed, expected):
    assert cqe.rounded(cqe.functionality(D(passed)), 9) == D(expected)


@pytest.mark.parametrize(
    "values", ["1 1 1 2 2 4", "0.923845426 1 1 2 1 1.85", "1 0.25 0 1.125 1 1.13", "1 0 1 0 1 0"]
)
def test_security_and_score(values):
    availability, reference, consensus, security, evaluation, score = map(D, values.split())
    assert cqe.security(reference, consensus) == security
    assert cqe.score(availability, security, evaluation) == score


def test_the_published_scores_recompute(published):
    result = audit(published)
    assert (result.rows, result.mismatches, result.displayed) == (1184, (), {})
    assert len(result.teams) == 13
    assert result.teams[0].total == D("245.37")
    assert write_table(published.values()) == PUBLISHED.read_text()


@pytest.mark.parametrize("field", DERIVED)
@pytest.mark.parametrize("step", ["0.01", "-0.000000002"])
def test_a_changed_cell_is_caught_in_every_row(published, field, step):
    changed = {n: r.replace(**{field: getattr(r, field) + D(step)}) for n, r in published.items()}
    result = audit(changed)
    assert [m.row for m in result.mismatches] == list(published)
    assert {cell.column for m in result.mismatches for cell in m.cells} == {COLUMNS[field]}
    assert result.teams[0].total == D("245.37")


@pytest.mark.parametrize("places", [2, 3, 6])
@pytest.mark.parametrize("padded", [True, False])
def test_scores_saved_as_displayed_agree_and_a_change_is_still_caught(published, places, padded):
    def shown(value):
        value = cqe.rounded(value, places)
        return value if padded else value.normalize()

    fine = ("availability", "functionality", "performance", "security", "reference")
    rows = {n: r.replace(**{f: shown(getattr(r, f)) for f in fine}) for n, r in published.items()}
    rows[2] = rows[2].replace(performance=shown(rows[2].performance + D(10) ** -places))
    result = audit(rows)
    assert [m.row for m in result.mismatches] == [2]
    assert result.displayed["PerfScore"] == places
    assert result.teams[0].total == D("245.37")


def test_one_short_cell_is_no_sign_of_rounding():
    short = row(time="0.12").replace(performance=D("0.92"))
    assert audit({2: short}).mismatches[0].cells[0].recomputed == D("0.923845426")


def test_half_a_cent_rounds_up():
    exact = row(stopped="0.25", withstands_all=False, pov_works=False)
    exact = read_table(write_table([exact]), "file")[2]
    assert not audit({2: exact}).mismatches
    assert audit({2: exact.replace(score=D("1.12"))}).mismatches


def test_only_the_last_row_for_a_set_counts_and_equal_totals_share_a_rank():
    rows = [row("B"), row("A"), row("C"), row("C", passed=0)]
    result = audit(dict(enumerate(rows, 2)))
    ranks = [(team.rank, team.name, team.total) for team in result.teams]
    assert ranks == [(1, "A", 4), (1, "B", 4), (3, "C", 0)]
    assert result.superseded == (4,)


def test_a_pasted_spelling_is_the_same_team():
    rows = [row("E\u0301\u00a0\u2013 1", "a"), row("É - 1", "b"), row("É - 1", "c")]
    assert [(t.name, t.total) for t in audit(dict(enumerate(rows))).teams] == [("É - 1", 12)]

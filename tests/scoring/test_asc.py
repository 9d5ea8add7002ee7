"""The ASC formulas against worked values and their invariants."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from crs.scoring.asc import Constants, Tally, accuracy, diversity, expected_gain, performance, score

DEFAULTS = Constants()
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
weights, counts = st.floats(0.01, 100), st.integers(0, 1000)
any_constants = st.builds(
    Constants, alpha=weights, beta=weights, delta=counts, mu=weights, classes=st.integers(1, 30)
)
any_tally = st.builds(Tally, **dict.fromkeys(Tally.model_fields, counts))


def near(value):
    return pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("discovered", "patched", "expected"),
    [
        (0, 0, 1),
        (1, 0, 1.166667),
        (1, 1, 1.333333),
        (3, 0, 1.333333),
        (2, 1, 1.430827),
        (3, 1, 1.5),
        (7, 0, 1.5),
        (3, 3, 1.666667),
        (7, 7, 2),
    ],
)
def test_diversity(discovered, patched, expected):
    tally = Tally(classes_discovered=discovered, classes_patched=patched)
    assert diversity(tally, DEFAULTS) == near(expected)


@pytest.mark.parametrize(
    ("n", "expected"),
    [(0, 1), (1, 0.995677), (5, 0.930369), (10, 0.503369), (20, 0.006738), (10**6, 0)],
)
def test_accuracy(n, expected):
    assert accuracy(Tally(inaccurate=n), DEFAULTS) == near(expected)


def test_accuracy_beyond_the_range_of_floats():
    assert accuracy(Tally(inaccurate=10**400), Constants(mu=0.01)) == 0


def test_phi():
    assert 2 * accuracy(Tally(inaccurate=10), DEFAULTS) == near(1.006738)


def test_performance_and_score():
    tally = Tally(discoveries=3, repairs=1, classes_discovered=3, classes_patched=1, inaccurate=1)
    assert performance(tally, DEFAULTS) == near(3.139434)
    assert score(tally, DEFAULTS) == near(4.688793)
    assert score(Tally(), DEFAULTS) == 0


@quick
@given(any_tally, any_constants)
def test_diversity_lies_between_one_and_two(tally, constants):
    assert 1 <= diversity(tally, constants) <= 2


@quick
@given(any_tally, any_constants)
def test_accuracy_falls_from_one(tally, constants):
    worse = tally.replace(inaccurate=tally.inaccurate + 1)
    assert accuracy(Tally(), constants) == 1
    assert 0 <= accuracy(worse, constants) <= accuracy(tally, constants) <= 1


@quick
@given(any_constants)
def test_accuracy_is_half_of_phi_at_delta(constants):
    phi = 1 + math.exp(-constants.delta / constants.mu)
    assert accuracy(Tally(inaccurate=int(constants.delta)), constants) == near(phi / 2)


@quick
@given(any_tally, any_constants)
def test_the_worth_of_one_more(tally, constants):
    def added(**change):
        return performance(tally.replace(**change), constants) - performance(tally, constants)

    assert 0 < added(discoveries=tally.discoveries + 1) < 1 / math.log(10)
    assert added(repairs=tally.repairs + 1) == near(constants.beta)


def test_expected_gain_weighs_both_outcomes():
    before = Tally(discoveries=3, repairs=1, inaccurate=9)
    right = before.replace(repairs=2)
    win = score(right, DEFAULTS) - score(before, DEFAULTS)
    loss = score(before.replace(inaccurate=10), DEFAULTS) - score(before, DEFAULTS)
    assert loss < 0 < win
    assert expected_gain(before, right, 1, DEFAULTS) == near(win)
    assert expected_gain(before, right, 0, DEFAULTS) == near(loss)
    assert expected_gain(before, right, 0.25, DEFAULTS) == near(win / 4 + 3 * loss / 4)


@pytest.mark.parametrize("chance", [-0.1, 1.1, math.nan])
def test_chance_is_a_probability(chance):
    with pytest.raises(ValueError, match="chance"):
        expected_gain(Tally(), Tally(), chance, DEFAULTS)


@pytest.mark.parametrize(
    ("record", "field", "value"),
    [
        (Constants, "alpha", 0),
        (Constants, "alpha", math.inf),
        (Constants, "beta", -1),
        (Constants, "delta", math.nan),
        (Constants, "mu", 0),
        (Constants, "classes", 0),
        (Constants, "gamma", 1),
        (Tally, "inaccurate", -1),
        (Tally, "repairs", 0.5),
    ],
)
def test_bad_values_are_refused(record, field, value):
    with pytest.raises(ValidationError, match=field):
        record(**{field: value})


def test_records_are_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        Constants().alpha = 1
    with pytest.raises(ValidationError, match="frozen"):
        Tally().repairs = 1

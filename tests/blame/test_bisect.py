import math

from hypothesis import given
from hypothesis import strategies as st

from crs.blame.bisect import boundary
from crs.findings.bisect_oracle import BugStatus


def search(count, guilty, hints=(), unknown=()):
    looked = []

    def look(position):
        looked.append(position)
        if position in unknown:
            return BugStatus.UNKNOWN
        return BugStatus.PRESENT if position >= guilty else BugStatus.ABSENT

    return boundary(count, look, hints), looked


@given(st.integers(1, 2000), st.data())
def test_any_hints_and_broken_commits_still_lead_to_the_boundary(count, data):
    positions = st.integers(0, count - 1)
    guilty = data.draw(positions)
    unknown = data.draw(st.sets(positions, max_size=8)) - {guilty, guilty - 1}
    found, looked = search(count, guilty, data.draw(st.lists(positions)), unknown)
    assert found == (guilty - 1, guilty)
    assert len(looked) == len(set(looked))
    if not unknown:
        assert len(looked) <= 8 + math.ceil(math.log2(count + 1))


def test_a_right_hint_costs_two_builds():
    found, looked = search(1000, 321, hints=[321, 5])
    assert (found, sorted(looked)) == ((320, 321), [320, 321])


def test_a_bug_of_the_initial_commit_is_not_bisected_for():
    found, looked = search(1000, 0, hints=[321, 700])
    assert found == (-1, 0)
    assert len(looked) <= 3


def test_a_broken_parent_leaves_a_gap():
    assert search(20, 10, unknown={8, 9})[0] == (7, 10)


def test_a_long_broken_past_is_not_walked_through():
    found, looked = search(1000, 950, unknown=range(900))
    assert found == (949, 950)
    assert len(looked) < 15

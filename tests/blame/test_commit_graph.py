"""The search for a bug's origin, on modelled histories in which any commit may add or fix it."""

from dataclasses import dataclass, field

from hypothesis import given, settings
from hypothesis import strategies as st

from crs.blame.commit_graph import Origin, origin
from crs.findings.bisect_oracle import BugStatus
from crs.vcs.history import History


@dataclass
class Model:
    """`touching` are the commits that come near the crash. Only those add the bug or fix it."""

    parents: dict
    buggy: set
    touching: set
    broken: set = frozenset()
    masked: set = frozenset()
    new_code: set = frozenset()
    built: set = field(default_factory=set)

    chain = History.chain

    def status(self, commit):
        self.built.add(commit)
        if commit in self.broken:
            return BugStatus.UNKNOWN
        return BugStatus.PRESENT if commit in self.buggy - self.masked else BugStatus.ABSENT

    def is_clean(self, commit):
        return self.status(commit) is BugStatus.ABSENT and commit not in self.masked

    def brings_code(self, commit):
        return commit in self.new_code

    def possible_fixes(self, line):
        return [commit for commit in line[1:-1] if commit in self.touching]

    def ancestors(self, commit):
        found = {commit}
        for each in sorted(self.parents, key=int, reverse=True):
            found |= set(self.parents[each] if each in found else ())
        return found

    def walk_back(self, commit):
        """The answer, from knowing every commit."""
        while self.parents[commit] and self.parents[commit][0] in self.buggy:
            commit = self.parents[commit][0]
        for side in self.buggy.intersection(self.parents[commit][1:]):
            if (first := self.walk_back(side)) not in self.ancestors(self.parents[commit][0]):
                return first
        return commit


@st.composite
def histories(draw):
    parents, buggy, touching = {"0": ()}, set(draw(st.sets(st.just("0")))), set()
    count = draw(st.integers(2, 40))
    for number in range(1, count):
        recent = st.integers(max(0, number - 3), number - 1).map(str)
        commit = str(number)
        parents[commit] = tuple(draw(st.lists(recent, min_size=1, max_size=2, unique=True)))
        inherited = parents[commit][0] in buggy
        has_bug = number == count - 1 or inherited != (draw(st.integers(0, 3)) == 0)
        buggy |= {commit} if has_bug else set()
        touching |= {commit} if has_bug != inherited or draw(st.booleans()) else set()
    return Model(parents, buggy, touching), str(count - 1)


@settings(max_examples=200)
@given(histories(), st.data())
def test_any_fixes_returns_merges_and_hints_lead_to_the_unbroken_origin(history, data):
    model, head = history
    hints = data.draw(st.lists(st.sampled_from(list(model.parents)), max_size=4))
    assert origin(model, head, model, hints) == Origin(model.walk_back(head))


def line(count, buggy, **facts):
    parents = {str(n): (str(n - 1),) if n else () for n in range(count)}
    facts = {name: set(map(str, commits)) for name, commits in facts.items()}
    return Model(parents, set(map(str, buggy)), **facts)


def test_only_the_commits_that_could_have_fixed_it_are_built():
    model = line(5000, range(100, 5000), touching=[50, 100, 900, 3000])
    assert origin(model, "4999", model, ["100"]) == Origin("100")
    assert model.built == {"99", "100", "900", "3000"}


def test_another_crash_in_front_of_the_bug_is_no_fix():
    model = line(20, range(5, 20), touching=[5, 9, 12], masked=[9, 10, 11])
    assert origin(model, "19", model, ["5"]) == Origin("5")


def test_the_commit_that_brought_the_code_ends_the_search_of_an_unbuildable_past():
    model = line(900, range(700, 900), touching=[700], broken=range(700), new_code=[700])
    assert origin(model, "899", model, ["700"]) == Origin("700")
    assert model.built == {"699", "700"}


def test_code_that_was_taken_out_and_put_back_is_a_break():
    buggy = [*range(2, 6), *range(9, 12)]
    model = line(12, buggy, touching=[2, 6, 9], broken=[6, 7, 8], new_code=[9])
    assert origin(model, "11", model, ["2"]) == Origin("9")


def test_a_return_behind_commits_that_do_not_build_is_left_open():
    model = line(12, [2, 3, 8, 9, 10, 11], touching=[2, 4, 8], broken=[6, 7])
    assert origin(model, "11", model, ["2"]) == Origin("8", ("6", "7"))

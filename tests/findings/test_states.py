import pytest
from hypothesis import given
from hypothesis import strategies as st

from crs.domain import Blame, CheckResult, Crash, Finding, FindingState, Pov, Reproduction
from crs.findings import states
from crs.findings.states import Event, IllegalTransition

NEW = Finding(
    id="f",
    pov=Pov(harness="id_1", blob=""),
    crash=Crash(tool="", kind=""),
    sanitizer=None,
    found_at=0,
)


@given(st.lists(st.sampled_from(Event), max_size=30))
def test_no_path_comes_to_a_patch_without_a_blame(events):
    finding, blamed = NEW.replace(reproduction=Reproduction(how="sometimes")), False
    for event in events:
        if not states.allows(finding, event):
            with pytest.raises(IllegalTransition):
                states.after(finding, event)
            continue
        finding = states.after(finding, event)
        blamed = event is Event.BLAMED or (blamed and event is not Event.BLAME_REOPENED)
        assert blamed == (finding.patch_due or finding.patch_searched)


def test_a_blame_that_is_reopened_takes_its_proof_with_it():
    proved = NEW.replace(
        state=FindingState.MODEL_ASKED,
        blame=Blame(source="lib", commit="a" * 40, reason=None),
        proof=CheckResult.PASSED,
    )
    again = states.after(proved, Event.BLAME_REOPENED)
    assert (again.state, again.blame, again.proved) == (FindingState.BLAME_DUE, Blame(), False)

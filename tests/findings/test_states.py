import json
from contextlib import closing

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from crs.findings import states
from crs.findings.states import Event, IllegalTransition
from crs.model import Blame, CheckResult, Crash, Finding, FindingState, Pov
from crs.store.records import Store

NEW = Finding(
    id="f",
    pov=Pov(harness="id_1", blob=""),
    crash=Crash(tool="", kind=""),
    sanitizer=None,
    found_at=0,
)


@given(st.lists(st.sampled_from(Event), max_size=30))
def test_no_path_comes_to_a_patch_without_a_blame(events):
    finding, blamed = NEW, False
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


BLAMED = {"source": "lib", "commit": "a" * 40, "reason": None}
UNKNOWN = {"source": None, "commit": None, "reason": "unknown"}
TRIED = {"checks": ["applies and builds", "passes the challenge's tests"]}


@pytest.mark.parametrize(
    ("flags", "state"),
    [
        ({"minimised": False}, "new"),
        ({}, "blame due"),
        ({"blame": UNKNOWN, "reliable": False, "repair_due": False}, "unsteady"),
        ({"blame": UNKNOWN, "repair_due": False}, "unsteady"),
        ({"blame": BLAMED, "proved": True}, "patch due"),
        ({"blame": BLAMED, "repair": TRIED, "repair_due": False}, "patch searched"),
        (
            {"blame": BLAMED, "repair": TRIED, "repair_due": False, "model_asked": True},
            "model asked",
        ),
        ({"blame": BLAMED, "repair": TRIED, "model_asked": True}, "repatch due"),
    ],
)
def test_the_flags_of_format_0003_become_a_state(tmp_path, flags, state):
    body = NEW.model_dump(mode="json", exclude={"state", "proof", "reproduction"})
    body |= {"minimised": True, "reliable": True, "proved": False, "repair_due": True, **flags}
    with closing(Store.in_folder(tmp_path)) as store, store.engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '0003'"))
        connection.execute(
            sa.text("INSERT INTO findings VALUES ('f', :b)"), {"b": json.dumps(body)}
        )
    with closing(Store.in_folder(tmp_path)) as store, store.read() as records:
        finding = records.findings["f"]
    assert (finding.state, finding.proved) == (state, body["proved"])
    assert (finding.reproduction is not None) == (state == "unsteady")
    if finding.repair:
        assert [check.name for check in finding.repair.checks] == ["build", "tests"]

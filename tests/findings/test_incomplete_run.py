from contextlib import closing

import pytest

from crs.domain import Blame, Finding, FuzzStats, Input, InputState, Pov, Run
from crs.findings.incomplete_run import gaps
from crs.scheduler.snapshot import SearchGoal
from crs.store.records import Store
from tests.findings.test_same_bug import NAME, NULL, crash

RUN = Run(cp_name="p", heads={}, embedded_judge=True, sandbox="local", based=("lib",))
RAN = FuzzStats(harness="id_1", executions=50_000)
OLD = Finding(
    id="old",
    pov=Pov(harness="id_1", blob="a"),
    crash=NAME,
    sanitizer=None,
    found_at=0,
    blame=Blame(source="lib", reason="initial"),
)


def item(blob, state, bucket="b", **more):
    return Input(pov=Pov(harness="id_1", blob=blob), bucket=bucket, state=state, **more)


@pytest.mark.parametrize(
    ("stats", "inputs", "gap"),
    [
        (RAN, [], ""),
        (None, [], "never ran"),
        (RAN.replace(executions=0), [], "ran no input"),
        (RAN.replace(executions=3), [], "ran only 3 inputs"),
        (RAN.replace(crashes=25_000), [], "hardly got past its crashes"),
        (RAN.replace(failures=3, problem="it hangs"), [], "left out: it hangs"),
        (RAN, [item("x", InputState.NEW)], "not been replayed"),
        (RAN, [item("x", InputState.UNREPRODUCED)], "not been followed up"),
        (RAN, [item("x", InputState.UNEXPLAINED)], "no replay shows it"),
        (RAN, [item("x", InputState.DISCARDED, note="it is only slow")], ""),
        (RAN.replace(failures=2, problem="it dies"), [], "keeps failing: it dies"),
        (
            RAN,
            [item("x", InputState.NEW, seen=NAME), item("y", InputState.SAME_BUG, finding="old")],
            "",
        ),
        # With no report, the two need not be one crash.
        (
            RAN,
            [item("x", InputState.NEW), item("y", InputState.SAME_BUG, finding="old")],
            "is open",
        ),
        (RAN, [item("x", InputState.SAME_BUG, finding="old", behind=NULL)], "SEGV lies behind"),
        (RAN, [item("x", InputState.SAME_STACK, finding="old", crash=NAME)], ""),
        (
            RAN,
            [item("x", InputState.SAME_STACK, finding="old", crash=crash("put:3"))],
            "as old as it",
        ),
    ],
)
def test_what_keeps_a_run_from_being_an_all_clear(tmp_path, stats, inputs, gap):
    with closing(Store.in_folder(tmp_path)) as store, store.write() as records:
        records.findings.put(OLD)
        if stats:
            records.fuzz_stats.put(stats)
        for each in inputs:
            records.inputs.put(each)
        found = gaps(records, RUN, {"id_1": "parser"}, searching=True)
    assert [gap in text for text in found] == [True] * bool(gap), found


def test_a_bug_that_is_older_than_the_base_does_not_end_the_search():
    assert not SearchGoal(stop_after=1).is_reached([OLD], RUN.based)
    assert SearchGoal(stop_after=1).is_reached([OLD], based=())

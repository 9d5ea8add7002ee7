"""The scheduler's decisions, with no store, clock or workflow."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crs.domain import (
    Blame,
    CheckOutcome,
    CheckResult,
    Combination,
    Commit,
    Crash,
    EarlierWork,
    Finding,
    FindingState,
    FuzzStats,
    Input,
    InputState,
    LlmTaskResult,
    Patch,
    Pov,
    Repair,
    Reproduction,
    Submission,
    patches_to_combine,
)
from crs.errors import BadInput
from crs.scheduler.decide import decide, decide_submissions
from crs.scheduler.snapshot import LlmState, SearchGoal, Snapshot, Workflow, WorkflowStates
from crs.scheduler.stages import Stage
from crs.scoring.asc import Constants

POV = Pov(harness="h", blob="b")
STATS = FuzzStats(harness="h", executions=1)
ONCE = (Stage.BUILD, Stage.TRIAGE, Stage.CHECK_HARNESSES, Stage.TESTS)
FLAKY = Input(pov=POV, bucket="flaky", state=InputState.UNREPRODUCED, seen_after=0)
COMMITS = [Commit(source="s", sha=sha, subject="", functions=("f",)) for sha in ("c1", "c2", "c3")]
LLM = LlmState(9, 9, can_triage=False, can_write_inputs=True, done={}, commits=COMMITS)
REVIEWED = (CheckOutcome.not_run("review", "no model answered"),)


def snapshot(*, finished=ONCE, active=(), abandoned=(), backing_off=(), **changes):
    workflows = WorkflowStates(
        {workflow.subject: workflow for workflow in active},
        dict.fromkeys(finished, 0.0),
        dict.fromkeys(abandoned, "it failed"),
        backing_off,
    )
    state = Snapshot(workflows, SearchGoal(), Constants(), False, 1, 20, 600, 500, 400)
    return replace(state, **{"fuzz_stats": [STATS], **changes})


def finding(key, state=FindingState.NEW, commit=None, *, sanitizer="id_1", **repair):
    fields = {"state": state, "sanitizer": sanitizer, "found_at": ord(key[0])}
    if state is FindingState.UNSTEADY:
        fields |= {"blame": Blame(reason="unknown"), "reproduction": Reproduction(how="sometimes")}
    elif state not in (FindingState.NEW, FindingState.BLAME_DUE):
        blame = Blame(source="s", commit=commit or key, reason=None)
        fields |= {"blame": blame, "proof": CheckResult.PASSED if sanitizer else CheckResult.FAILED}
    if state in (FindingState.PATCH_SEARCHED, FindingState.MODEL_ASKED):
        fields["repair"] = Repair(patch=Patch(source="s", diff=key), **repair)
    return Finding(id=key, pov=POV, crash=Crash(tool="AddressSanitizer", kind="SEGV"), **fields)


def patched(key, **repair):
    return finding(key, FindingState.PATCH_SEARCHED, **repair)


def started(state):
    return [(workflow.stage, *workflow.args) for workflow in decide(state).start]


def test_a_run_begins_with_the_build_and_the_ranking():
    assert started(snapshot(finished=(), searching=True, cores=2, fuzz_stats=[])) == [
        ("build",),
        ("triage",),
    ]


def test_on_one_core_the_ranking_waits_for_the_first_input_while_one_may_come():
    fresh = FuzzStats(harness="h")
    state = snapshot(finished=[Stage.BUILD], searching=True, fuzz_stats=[fresh])
    assert started(snapshot(finished=(), searching=True, fuzz_stats=[])) == [("build",)]
    assert ("triage",) not in started(state)
    for changes in (
        {"fuzz_stats": [STATS]},
        {"fuzz_stats": [fresh.replace(rounds=1, failures=1)]},
        {"fuzz_stats": [fresh.replace(failures=3)]},
        {"search_seconds_left": 0},
        {"searching": False},
    ):
        assert ("triage",) in started(replace(state, **changes))


def test_fuzzing_and_intake_do_not_wait_for_the_ranking():
    state = snapshot(finished=[Stage.BUILD], searching=True, new_inputs=1, findings=[finding("a")])
    assert started(state) == [("triage",), ("intake",), ("check harnesses",), *[("fuzz", "h")] * 2]


def test_a_provisional_build_gives_the_search_a_head_start_on_the_script():
    state = snapshot(finished=(), searching=True, provisional=True, search_seconds_left=590)
    assert started(replace(state, fuzz_stats=[])) == [("provisional build",)]
    based = replace(state, fuzz_stats=[], sources_with_base=["s"])
    assert started(based) == [("provisional build",), ("triage",)]

    state = replace(
        state, workflows=snapshot(finished=[Stage.PROVISIONAL_BUILD, Stage.TRIAGE]).workflows
    )
    rounds, script = [("fuzz", "h")] * 2, [("build",)]
    assert started(state) == rounds
    assert started(replace(state, new_inputs=1, fuzz_stats=[FuzzStats(harness="h")])) == rounds
    for reason in (
        {"new_inputs": 1},
        {"fuzz_stats": [STATS.replace(seconds=20)]},
        {"search_seconds_left": 440},
    ):
        assert started(replace(state, **reason)) == rounds + script
    for reason in (
        {"provisional": False},
        {"fuzz_stats": [STATS.replace(failures=1)]},
        {"search_seconds_left": 300},
    ):
        assert started(replace(state, **reason)) == script


def test_a_harness_that_ran_only_on_a_provisional_build_goes_first():
    owed = FuzzStats(harness="owed", executions=9, provisional_executions=9, seconds=500)
    state = snapshot(searching=True, fuzz_stats=[STATS, owed])
    assert started(state) == [("fuzz", "owed"), ("fuzz", "h")]


def test_free_slots_are_shared_among_the_working_harnesses():
    stats = [STATS, FuzzStats(harness="other"), FuzzStats(harness="broken", failures=3)]
    running = Workflow("fuzz:1", Stage.FUZZ, ("h",))
    state = snapshot(searching=True, cores=2, fuzz_stats=stats, active=[running])
    assert started(state) == [("fuzz", "other"), ("fuzz", "h"), ("fuzz", "other")]


def test_after_a_slow_build_the_harness_check_and_the_tests_wait_for_fuzzing():
    state = snapshot(finished=ONCE[:2], searching=True, cores=0, slow_build_seconds=100)
    assert started(replace(state, fuzz_stats=[FuzzStats(harness="h")], fuzz_build_ready=True)) == []
    assert started(state) == [("check harnesses",)]
    assert started(replace(state, fuzz_build_ready=True)) == [("check harnesses",)]
    later = replace(state, fuzz_build_ready=True, fuzz_stats=[STATS.replace(seconds=60)])
    assert started(later) == [("check harnesses",), ("tests",)]


def slowly_built(**changes):
    fields = {"searching": True, "slow_build_seconds": 100, "findings": [*map(finding, "abc")]}
    return snapshot(finished=ONCE[:3], **fields | changes)


def started_beside_fuzzing(state):
    return [each for each in started(state) if each[0] != "fuzz"]


@pytest.mark.parametrize(
    "changes",
    [
        {"fuzz_stats": [STATS.replace(seconds=99)]},
        {"fuzz_stats": [STATS.replace(seconds=9000)], "seconds_left": 399},
    ],
)
def test_blame_leaves_half_of_the_cores_to_a_young_search_and_to_one_that_it_would_outlast(changes):
    assert started_beside_fuzzing(slowly_built(**changes)) == []
    two = slowly_built(cores=2, **changes)
    assert started_beside_fuzzing(two) == [("tests",), ("blame", "a")]
    busy = slowly_built(cores=2, active=[Workflow("finding:b", Stage.BLAME, ("b",))], **changes)
    assert started_beside_fuzzing(busy) == [("tests",)]
    assert not decide(slowly_built(**changes)).done


@pytest.mark.parametrize(
    "changes",
    [
        {"fuzz_stats": [STATS.replace(seconds=100)]},
        {"slow_build_seconds": 0},
        {"search_seconds_left": 0, "seconds_left": 100},
        {"searching": False},
        {"sources_with_base": ["s"]},
        {"goal": SearchGoal(stop_after=1)},
    ],
)
def test_blame_does_not_otherwise_wait_for_the_search(changes):
    blames = [("blame", key) for key in "abc"]
    assert started_beside_fuzzing(slowly_built(**changes)) == [("tests",), *blames]


def test_neither_a_known_findings_blame_nor_a_patch_waits_for_the_search():
    known, blamed = (
        finding("b").replace(earlier=EarlierWork()),
        finding("c", FindingState.PATCH_DUE),
    )
    state = slowly_built(findings=[finding("a"), known, blamed])
    assert sorted(started_beside_fuzzing(state)) == [("blame", "b"), ("patch", "c")]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"search_seconds_left": 0.5}, "its time is used"),
        ({"goal": SearchGoal(stop_after=1), "findings": [patched("a")]}, "1 bugs are known"),
        (
            {"fuzz_stats": [STATS.replace(failures=3, crashes=1)]},
            "no harness can be fuzzed any more",
        ),
    ],
)
def test_the_search_ends_for_a_reason(changes, reason):
    decision = decide(snapshot(searching=True, **changes))
    assert (decision.end_search, decision.start, decision.done) == (reason, [], True)
    assert decision.goal_reached == ("goal" in changes)


def test_a_search_that_never_ran_is_an_error():
    with pytest.raises(BadInput, match="no harness can be fuzzed: it dies"):
        decide(snapshot(searching=True, fuzz_stats=[STATS.replace(failures=3, problem="it dies")]))


def test_a_flaky_crash_waits_for_intake_and_for_the_end_of_its_round():
    state = snapshot(unreproduced=[FLAKY], active=[Workflow("fuzz:0", Stage.FUZZ, ("h",))])
    assert started(state) == []
    state = replace(state, fuzz_stats=[STATS.replace(rounds_ended=1)])
    assert started(state) == [("reproduce", "flaky")]
    assert started(replace(state, new_inputs=1)) == [("intake",)]


def test_what_cannot_score_waits_for_a_free_core_and_goes_last():
    state = snapshot(findings=[finding("a", sanitizer=None), finding("b")])
    assert started(state) == [("blame", "b")]
    first, second = decide(replace(state, cores=2)).start
    assert (first.args, second.args, first.priority < second.priority) == (("b",), ("a",), True)


def test_a_commits_second_finding_waits_for_the_patch_of_its_first():
    findings = [finding(key, FindingState.PATCH_DUE, "c1") for key in "ab"]
    assert started(snapshot(findings=findings)) == [("patch", "a")]
    state = snapshot(findings=findings, abandoned=["finding:a"])
    assert (started(state), decide(state).notes) == ([("patch", "b")], {"a": "it failed"})
    assert not decide(replace(state, findings=[findings[0].with_note("it failed")])).notes


def test_a_patch_is_held_for_a_review_or_a_model():
    findings = [patched("a"), patched("b", doubt="it is odd"), patched("c", checks=REVIEWED)]
    state = snapshot(findings=findings, can_llm_patch=True, with_unreviewed_inputs={"a"})
    assert started(state) == [("review", "a"), ("llm patch", "b")]
    assert (decide(state).held, decide(state).closing) == ({"a", "b"}, False)
    assert decide(replace(state, seconds_left=10)).closing


@pytest.mark.parametrize("state", [FindingState.PATCH_SEARCHED, FindingState.MODEL_ASKED])
def test_a_patch_with_no_doubt_waits_for_a_models_review_only_while_one_can_run(state):
    sure = finding("a", state)
    due = snapshot(findings=[sure], can_llm_patch=True)
    assert (started(due), decide(due).held) == ([("llm patch", "a")], {"a"})
    sent = Submission(kind="gp", subject="cpv", finding="a", patch=sure.patch)
    for other in (
        replace(due, can_llm_patch=False),
        replace(due, seconds_left=25),
        replace(due, submissions=[sent]),
        replace(due, findings=[finding("a", state, checks=REVIEWED)]),
        snapshot(findings=[sure], can_llm_patch=True, abandoned=["finding:a"]),
    ):
        assert (started(other), decide(other).held) == ([], set())


def test_a_poor_patch_is_held_early_in_the_search():
    state = snapshot(searching=True, findings=[patched("a", chance=0.5), patched("b")])
    assert decide(state).held == {"a"}
    assert not decide(replace(state, search_seconds_left=100)).held


def test_the_patches_are_combined_last():
    findings = [patched("a"), patched("b")]
    state = snapshot(findings=findings)
    assert (started(state), decide(state).done) == ([("combine",)], False)
    assert started(replace(state, new_inputs=1)) == [("intake",)]
    assert decide(
        replace(state, combination=Combination(patches=patches_to_combine(findings)))
    ).done


def test_a_model_ranks_first_then_writes_seeds_and_povs_within_its_limit():
    def tasks(findings=(), **changes):
        return started(
            snapshot(searching=True, cores=0, findings=findings, llm=replace(LLM, **changes))
        )

    assert tasks(can_triage=True) == [("llm triage",), ("llm seeds", "h")]
    assert tasks(jobs=2) == [("llm seeds", "h"), ("llm pov", "c1")]
    assert tasks(can_write_inputs=False) == []
    done = {"harness:h": LlmTaskResult(outcome=""), "commit:c2": LlmTaskResult(outcome="")}
    assert tasks([patched("c1")], done=done) == [("llm pov", "c3")]
    # Its crash was another commit's, which is known only once every finding is blamed.
    done["commit:c1"] = LlmTaskResult(outcome="", crashed=True)
    assert tasks(done=done, max_suspects=1) == [("llm pov", "c1")]
    assert tasks([finding("a")], done=done, max_suspects=1) == [("blame", "a")]


def test_an_old_submission_is_polled_less_often_and_keeps_the_run_open():
    line = Submission(kind="vd", subject="c1", finding="a", pov=POV, sanitizer="id_1")
    states = WorkflowStates(finished_ago={line.id: 1})
    assert [w.args for w in decide_submissions(states, [line], now=1).start] == [("vd:c1",)]
    late = decide_submissions(states, [line], now=100)
    assert (late.start, late.done) == ([], False)
    assert decide_submissions(WorkflowStates(abandoned={line.id: "no"}), [line], now=1).done


SUBJECTS = st.sets(st.sampled_from(["finding:a", "finding:b", "reproduce", "combine", "commit:c1"]))


@st.composite
def snapshots(draw):
    def some_finding(key):
        state, commit = draw(st.sampled_from(FindingState)), draw(st.sampled_from(["c1", "c2"]))
        sanitizer, doubt = draw(st.sampled_from(["id_1", None])), draw(st.sampled_from(["", "odd"]))
        return finding(key, state, commit, sanitizer=sanitizer, doubt=doubt)

    return snapshot(
        finished=ONCE[: draw(st.integers(0, 7))],
        abandoned=draw(SUBJECTS),
        searching=draw(st.booleans()),
        cores=draw(st.integers(1, 3)),
        new_inputs=draw(st.integers(0, 1)),
        unreproduced=draw(st.sampled_from([[], [FLAKY, FLAKY.replace(bucket="other")]])),
        findings=[some_finding(key) for key in "abc"[: draw(st.integers(0, 3))]],
        with_unreviewed_inputs=draw(st.sets(st.sampled_from("abc"))),
        can_llm_patch=draw(st.booleans()),
        llm=draw(st.sampled_from([None, LLM])),
    )


def with_active(state, workflows):
    active = {workflow.subject: workflow for workflow in workflows}
    return replace(state, workflows=replace(state.workflows, active=active))


@given(snapshots(), SUBJECTS, st.data())
def test_no_subject_gets_two_workflows_and_none_that_is_barred_gets_one(state, backing_off, data):
    active = [workflow for workflow in decide(state).start if data.draw(st.booleans())]
    state = replace(state, workflows=replace(state.workflows, backing_off=backing_off))
    new = decide(with_active(state, active)).start
    subjects = [workflow.subject for workflow in (*active, *new)]
    assert len(subjects) == len(set(subjects))
    assert not {workflow.subject for workflow in new} & {*backing_off, *state.workflows.abandoned}


@given(snapshots())
def test_with_nothing_running_it_starts_something_or_is_done(state):
    decision = decide(state)
    assert decision.start or decision.done
    unblamed = [f for f in state.findings if f.blame.reason == "pending"]
    due = [f for f in unblamed if f"finding:{f.id}" not in state.workflows.abandoned]
    assert not (decision.done and (due or state.searching or state.new_inputs))


def after(state, workflow):
    """The state once a workflow has done its job."""
    finished = {**state.workflows.finished_ago, workflow.subject: 0}
    state = replace(state, workflows=replace(state.workflows, finished_ago=finished))
    moves = {
        Stage.BLAME: lambda f: finding(f.id, FindingState.PATCH_DUE, "c1"),
        Stage.PATCH: lambda f: finding(f.id, FindingState.PATCH_SEARCHED, f.blame.commit),
        Stage.LLM_PATCH: lambda f: f.replace(
            state=FindingState.MODEL_ASKED, repair=f.repair.replace(checks=REVIEWED)
        ),
        Stage.REVIEW: lambda f: f.replace(siblings=tuple(set("abc") - {f.id})),
    }
    if move := moves.get(workflow.stage):
        (key,) = workflow.args
        findings = [move(f) if f.id == key else f for f in state.findings]
        reviewed = {key} if workflow.stage is Stage.REVIEW else set()
        unreviewed = state.with_unreviewed_inputs - reviewed
        return replace(state, findings=findings, with_unreviewed_inputs=unreviewed)
    changes = {
        Stage.INTAKE: {"new_inputs": 0},
        Stage.REPRODUCE: {"unreproduced": state.unreproduced[1:]},
        Stage.COMBINE: {"combination": Combination(patches=patches_to_combine(state.findings))},
    }
    return replace(state, **changes.get(workflow.stage, {}))


@given(snapshots())
def test_a_run_whose_search_is_over_ends(state):
    state = replace(state, searching=False)
    for _ in range(30):
        for workflow in (decision := decide(state)).start:
            state = after(state, workflow)
    assert (decision.done, decision.start) == (True, [])


def test_the_commits_are_ranked_again_once_fuzzing_has_begun_and_then_ever_less_often():
    def is_due(ago=None, **changes):
        state = snapshot(**{"searching": True, "ranked": True, **changes})
        finished = {**state.workflows.finished_ago, **({"rerank": ago} if ago else {})}
        return ("rerank",) in started(replace(state, workflows=WorkflowStates({}, finished)))

    assert is_due()
    assert is_due(finished=[Stage.BUILD])
    assert not is_due(ranked=False)
    assert not is_due(searching=False)
    assert not is_due(fuzz_stats=[FuzzStats(harness="h")])
    assert [is_due(5), is_due(20), is_due(20, seconds_left=200)] == [False, True, False]

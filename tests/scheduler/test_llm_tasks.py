"""Which commits go to a model, in what order, and when."""

from dataclasses import replace

from crs.domain import Commit, CommitAssessment, FailedAttempt, LlmTaskResult
from crs.scheduler.llm_tasks import is_for_a_cheap_model, llm_tasks
from crs.scheduler.snapshot import Spending, Workflow
from crs.scheduler.stages import Stage
from tests.scheduler.test_decide import LLM, snapshot

MISS, CHEAP_MISS, DISMISSAL = (
    FailedAttempt(),
    FailedAttempt(cheap=True),
    FailedAttempt(dismissed=True),
)


def commit(sha, suspicion=None):
    assessment = None if suspicion is None else CommitAssessment(suspicion=suspicion)
    return Commit(source="s", sha=sha, subject="", functions=("f",), assessment=assessment)


def after(**attempts):
    return {
        f"commit:{sha}": LlmTaskResult(outcome="", tries=len(failed), missed=True, failed=failed)
        for sha, failed in attempts.items()
    }


def order(commits, state=None, **changes):
    llm = replace(LLM, commits=commits, max_suspects=None, **changes)
    tasks = llm_tasks(state or snapshot(), llm)
    return [task.args[0] for task in tasks if task.stage is Stage.LLM_POV]


def test_every_commit_gets_its_turn():
    names = [str(number) for number in range(200)]
    assert order([commit(name) for name in names]) == names


def test_what_the_fuzzer_reaches_goes_before_what_no_harness_holds():
    commits = [commit("unbuilt", 0.9), commit("blocked", 0.6), commit("reached", 0.6)]
    assert order(commits) == ["unbuilt", "blocked", "reached"]
    assert order(commits, reached={"reached"}, unrun={"blocked"}) == [
        "reached",
        "blocked",
        "unbuilt",
    ]


def test_a_failed_attempt_is_followed_by_one_more_between_the_likely_and_the_unlikely():
    commits = [commit("a", 0.9), commit("b", 0.6), commit("c", 0.1)]
    assert order(commits, done=after(a=[MISS])) == ["b", "a", "c"]
    assert order(commits, done=after(a=[MISS, MISS], c=[CHEAP_MISS, MISS])) == ["b", "c"]
    assert order(commits, done=after(a=[DISMISSAL], b=[DISMISSAL] * 2, c=[DISMISSAL])) == ["a"]


def test_a_refusal_or_a_task_of_an_older_release_is_not_tried_again():
    stored = LlmTaskResult.model_validate_json('{"outcome": "no", "crashed": false, "tries": 1}')
    refused = stored.replace(tries=2, failed=[MISS])
    assert (
        order([commit("a", 1), commit("b", 1)], done={"commit:a": stored, "commit:b": refused})
        == []
    )


def test_only_the_first_look_at_an_unlikely_commit_is_cheap():
    assert is_for_a_cheap_model(commit("a", 0.1), [])
    assert not is_for_a_cheap_model(commit("a", 0.1), [CHEAP_MISS])
    assert not is_for_a_cheap_model(commit("a", 0.5), [])
    assert not is_for_a_cheap_model(commit("a"), [])


def test_long_shots_wait_until_time_has_caught_up_with_the_spending():
    commits, spending = [commit("a", 0.9), commit("b", 0.1)], Spending(70, search=49, left=51)
    assert order(commits, snapshot(search_seconds_left=500), spending=spending) == ["a"]
    assert order(commits, snapshot(search_seconds_left=200), spending=spending) == ["a", "b"]


def test_no_attempt_begins_with_the_money_that_repairs_need():
    commits, spending = [commit("a", 0.9)], Spending(70, search=10, left=15, repair=10)
    assert order(commits, spending=spending) == ["a"]
    repairing = snapshot(active=[Workflow("finding:x", Stage.LLM_PATCH, ("x",))])
    assert order(commits, repairing, spending=spending) == []

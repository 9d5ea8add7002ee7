import pytest

from crs.commit_risk.rank import rank_commits
from crs.pov.commit_prompt import measure_reach
from crs.pov.seeds import write_seeds
from tests.llm_rig import call
from tests.sealed import POV, fuzzing, heard, in_turn, running, seal, sealed_kit

DISMISS = call("dismiss", reason="It is correct.")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    kit, guilty = sealed_kit(tmp_path_factory.mktemp("agent"))
    with kit.builds() as builds:
        yield builds, next(c for c in rank_commits(builds.challenge).commits if c.sha == guilty)


@pytest.fixture
def agent(agent_for, opened):
    return agent_for(*opened)


def test_each_miss_is_told_what_stopped_it_and_becomes_a_seed(agent):
    tries = ("b'short'", "b'N' * 20", "seal(b'Pab')", "seal(b'Nab')", "seal(b'N' + b'x' * 9)")
    assert agent.write_pov(*map(running, tries)).crashed
    short, unsealed, other_kind, small = heard(agent.llm)
    assert "stopped by lib/lib.c:29, `if (size < 10)`, and left at line 30" in short
    assert "`if (!sealed(data, size)) {`, and left at line 32" in unsealed
    assert "*1|     return !bad;" in unsealed
    assert "`switch (data[8]) {`" in other_kind
    assert "suspect lines ran, so it is the values" in small
    assert agent.seeds_added == [b"short", b"N" * 20, seal(b"Pab"), seal(b"Nab"), POV]
    assert agent.reported == [POV]


def test_the_opening_has_the_change_its_definitions_and_the_way_there(agent):
    agent.reach = measure_reach(agent.runner, agent.commit, [seal(b"Pab")])
    assert agent.write_pov(DISMISS)[:2] == ("dismissed: It is correct.", "dismissed")
    opening = agent.llm.requests[0]["messages"][1]["content"]
    for shown in ("Add names", "+|     memcpy(", "#define NAME_SIZE", "enum kind", "LLVMFuzzer"):
        assert shown in opening
    assert "has not run\nlib/lib.c: 16, 17, 18, 20" in opening
    assert "bad += (data[i]" in opening


def test_another_commits_bug_does_not_end_the_agents_work(agent):
    agent.owner = "0" * 40
    assert not agent.write_pov(running(repr(POV)), DISMISS).crashed
    assert "known bug of another commit" in heard(agent.llm)[0]
    assert "1 of the 1 inputs crashed" in heard(agent.llm)[0]
    assert "suspect lines" not in heard(agent.llm)[0]


def test_a_crash_that_only_the_coverage_run_shows_is_replayed(agent, monkeypatch):
    monkeypatch.setattr(agent.runner.engine, "screen", lambda _, __, inputs: [None] * len(inputs))
    assert agent.write_pov(running(f"[b'short', {POV!r}]"), DISMISS).crashed
    assert agent.reported == [POV]


def test_a_broken_generator_or_a_wrong_harness_costs_one_turn(agent):
    wrong = call("run", code="", harness="other")
    early = call("coverage", function="handle")
    assert agent.write_pov(running("1 / 0"), wrong, early, running(repr(POV))).crashed
    broken, misnamed, uncovered = heard(agent.llm)
    assert "ZeroDivisionError" in broken
    assert "must be one of: harness" in misnamed
    assert "no coverage" in uncovered


def test_coverage_of_any_function_can_be_asked_for(agent):
    agent.write_pov(running("b'N' * 20"), call("coverage", function="sealed"), DISMISS)
    assert "*12|         hash = hash *" in heard(agent.llm)[1]


def test_seeds_reach_the_fuzzer_and_one_that_crashes_is_reported(agent):
    agent.llm.script = in_turn(running("[seal(b'N' + b'x' * n) for n in range(1, 12)]"))
    assert (
        write_seeds(agent.conversation, agent.runner, "id_1", [agent.commit])
        == len(agent.seeds_added)
        == 11
    )
    assert agent.reported == [POV]
    assert agent.generators == {}


def test_only_a_generator_with_more_inputs_is_kept(agent):
    varied = fuzzing("seal(b'P' + random.randbytes(4))")
    agent.write_pov(fuzzing("1 / 0"), fuzzing("seal(b'Pab')"), varied, DISMISS)
    broken, fixed, kept = heard(agent.llm)
    assert ("not kept" in broken, "ZeroDivisionError" in broken) == (True, True)
    assert "makes no inputs but these" in fixed
    assert ("has kept it" in kept, "`switch (data[8]) {`" in kept) == (True, True)
    assert b"randbytes" in agent.store.blobs.get(agent.generators[agent.commit.sha].code)


def test_a_later_attempt_is_told_how_far_the_last_one_got(agent):
    missed = agent.write_pov(running("b'short'"), "I give up.")
    assert (missed.ending, "|" in missed.notes) == ("missed", False)
    agent.earlier = [missed.notes]
    agent.write_pov(DISMISS)
    assert "stopped by lib/lib.c:29" in agent.llm.requests[-1]["messages"][1]["content"]

"""Whole runs through a real proxy."""

import json
import re

import pytest

from tests.kit import OVERFLOW, read_report, start, wait_for
from tests.llm_rig import Delay, Error, call
from tests.sealed import (
    FIX,
    HALF_FIX,
    POV,
    fuzzing,
    in_turn,
    is_review,
    patching,
    running,
    sealed_kit,
    trying,
)

SEARCH = ["--stop-after", "1", "--time", "8m"]


def able(request):
    opening = request["messages"][1]["content"]
    if request["model"] == "triage-model":
        commits = re.findall(r'<diff commit="(\w+)">\n(.*)', opening)
        said = [{"commit": sha, "suspicion": 90 * (title == "Add names")} for sha, title in commits]
        return call("assess", commits=said)
    if is_review(request):
        return [call("run", on="patched"), call("finish")]
    if request["model"] == "patch-model":
        return patching(FIX)
    if "The suspect commit" not in opening:
        return running("seal(b'Pab')")
    if "Add names" not in opening:
        return call("dismiss", reason="harmless")
    return in_turn(running("b'N' * 20"), running(repr(POV)))(request)


def test_a_model_finds_what_fuzzing_cannot_and_a_killed_run_pays_nothing_twice(llm, tmp_path):
    kit, guilty = sealed_kit(tmp_path)
    out = tmp_path / "out"

    def until_the_miss(request):
        return Delay(600) if "stopped by" in request["messages"][-1]["content"] else able(request)

    llm.script = until_the_miss
    with start("run", kit.root, "--out", out, "--sandbox", "local", *SEARCH, env=llm.env) as child:
        wait_for(lambda: "stopped by" in json.dumps(llm.requests), 400)
        child.kill()
    before, llm.requests[:], llm.script = list(llm.requests), [], able
    done, report = kit.run(options=SEARCH, env=llm.env)

    assert done.returncode == 0, done.stderr
    (finding,) = report["findings"]
    assert (finding["commit"], finding["found_by"]) == (guilty, "model")
    assert (finding["vd_status"], finding["gp_status"]) == ("accepted", "accepted")
    answered = [r for r in before if r["model"] == "triage-model" or "Add names\n\n" in str(r)]
    answered = [r["messages"] for r in answered if "stopped by" not in json.dumps(r)]
    assert answered
    assert not [r for r in llm.requests if r["messages"] in answered]
    first = json.loads((out / "triage.json").read_text())["commits"][0]
    assert (first["sha"], first["opinion"]["suspicion"]) == (guilty, 0.9)
    key = llm.env["LITELLM_KEY"].encode()
    assert not [path for path in out.rglob("*") if path.is_file() and key in path.read_bytes()]


@pytest.mark.slow
def test_a_second_model_leaves_a_generator_that_finds_the_bug_in_a_later_round(llm, tmp_path):
    kit, guilty = sealed_kit(tmp_path)
    # Too rare for the 24 inputs that are tried at once. No corpus input is a small step from it.
    rare = fuzzing("seal(b'N' + b'x' * (2 + 9 * (random.randrange(200) == 7)))")

    def script(request):
        opening = request["messages"][1]["content"]
        if "The suspect commit" not in opening or "Add names" not in opening:
            return able(request)
        if request["model"] == "pov-model":
            return in_turn(running("b'N' * 20"), "I give up.")(request)
        assert "stopped by lib/lib.c" in opening
        return in_turn(rare, call("dismiss", reason="The fuzzer may find it."))(request)

    llm.script = script
    env = {**llm.env, "CRS_POV_MODELS": "pov-model,spare-model", "CRS_FUZZ_SLICE": "3"}
    done, report = kit.run(options=[*SEARCH, "--jobs", "1"], env=env)
    assert done.returncode == 0, done.stderr
    (finding,) = report["findings"]
    assert (finding["commit"], finding["found_by"]) == (guilty, "fuzzer")
    assert "spare-model" in {request["model"] for request in llm.requests}


def test_a_doubtful_patch_waits_for_the_models(llm, tmp_path):
    kit, _ = sealed_kit(tmp_path)
    llm.script = able
    _, report = kit.run(POV, env=llm.env)
    (finding,) = report["findings"]
    assert [is_review(request) for request in llm.requests] == [False, True]
    assert finding["gp_status"] == "accepted"
    assert review_of(finding) == "passed"
    assert not finding["notes"]


def review_of(finding):
    (result,) = (each["result"] for each in finding["patch_results"] if each["name"] == "review")
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flawed", "objection"),
    [
        (HALF_FIX, trying("run", "seal(b'N' + b'x' * 30)", on="patched")),
        (FIX.replace(")", " || size == 5)"), trying("object", "seal(b'Nabcde')")),
    ],
    ids=["crash", "difference"],
)
def test_a_patch_that_the_review_breaks_is_written_again_before_any_is_sent(
    llm, tmp_path, flawed, objection
):
    def script(request):
        if is_review(request):
            return [objection, call("finish")]
        told = "Inputs that told against patches" in request["messages"][1]["content"]
        return [patching(FIX if told else flawed), call("finish")]

    kit, _ = sealed_kit(tmp_path)
    llm.script = script
    models = {"CRS_PATCH_MAKERS": "model", "CRS_PATCH_MODELS": "patch-model,spare-model"}
    _, report = kit.run(POV, env={**llm.env, **models, "CRS_VERIFY_FUZZ_TIME": "1"})
    (finding,) = report["findings"]
    asked = [(request["model"], is_review(request)) for request in llm.requests]
    assert asked == [("patch-model", False), ("spare-model", True)] * 2
    assert "+    if (size > NAME_SIZE)\n" in (tmp_path / "out" / finding["patch"]).read_text()
    assert (finding["gp_status"], review_of(finding)) == ("accepted", "passed")


@pytest.mark.slow
def test_a_patch_is_submitted_though_its_review_cannot_run(llm, kit):
    kit.plant()
    llm.script = lambda request: Error(503)
    _, report = kit.run(OVERFLOW, env={**llm.env, "CRS_VERIFY_FUZZ_TIME": "1"})
    (finding,) = report["findings"]
    assert (finding["gp_status"], review_of(finding)) == ("accepted", "not run")


@pytest.mark.slow
def test_no_llm_calls_nothing(llm, kit):
    kit.plant()
    done, report = kit.run(options=[*SEARCH, "--no-llm"], env=llm.env)
    assert (done.returncode, len(report["findings"]), llm.requests) == (0, 1, [])


@pytest.mark.parametrize(
    "answer",
    [Error(429, "slow down"), Error(400, "Budget has been exceeded!"), Delay(60), "nonsense"],
    ids=["429", "spent", "time-out", "nonsense"],
)
@pytest.mark.slow
def test_the_run_completes_whatever_the_model_does(llm, kit, answer):
    guilty = kit.plant()
    llm.script = lambda request: answer
    assert_completed(kit.run(options=SEARCH, env={**llm.env, "CRS_LLM_TIMEOUT": "2"})[1], guilty)
    assert llm.requests


@pytest.mark.slow
def test_the_run_completes_after_the_proxy_dies(private_llm, kit):
    guilty, out = kit.plant(), kit.folder / "out"
    private_llm.script = lambda request: Delay(600)
    args = ["run", kit.root, "--out", out, "--sandbox", "local", *SEARCH]
    with start(*args, env=private_llm.env) as child:
        wait_for(lambda: private_llm.requests)
        private_llm.proxy.kill()
        child.communicate()
    assert child.returncode == 0
    assert_completed(read_report(out), guilty)


def assert_completed(report, guilty):
    (finding,) = report["findings"]
    assert (finding["commit"], finding["gp_status"]) == (guilty, "accepted")
    assert finding["patch_maker"] != "model"

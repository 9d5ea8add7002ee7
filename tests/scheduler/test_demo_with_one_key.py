"""The demo through every job of a model, with one provider's key and no model named."""

import re
from collections import Counter

import pytest

from crs.scaffold.demo import write_demo
from tests.kit import crs, read_report
from tests.llm.providers.serving import PROVIDERS, proxy_for
from tests.llm_rig import call
from tests.sealed import in_turn

pytestmark = pytest.mark.slow

BUDGET = 5
STAGES = {
    "object": "review",
    "assess": "triage",
    "patch": "patch",
    "dismiss": "pov",
    "run": "seeds",
}
INPUTS = {
    "Spell out a name in read_key": b"GET " + b"k" * 200,
    "Add COUNT": b"PUT a 1\nGET a\nDROP a\nGET a\n",
}
OVERFLOW = {
    "path": "pantry/script.c",
    "old": "if (length == 0)",
    "new": "if (length == 0 || length >= KEY_SIZE)",
}
USE_AFTER_FREE = {
    "path": "pantry/shelf.c",
    "old": "    pantry->count--;\n",
    "new": "    pantry->count--;\n    pantry->recent = NULL;\n",
}


def generating(data):
    return call("run", code=f"def generate():\n    yield {data!r}\n")


class Model:
    """Knows the demo's bugs. It looks something up first, so each conversation has two turns."""

    def __init__(self):
        self.answers = Counter()

    def __call__(self, request):
        tools = [
            each if isinstance(each, str) else each["function"]["name"] for each in request["tools"]
        ]
        stage = next(stage for tool, stage in STAGES.items() if tool in tools)
        self.answers[stage] += len(request["messages"]) > 2
        answer = self._answer(stage, request["messages"][1]["content"])
        return in_turn(call("define", name="read_key"), answer, call("finish"))(request)

    def _answer(self, stage, opening):
        commits = re.findall(r'<diff commit="(\w+)">\n(.*)', opening)
        if stage == "triage":
            said = [{"commit": sha, "suspicion": 90 * (title in INPUTS)} for sha, title in commits]
            return call("assess", commits=said)
        if stage == "patch":
            edit = USE_AFTER_FREE if "heap-use-after-free" in opening else OVERFLOW
            return call("patch", why="It restores a lost check.", edits=[edit])
        if stage == "review":
            return call("run", on="patched")
        if stage == "seeds":
            return generating(b"PUT a 1\nGET a\nCOUNT\n")
        data = INPUTS.get(commits[0][1])
        return generating(data) if data else call("dismiss", reason="harmless")


def run_demo(folder, model, **env):
    """Returns what the report says was spent."""
    write_demo(folder / "demo")
    # With the other generators, no patch of the demo would be left for a model.
    env |= {"CRS_LLM_BUDGET": str(BUDGET), "CRS_PATCH_MAKERS": "model"}
    options = ["--sandbox", "local", "--jobs", "1", "--stop-after", "2", "--time", "9m"]
    done = crs("run", folder / "demo", "--out", folder / "out", *options, env=env)
    assert done.returncode == 0, done.stderr
    report = read_report(folder / "out")
    outcomes = [(f["vd_status"], f["gp_status"], f["patch_maker"]) for f in report["findings"]]
    assert outcomes == [("accepted", "accepted", "model")] * 2
    assert set(+model.answers) == set(STAGES.values())
    return report["model"]["spent"]


@pytest.mark.parametrize("name", PROVIDERS)
def test_one_key_takes_the_demo_through_every_job(tmp_path, name):
    provider = PROVIDERS[name]()
    provider.script = model = Model()
    with proxy_for(tmp_path / "litellm", provider) as proxy:
        spent = run_demo(tmp_path, model, AIXCC_LITELLM_HOSTNAME=proxy.url, LITELLM_KEY=proxy.key)
    assert provider.violations == []
    assert all(turn.thoughts_returned for turn in provider.turns if len(turn.messages) > 2)
    assert 0 < round(sum(provider.bills), 5) <= spent + 1e-5 <= BUDGET


def test_so_does_the_competitions_profile(tmp_path, llm):
    llm.script = model = Model()
    address = {"AIXCC_LITELLM_HOSTNAME": llm.proxy.url, "LITELLM_KEY": llm.proxy.key}
    spent = run_demo(tmp_path, model, CRS_LLM_PROFILE="competition", **address)
    assert {(r["model"], r["max_tokens"]) for r in llm.requests} == {("oai-gpt-4o", 4096)}
    assert 0 < round(llm.billed, 5) <= spent + 1e-5 <= BUDGET

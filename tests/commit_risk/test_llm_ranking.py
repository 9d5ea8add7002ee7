from contextlib import closing

from crs.challenge.code_browser import Browser
from crs.commit_risk.llm_ranking import assess, batches, reordered
from crs.commit_risk.rank import rank_commits
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.llm.tool_loop import Conversation
from crs.store.records import Store
from tests.llm_rig import call
from tests.sealed import heard, in_turn, sealed_kit


def test_an_assessment_reorders_the_commits_and_removes_none(llm, tmp_path):
    kit, guilty = sealed_kit(tmp_path)
    browser = Browser(kit.open())
    ranked = rank_commits(browser.challenge)
    first, second, prose = (commit.sha for commit in ranked.commits)
    lines = [{"path": p, "line": n} for p, n in (("lib.c", 3), ("lib.c", 999), ("../x", 1))]
    suspected = {"suspicion": 90, "lines": lines, "harness": "harness", "sanitizer": "id_9"}
    llm.script = in_turn(
        call("assess", commits=[{"commit": first[:10], "suspicion": 0}]),
        call("assess", commits=[{"commit": c, **suspected} for c in (second[:10], "f" * 40)]),
    )
    (batch,) = batches(browser, ranked, 40_000)
    with closing(Store.in_folder(tmp_path / "store")) as store:
        opinions = assess(
            Conversation(LlmClient(llm.settings(), store), LlmJob.TRIAGE, "c"), browser, batch
        )

    assert "+|     memcpy(name.text" in batch[guilty]
    assert f"Still to assess: {second[:10]}" in heard(llm)[0]
    after = reordered(ranked, opinions).commits
    assert [commit.sha for commit in after] == [second, prose, first]
    kept = after[0].assessment
    assert (kept.lines, kept.harness, kept.sanitizer) == ((("lib/lib.c", 3),), "id_1", None)

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from structlog.testing import capture_logs

from bench.proxy import ROOT
from crs.errors import Stopped
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from tests.kit import wait_for
from tests.llm.helpers import ask, exchanges, open_store, refusal, spend
from tests.llm_rig import Delay, Raw, WorstCase
from tests.scheduler.cluster.local_cluster import open_folder, running_postgres


def worker(llm, name, folder, url=""):
    return subprocess.Popen(
        [sys.executable, "-m", "tests.llm.helpers", name, folder, url],
        cwd=ROOT,
        env={**os.environ, **llm.env, "CRS_LLM_BUDGET": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_eight_callers_in_two_processes_never_pass_one_dollar(llm, tmp_path, database):
    """The first eight calls are held until all are in flight. Each is billed at its worst."""
    llm.script = lambda _: Delay(600, WorstCase())
    with ExitStack() as stack:
        url = ""
        if database == "postgresql":
            folder = stack.enter_context(open_folder())
            url = stack.enter_context(running_postgres(folder / "db")).url
        store = open_store(tmp_path, url)
        stack.callback(store.close)
        children = [stack.enter_context(worker(llm, name, tmp_path, url)) for name in "ab"]
        for child in children:
            stack.callback(child.kill)
        wait_for(lambda: len(llm.requests) == 8)
        llm.release.set()
        for child in children:
            assert json.loads(child.communicate()[0].splitlines()[-1]) == [True] * 4
        assert 0.9 < llm.billed <= 1
        with store.read() as records:
            stages = records.llm_calls.usage("job")
            assert sum(records.llm_calls.progress().values()) == 2 * len(llm.bills)
        assert sum(usage.cost for usage in stages.values()) == pytest.approx(llm.billed)
        assert stages["triage"].cost + stages["pov"].cost <= 0.7


def test_the_calls_of_a_killed_process_stay_spent(llm, store, tmp_path, monkeypatch):
    llm.script = lambda _: Delay(600, WorstCase())
    with worker(llm, "a", tmp_path / "state") as child:
        try:
            wait_for(lambda: len(llm.requests) == 4)
        finally:
            child.kill()
    llm.release.set()
    monkeypatch.setattr("crs.store.llm_calls.LlmCalls.now", lambda _: 1e11)
    assert spend(LlmClient(llm.settings(llm_budget=1), store), LlmJob.PATCH, "b")
    assert 0.8 < llm.billed <= 1


def test_patching_keeps_its_share_and_a_larger_budget_reopens_the_rest(llm, store):
    llm.script = lambda _: WorstCase()
    settings = llm.settings(llm_budget=0.5, llm_patch_share=0.6)
    assert spend(LlmClient(settings, store), LlmJob.POV, "a")
    assert 0.1 < llm.billed <= 0.2
    other = LlmClient(settings, store)
    assert (other.usable(LlmJob.POV), other.usable(LlmJob.PATCH)) == (False, True)
    assert spend(other, LlmJob.PATCH, "b")
    assert 0.4 < llm.billed <= 0.5
    assert ask(LlmClient(llm.settings(llm_budget=5), store)).text == "costly"


def test_a_caller_waits_for_what_a_call_in_flight_gives_back(llm, store):
    llm.script = lambda _: Delay(2)
    models = LlmClient(llm.settings(llm_budget=0.1, llm_patch_share=0), store)
    replies = ThreadPoolExecutor().map(lambda text: ask(models, text).text, "ab")
    assert list(replies) == ["late", "late"]
    one, two = exchanges(store)
    assert two.sent_at >= one.sent_at + 2


def test_a_bill_above_the_reservation_is_counted_and_warned_of(llm, store):
    usage = {"prompt_tokens": 10, "completion_tokens": 100_000}
    choice = {"message": {"role": "assistant", "content": "long"}, "finish_reason": "stop"}
    llm.script = lambda _: Raw(json.dumps({"choices": [choice], "usage": usage}))
    models = LlmClient(llm.settings(llm_budget=1), store)
    with capture_logs() as logs:
        ask(models)
    assert logs[0]["usd"] == pytest.approx(1.50, abs=0.01)
    assert refusal(models, "more").final


def test_a_model_that_the_proxy_has_no_price_for_is_not_free(llm, store):
    llm.script = lambda _: WorstCase()
    assert spend(
        LlmClient(llm.settings(llm_budget=2, patch_models="unpriced-model"), store),
        LlmJob.PATCH,
        "a",
    )
    assert 0 < llm.billed < sum(e.cost for e in exchanges(store)) <= 2


def test_a_free_model_needs_no_budget(llm, store):
    assert refusal(LlmClient(llm.settings(llm_budget=0), store)).final
    assert ask(LlmClient(llm.settings(llm_budget=0, pov_models="pov-model,free-model"), store)).text
    assert [(e.model, e.cost) for e in exchanges(store)] == [("free-model", 0)]


@pytest.mark.parametrize("limit", [{"llm_rpm": 2}, {"llm_tpm": 8000}])
def test_rates_are_shared_and_the_wait_for_one_can_be_stopped(llm, store, monkeypatch, limit):
    llm.script = lambda _: WorstCase()
    clock = [1000.0]
    monkeypatch.setattr("crs.store.llm_calls.LlmCalls.now", lambda _: clock[0])
    one, other = (LlmClient(llm.settings(**limit), store) for _ in range(2))
    ask(one, "a" * 1500)
    ask(one, "b" * 1500)
    stop = threading.Event()
    threading.Timer(2, stop.set).start()
    with pytest.raises(Stopped):
        ask(other, "c", stop=stop)
    assert len(llm.requests) == 2
    ask(LlmClient(llm.settings(**limit, pov_models="pov-model,spare-model"), store), "d")
    clock[0] += 61
    ask(other, "c")
    assert [request["model"] for request in llm.requests[2:]] == ["spare-model", "pov-model"]

import re
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from structlog.testing import capture_logs

from crs import cancellation
from crs.config import ModelSettings
from crs.domain import Run
from crs.errors import Stopped
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Reply, TooLong
from crs.llm.model_spec import Preference
from crs.report.writer import ReportWriter
from tests.kit import wait_for
from tests.llm.helpers import ask, exchanges, refusal
from tests.llm_rig import CutOff, Delay, Error, Raw, call

TWO = "pov-model,spare-model"


def in_turn(*answers):
    queue = list(answers)
    return lambda _: queue.pop(0)


def asked(llm):
    return [request["model"] for request in llm.requests]


def test_text_calls_and_a_cut_off_come_through(llm, store):
    llm.script = in_turn(["Look.", call("read", path="a.c")], CutOff("half"), "")
    models = LlmClient(llm.settings(), store)
    tools = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]
    reply = ask(models, "not UTF-8: \udcff", tools=tools)
    assert (reply.text, reply.calls[0].name) == ("Look.", "read")
    assert reply.calls[0].arguments == '{"path": "a.c"}'
    assert llm.requests[0]["tools"] == tools
    assert ask(models, "two") == Reply(text="half", cut_off=True)
    assert ask(models, "three") == Reply()
    assert sum(e.cost for e in exchanges(store)) == pytest.approx(llm.billed)


def test_a_resumed_run_pays_nothing_twice_even_with_no_money_left(llm, store):
    llm.script = in_turn("first", "second")
    assert ask(LlmClient(llm.settings(), store)).text == "first"
    assert ask(LlmClient(llm.settings(llm_budget=0), store)).text == "first"
    assert ask(LlmClient(llm.settings(), store), job=LlmJob.PATCH).text == "second"
    assert asked(llm) == ["pov-model", "patch-model"]


def test_with_no_address_there_is_no_model(store):
    models = LlmClient(ModelSettings(), store)
    assert (models.usable(LlmJob.POV), refusal(models).final) == (False, True)
    assert models.prompt_chars(LlmJob.POV) > 0


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_provider_is_tried_again_at_no_cost(llm, store, status):
    busy = Error(status, "The server had an error while processing your request.")
    llm.script = in_turn(busy, busy, "at last")
    assert ask(LlmClient(llm.settings(), store)).text == "at last"
    assert [e.state for e in exchanges(store)] == ["refused", "refused", "answered"]
    assert sum(e.cost for e in exchanges(store)) == pytest.approx(llm.billed)


@pytest.mark.parametrize("trouble", [Error(429), Error(401), Raw("junk")])
def test_a_fallback_takes_over_and_is_then_asked_first(llm, store, trouble):
    llm.script = lambda request: trouble if request["model"] == "pov-model" else "spare"
    models = LlmClient(llm.settings(pov_models=f"unlisted,{TWO}", llm_retry_wait=60), store)
    assert (ask(models).text, ask(models, "again").text) == ("spare", "spare")
    assert asked(llm) == ["pov-model", "spare-model", "spare-model"]


def test_after_an_outage_every_worker_fails_fast_and_then_recovers(llm, store, monkeypatch):
    monkeypatch.setattr("crs.llm.circuit_breaker._FIRST_PAUSE", 1000)
    llm.script = lambda _: Error(429)
    one, other = (LlmClient(llm.settings(), store) for _ in range(2))
    assert not refusal(one).final
    assert not refusal(other, "another").final
    assert (len(llm.requests), other.usable(LlmJob.POV), other.usable(LlmJob.PATCH)) == (
        5,
        False,
        True,
    )
    monkeypatch.setattr("crs.store.llm_calls.LlmCalls.now", lambda _: 1e11)
    llm.script = lambda _: "back"
    assert ask(other).text == "back"


def test_calls_that_time_out_stay_spent_and_are_few(llm, store):
    llm.script = lambda _: Delay(600)
    why = refusal(LlmClient(llm.settings(llm_timeout=1), store))
    assert (why.final, "timed out" in str(why)) == (False, True)
    assert [e.state for e in exchanges(store)] == ["lost"] * 3
    wait_for(lambda: len(llm.requests) == 3)
    llm.release.set()
    wait_for(lambda: len(llm.bills) == 3)
    assert sum(e.cost for e in exchanges(store)) > llm.billed


@pytest.mark.parametrize("body", ["junk", "{}"])
def test_a_mangled_answer_is_asked_for_again_by_us_alone(llm, store, body):
    llm.script = in_turn(Raw(body), "whole")
    assert ask(LlmClient(llm.settings(), store)).text == "whole"
    assert [e.state for e in exchanges(store)] == ["lost", "answered"]


@pytest.mark.parametrize("status", [400, 401, 429])
def test_a_budget_spent_at_the_proxy_is_final_for_every_job(llm, store, status):
    llm.script = lambda _: Error(status, "Budget has been exceeded! Current cost: 101")
    assert refusal(LlmClient(llm.settings(pov_models=TWO), store)).final
    other = LlmClient(llm.settings(pov_models=TWO), store)
    assert (len(llm.requests), [other.usable(job) for job in LlmJob]) == (1, [False] * 3)
    other.reopen()
    assert other.usable(LlmJob.POV)


def test_a_wrong_key_is_final_until_it_is_changed(llm, store):
    why = refusal(LlmClient(llm.settings(llm_key="sk-wrong"), store))
    assert (why.final, "LITELLM_KEY" in str(why)) == (True, True)
    assert ask(LlmClient(llm.settings(), store)).text


def test_models_are_checked_against_the_list_and_the_profile(llm, store):
    why = refusal(LlmClient(llm.settings(pov_models="absent"), store))
    assert why.final
    assert "does not list absent. Set CRS_MODEL to one of the proxy's: triage-model" in str(why)
    assert "not a model of the competition" in str(
        refusal(LlmClient(llm.settings(llm_profile="competition"), store))
    )
    ask(LlmClient(llm.settings(llm_profile="competition", pov_models=""), store))
    ask(LlmClient(llm.settings(pov_models="", model="spare-model"), store), "again")
    assert asked(llm) == ["oai-gpt-4o", "spare-model"]


def test_a_prompt_goes_to_a_model_that_it_fits(llm, store):
    small = LlmClient(llm.settings(pov_models="small-model"), store)
    ask(small, "x" * small.prompt_chars(LlmJob.POV))
    with pytest.raises(TooLong):
        ask(small, "x" * 6000)
    ask(LlmClient(llm.settings(pov_models="small-model,spare-model"), store), "x" * 6000)
    assert asked(llm) == ["small-model", "spare-model"]
    llm.script = lambda _: Error(400, "This model's maximum context length is 5 tokens")
    with pytest.raises(TooLong):
        ask(small)
    assert small.usable(LlmJob.POV)


def test_a_rejected_request_is_an_empty_reply_until_all_are_rejected(llm, store):
    llm.script = lambda _: Error(400, "tools are not supported")
    models = LlmClient(llm.settings(), store)
    assert [ask(models, str(n)) for n in range(4)] == [Reply()] * 4
    why = refusal(models)
    assert (why.final, "tools are not supported" in str(why)) == (True, True)


@pytest.mark.parametrize("whole_run", [False, True])
def test_a_slow_call_is_left_at_once_and_its_late_answer_is_kept(llm, store, whole_run):
    llm.script = lambda _: Delay(3600)
    models, stop = LlmClient(llm.settings(llm_timeout="1h"), store), threading.Event()
    asking = cancellation.thread_pool(1).submit(ask, models, stop=stop)
    wait_for(lambda: llm.requests)
    (cancellation.current() if whole_run else stop).set()
    assert isinstance(asking.exception(60), Stopped)
    cancellation.current().clear()
    llm.release.set()
    wait_for(lambda: exchanges(store)[0].state == "answered")
    assert (ask(models).text, len(llm.requests)) == ("late", 1)


@pytest.mark.slow
def test_the_proxy_dies_mid_call_and_comes_back(private_llm, store):
    llm = private_llm
    llm.script = lambda _: Delay(600)
    models = LlmClient(llm.settings(), store)
    asking = ThreadPoolExecutor().submit(refusal, models)
    wait_for(lambda: llm.requests)
    with capture_logs() as logs:
        llm.proxy.kill()
        assert not asking.result().final
    (warning,) = [line for line in logs if line["log_level"] == "warning"]
    assert (warning["event"], warning["jobs"]) == ("no model answers", "triage,pov,patch")
    lost, *unsent = exchanges(store)
    assert (lost.state, lost.cost > 0, unsent[-1].state, unsent[-1].cost) == (
        "lost",
        True,
        "refused",
        0,
    )
    llm.script = lambda _: "back"
    llm.proxy.start()
    wait_for(lambda: models.usable(LlmJob.POV))
    assert ask(models).text == "back"


def test_no_key_is_kept_or_shown_though_the_proxy_echoes_it(llm, store, tmp_path):
    echo = f"bad key {llm.proxy.key} or sk-provider-key"
    llm.script = in_turn(f"it is {llm.proxy.key}", Error(502, echo), Error(401, echo))
    models = LlmClient(llm.settings(), store)
    with capture_logs() as logs:
        reply, why = ask(models), refusal(models, "again")
    run = Run(cp_name="x", heads={}, embedded_judge=True, sandbox="local")
    ReportWriter(store, tmp_path).write(run)
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    everything = repr([reply, traceback.format_exception(why), logs, files, models.settings])
    assert re.search(r"bad key \S+ or \[key\]", str(why))
    assert llm.proxy.key not in everything
    assert "sk-provider-key" not in everything


def test_a_second_attempt_goes_to_a_model_that_has_not_been_tried(llm, store):
    again = Preference(tried=frozenset({"pov-model"}))
    ask(LlmClient(llm.settings(pov_models=TWO), store), preference=again)
    ask(LlmClient(llm.settings(), store), "with no other", preference=again)
    assert [request["model"] for request in llm.requests] == ["spare-model", "pov-model"]


def test_a_cheap_attempt_takes_triages_model_unless_the_job_has_named_ones(llm, store):
    def asked(text, preference, **settings):
        models = LlmClient(llm.settings(triage_models="free-model", **settings), store)
        ask(models, text, preference=preference)
        return llm.requests[-1]["model"]

    assert asked("a", Preference(cheap=True), pov_models="") == "free-model"
    assert asked("b", Preference(), pov_models="") != "free-model"
    assert asked("c", Preference(cheap=True)) == "pov-model"

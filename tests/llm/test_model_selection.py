"""Settings, and what is made of the proxy's words."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crs.config import ModelSettings, load
from crs.errors import BadInput
from crs.llm.messages import LlmJob, Reply, Unavailable
from crs.llm.model_selection import choose, describe
from crs.llm.responses import Cause, read_answer, read_error

ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "function", "name", "arguments", "text"]), inner)
    ),
    max_leaves=6,
)


@given(ANYTHING, ANYTHING, ANYTHING, st.sampled_from([None, "", "nan", "-1", "inf", "None"]))
def test_any_completion_gives_a_reply_that_can_be_stored(content, calls, tokens, cost):
    choice = {"message": {"content": content, "tool_calls": calls}}
    answer = read_answer(
        json.dumps({"choices": [choice], "usage": {"prompt_tokens": tokens}}), cost
    )
    assert Reply.model_validate_json(answer.reply.model_dump_json()) == answer.reply
    assert (answer.cost, answer.input_tokens >= 0) == (0, True)


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [
        (429, "Deployment over defined rpm limit", Cause.BUSY),
        (429, "No deployments available for selected model", Cause.BUSY),
        (429, "Max parallel request limit reached", Cause.BUSY),
        (401, "Authentication Error, ExceededBudget: over", Cause.SPENT),
        (400, {"error": "Invalid model name passed in"}, Cause.DENIED),
        (500, "Connection error.", Cause.BROKEN),
        (504, None, Cause.BROKEN),
        (400, "bad. " * 200 + "A comment says: Budget has been exceeded", Cause.REJECTED),
    ],
)
def test_errors_are_told_apart(status, message, cause):
    failure = read_error(status, json.dumps({"error": {"message": message}}), "7")
    assert (failure.cause, failure.billed, failure.wait) == (cause, cause is Cause.BROKEN, 7)


@pytest.mark.parametrize(
    ("name", "told", "setting", "price"),
    [
        ("oai-gpt-4o", 2.5e-6, 1, 5),
        ("oai-gpt-4o", 9e-6, None, 9),
        ("other", 2e-6, 1, 2),
        ("other", 0, None, 0),
        ("other", 0, 1, 1),
        ("other", None, 0, 0),
        ("other", None, None, 15),
    ],
)
def test_where_a_price_comes_from(name, told, setting, price):
    model = describe(ModelSettings(llm_input_price=setting), name, {"input_cost_per_token": told})
    assert model.input_price == pytest.approx(price)


def test_the_rate_caps_a_prompt_where_it_is_below_the_context():
    assert describe(ModelSettings(), "claude-3-opus", {}).window == 40_000


def test_a_proxy_with_none_of_the_defaults_is_explained():
    with pytest.raises(Unavailable, match=r"none of the default models .* CRS_MODEL .*: local"):
        choose(ModelSettings(), LlmJob.PATCH, {"local": {}})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AIXCC_LITELLM_HOSTNAME", "127.0.0.1:4000"),
        ("AIXCC_LITELLM_HOSTNAME", "http://me:hush@127.0.0.1"),
        ("LITELLM_KEY", "sk-hush\nmore"),
        ("CRS_LLM_BUDGET", "nan"),
        ("CRS_LLM_PATCH_SHARE", "30"),
        ("CRS_LLM_PROFILE", "other"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=f"^{name}: ") as caught:
        load(ModelSettings)
    assert "hush" not in str(caught.value)


def test_models_are_on_only_with_an_address(monkeypatch):
    monkeypatch.setenv("CRS_POV_MODELS", " a, b,a,")
    assert (load(ModelSettings).enabled, load(ModelSettings).pov_models) == (False, ("a", "b"))
    monkeypatch.setenv("AIXCC_LITELLM_HOSTNAME", "http://127.0.0.1:4000")
    assert load(ModelSettings).enabled
    monkeypatch.setenv("CRS_NO_LLM", "1")
    assert not load(ModelSettings).enabled


def test_the_openai_package_is_not_loaded_before_a_call():
    code = "import sys, crs.cli.app, crs.llm.client, crs.llm.probe; print('openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

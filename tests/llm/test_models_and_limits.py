"""The settings that choose models, and where prices and limits come from."""

import subprocess
import sys

import pytest

from crs.config import ModelSettings, load
from crs.errors import BadInput
from crs.llm.listing import read_listing
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.model_ranking import ranked
from crs.llm.models_and_limits import choose, describe
from crs.llm.request_body import request_body

REASONING = {
    "supports_reasoning": True,
    "supports_prompt_caching": True,
    "supported_openai_params": ["reasoning_effort"],
    "litellm_provider": "openai",
    "max_input_tokens": 400_000,
    "output_cost_per_token": 1e-5,
}


def described(info, name="other", **settings):
    return describe(ModelSettings(**settings), LlmJob.PATCH, name, info)


def priced(**prices):
    """USD for a million output tokens, by name."""
    facts = {"supports_function_calling": True, "litellm_provider": "one"}
    return {name: {**facts, "output_cost_per_token": usd / 1e6} for name, usd in prices.items()}


@pytest.mark.parametrize(
    ("profile", "told", "setting", "price"),
    [
        ("competition", 2.5e-6, 1, 5),
        ("competition", 9e-6, None, 9),
        ("open", 2e-6, 1, 2),
        ("open", 0, None, 0),
        ("open", 0, 1, 1),
        ("open", None, 0, 0),
        ("open", None, None, 15),
    ],
)
def test_where_a_price_comes_from(profile, told, setting, price):
    info = {"input_cost_per_token": told}
    model = described(info, "oai-gpt-4o", llm_input_price=setting, llm_profile=profile)
    assert model.input_price == pytest.approx(price)


@pytest.mark.parametrize(
    ("deployments", "price"),
    [
        ([{"model": "openai/new"}], 15),
        ([{"model": "openai/new", "input_cost_per_token": 0}], 0),
        ([{"model": "ollama_chat/small"}], 0),
        ([{"model": "ollama_chat/small"}, {"model": "openai/new"}], 15),
    ],
)
def test_the_proxys_price_of_0_counts_only_for_a_model_known_to_be_free(deployments, price):
    entries = [
        {"model_name": "a", "model_info": {"input_cost_per_token": 0}, "litellm_params": each}
        for each in deployments
    ]
    assert described(read_listing(["a"], entries)["a"]).input_price == price


def test_a_reservation_covers_cache_writes_and_long_prompts_but_no_other_tier():
    model = described(
        {
            "input_cost_per_token": 1e-6,
            "output_cost_per_token": 2e-6,
            "cache_creation_input_token_cost": 3e-6,
            "input_cost_per_token_above_100k_tokens": 4e-6,
            "output_cost_per_token_above_100k_tokens": 5e-6,
            "input_cost_per_token_priority": 1,
        }
    )
    assert model.cost(100_000, 1000) == pytest.approx(0.302)
    assert model.cost(200_000, 1000) == pytest.approx(0.805)


def test_the_rate_caps_a_prompt_where_it_is_below_the_context():
    assert described({}, "claude-3-opus", llm_profile="competition").window == 40_000


def test_the_competition_is_sent_nothing_that_its_proxy_does_not_know():
    model = described(REASONING, "oai-gpt-4o", llm_profile="competition")
    assert request_body(model, [], [], "x") == {
        "model": model.name,
        "messages": [],
        "max_tokens": 4096,
    }


def test_an_effort_set_in_the_proxy_is_left_alone():
    assert described(REASONING).effort == "high"
    assert described({**REASONING, "reasoning_effort": "low"}).effort is None


def test_the_room_to_think_shrinks_with_the_budget():
    rooms = [described(REASONING, llm_budget=usd).max_output for usd in (100, 1, 0.1)]
    assert rooms == [32_768, 8333, 4096]


def test_the_newest_cheap_and_middle_models_are_chosen():
    listing = priced(
        **{
            "x-small-8-20300101": 0.5,
            "x-small-9": 1,
            "x-middle-9": 8,
            "x-middle-9-1": 10,
            "x-middle-9-1-law": 10,
            "x-large-9": 50,
            "x-audio-10": 9,
            "ft:x-middle-10": 9,
            "x-unpriced-10": 0,
        }
    )
    assert ranked(listing, LlmJob.TRIAGE)[:3] == ("x-small-9", "x-middle-9-1", "x-large-9")
    assert ranked(listing, LlmJob.PATCH)[:3] == ("x-middle-9-1", "x-large-9", "x-small-9")


def test_a_new_generations_first_model_does_not_take_every_job():
    listing = priced(**{"x-2.0-large": 90, "x-1.5-large": 50, "x-1.5-middle": 9, "x-1.5-small": 1})
    assert [ranked(listing, job)[0] for job in LlmJob] == ["x-1.5-small", *["x-1.5-middle"] * 2]


def test_a_lone_local_model_needs_no_naming():
    listing = {"vectors": {"mode": "embedding"}, "local": {}}
    assert [model.name for model in choose(ModelSettings(), LlmJob.PATCH, listing)] == ["local"]


@pytest.mark.parametrize(
    ("profile", "name", "told"),
    [("competition", "local", "none of the competition's default"), ("open", "*", "no chat model")],
)
def test_a_proxy_with_no_model_to_choose_is_explained(profile, name, told):
    with pytest.raises(Unavailable, match=f"{told}.* Set CRS_MODEL"):
        choose(ModelSettings(llm_profile=profile), LlmJob.PATCH, {name: {}})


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
    code = "import sys, crs.llm.client, crs.llm.model_checks; print('openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

"""The settings that choose models, and where prices and limits come from."""

import subprocess
import sys

import pytest

from crs.config import ModelSettings, load
from crs.errors import BadInput
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.models_and_limits import choose, describe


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
    code = "import sys, crs.llm.client, crs.llm.model_checks; print('openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

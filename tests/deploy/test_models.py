"""The settings of the models reach the workers, and the development proxy needs no key."""

import runpy

from structlog.testing import capture_logs

from bench.proxy import LiteLLM
from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.store.records import Store
from tests.deploy import stack
from tests.llm.helpers import exchanges, refusal


def configuration(monkeypatch, *keys):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "set" if name in keys else "")
    return runpy.run_path(str(stack.ROOT / "deploy/litellm/start.py"))["configuration"]()


def test_workers_get_every_setting():
    fields = ModelSettings.model_fields.items()
    names = {field.validation_alias or f"CRS_{name.upper()}" for name, field in fields}
    for worker in stack.workers(stack.services("development")).values():
        assert names <= worker["environment"].keys()


def test_only_a_laptop_may_use_other_models():
    def profiles(name, **options):
        workers = stack.workers(stack.services(name, variables=stack.laptop(), **options))
        return {worker["environment"]["CRS_LLM_PROFILE"] for worker in workers.values()}

    assert profiles("development") == {"open"}
    assert profiles("competition", overridden=True) == {"competition"}


def test_the_proxy_lists_the_models_that_have_a_key(monkeypatch):
    models = configuration(monkeypatch, "GEMINI_API_KEY")["model_list"]
    assert [model["model_name"] for model in models] == ["gemini-1.5-pro"]


def test_with_no_key_one_line_says_so_and_nothing_is_called(monkeypatch, tmp_path):
    config = configuration(monkeypatch)
    assert config["model_list"] == []
    proxy, store = LiteLLM(tmp_path, config), Store.in_folder(tmp_path)
    models = LlmClient(ModelSettings(llm_url=proxy.url, llm_key=proxy.key), store)
    proxy.start()
    try:
        with capture_logs() as logs:
            assert all(refusal(models, job=job).final for job in LlmJob)
    finally:
        proxy.kill()
    assert [(line["jobs"], line["retry"], line["detail"]) for line in logs] == [
        ("triage,pov,patch", "never", "the proxy lists no model")
    ]
    assert exchanges(store) == []

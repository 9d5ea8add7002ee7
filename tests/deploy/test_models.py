"""The settings of the models reach the workers, and the development proxy needs no key."""

import re

import pytest
from structlog.testing import capture_logs

from bench.proxy import LiteLLM
from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.store.records import Store
from tests.deploy import stack
from tests.llm.helpers import ask, exchanges, refusal
from tests.llm.providers.serving import shipped_configuration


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


def test_the_proxy_serves_the_providers_that_have_a_key():
    config = shipped_configuration(LITELLM_KEY="sk-secret", GEMINI_API_KEY="set", OPENAI_API_KEY="")
    assert [model["model_name"] for model in config["model_list"]] == ["gemini/*"]


@pytest.mark.parametrize("key", ["", "sk-1234"])
def test_a_providers_key_is_never_served_behind_a_public_one(key):
    with pytest.raises(SystemExit, match="export LITELLM_KEY="):
        shipped_configuration(LITELLM_KEY=key, OPENAI_API_KEY="set")
    one, other = (shipped_configuration(LITELLM_KEY=key)["general_settings"] for _ in range(2))
    assert one["master_key"] != other["master_key"]


def test_the_stack_generates_a_private_key_once_unless_one_is_given(tmp_path):
    services = stack.services("development", variables={**stack.laptop(), "OPENAI_API_KEY": "set"})
    variables = {name: value or "" for name, value in services["litellm"]["environment"].items()}
    shared = variables["CRS_LLM_KEY_FILE"]
    for service in (services["litellm"], *stack.workers(services).values()):
        assert service["environment"]["CRS_LLM_KEY_FILE"] == shared
        assert shared.startswith(service["volumes"][0].split(":")[1])
    file = tmp_path / shared.lstrip("/")

    def master_key(**changes):
        config = shipped_configuration(**variables | {"CRS_LLM_KEY_FILE": str(file)} | changes)
        return config["general_settings"]["master_key"]

    assert (master_key(LITELLM_KEY="sk-mine"), file.exists()) == ("os.environ/LITELLM_KEY", False)
    assert master_key() == master_key() == file.read_text().strip()
    assert re.fullmatch("sk-[0-9a-f]{32}", master_key())
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SystemExit, match="Cannot keep the proxy's key"):
        master_key(CRS_LLM_KEY_FILE=f"{file}/below")


def test_a_worker_takes_the_files_key_only_if_its_own_is_refused(llm, tmp_path):
    file, store = tmp_path / "key", Store.in_folder(tmp_path)

    def worker(**changes):
        models = LlmClient(llm.settings(llm_key_file=file, **changes), store)
        models.reopen()
        return models

    assert "CRS_LLM_KEY_FILE" in str(refusal(worker(llm_key="sk-1234")))
    early = worker(llm_key="sk-1234")
    file.write_text(f"{llm.proxy.key}\n")
    llm.script = lambda request: f"it is {llm.proxy.key}"
    assert ask(early, "one").text == "it is [key]"
    file.write_text("sk-of-another-proxy")
    assert ask(worker(), "two").text == "it is [key]"


def test_the_image_has_the_release_that_is_tested():
    (tested,) = re.findall(r"(?m)^litellm==(.*)", (stack.ROOT / "scripts/litellm.txt").read_text())
    for name in ("docker-compose.yaml", "deploy/litellm/Dockerfile"):
        assert re.findall(r"berriai/litellm:v([\d.]+)", (stack.ROOT / name).read_text()) == [tested]


def test_with_no_key_one_line_says_so_and_nothing_is_called(tmp_path):
    config = shipped_configuration(LITELLM_KEY="sk-secret")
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

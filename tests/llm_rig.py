"""A real LiteLLM proxy in front of a scripted provider.

    def test_it(llm):
        llm.script = lambda request: call("read", path="a.c") if first(request) else "done"
        crs("run", ..., env=llm.env)

A script takes the provider's request, and returns text, `call(...)`, a list of those, `CutOff`,
`Error`, `Raw` or `Delay`. `request["model"]` is `triage-model`, `pov-model` or `patch-model`.
With `llm.context` set, a longer prompt is cut to half of that in silence, as Ollama does.
`private_llm` has a proxy of its own, for `llm.proxy.kill()` and `llm.proxy.start()`.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from bench.proxy import LiteLLM, Upstream, completion
from crs.config import ModelSettings

PRICES = (5, 15)


@dataclass
class Call:
    name: str
    arguments: str


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


def first(request):
    """Whether a request opens its conversation."""
    return all(message["role"] != "assistant" for message in request["messages"])


@dataclass
class CutOff:
    answer: object


@dataclass
class Error:
    status: int
    message: str = "scripted failure"


@dataclass
class Raw:
    """The whole body of a 200."""

    body: str


@dataclass
class Delay:
    """Ends early with the test, or when it sets `llm.release`."""

    seconds: float
    answer: object = "late"


@dataclass
class WorstCase:
    """Billed as the worst case: a token for each byte, and all the output that was allowed."""

    answer: object = "costly"


class Rig:
    def __init__(self, folder, **settings):
        self._upstream = Upstream(self._answer)
        deploy = self._upstream.deployment
        names = ("triage-model", "pov-model", "patch-model", "spare-model", "oai-gpt-4o")
        models = [
            *(deploy(name, PRICES) for name in names),
            deploy("free-model", (0, 0)),
            deploy("small-model", PRICES, max_input_tokens=2000),
        ]
        models.append(unpriced := deploy("unpriced-model", PRICES))
        for side in ("input", "output"):
            del unpriced["litellm_params"][f"{side}_cost_per_token"]
        # Or one test's errors would keep a model from the next.
        router = {"disable_cooldowns": True}
        self.proxy = LiteLLM(folder, {"model_list": models, "router_settings": router, **settings})
        self.reset()

    def reset(self):
        self.script = lambda request: "nothing to say"
        self.context = None
        self.requests = []
        self.bills = []
        self.mistakes = []
        self.release = threading.Event()
        self.env = {
            "AIXCC_LITELLM_HOSTNAME": self.proxy.url,
            "LITELLM_KEY": self.proxy.key,
            "CRS_TRIAGE_MODELS": "triage-model",
            "CRS_POV_MODELS": "pov-model",
            "CRS_PATCH_MODELS": "patch-model",
            "CRS_LLM_RETRY_WAIT": "0.1",
        }

    def settings(self, **changes):
        """What `env` says, for a client in this process."""
        values = {name.removeprefix("CRS_").lower(): value for name, value in self.env.items()}
        values["llm_url"] = values.pop("aixcc_litellm_hostname")
        values["llm_key"] = values.pop("litellm_key")
        return ModelSettings(**{**values, **changes})

    @property
    def billed(self):
        """USD, by the provider's own count."""
        return sum(self.bills)

    def _answer(self, request):
        bills, release = self.bills, self.release
        self.requests.append(request)
        try:
            answer = self.script(request)
        except Exception as error:  # noqa: BLE001 - fails the test when it ends
            self.mistakes.append(error)
            answer = Error(400, "the script raised")
        if isinstance(answer, Delay):
            release.wait(answer.seconds)
            answer = answer.answer
        if isinstance(answer, Error):
            error = {"message": answer.message, "type": "error", "param": None, "code": None}
            return answer.status, json.dumps({"error": error}).encode()
        if isinstance(answer, Raw):
            return 200, answer.body.encode()
        parts = answer.answer if isinstance(answer, CutOff | WorstCase) else answer
        parts = parts if isinstance(parts, list | tuple) else [parts]
        body = completion(
            request,
            "".join(part for part in parts if isinstance(part, str)),
            [(part.name, part.arguments) for part in parts if isinstance(part, Call)],
            cut_off=isinstance(answer, CutOff),
        )
        usage = body["usage"]
        if isinstance(answer, WorstCase):
            usage["prompt_tokens"] = sum(len(m["content"].encode()) for m in request["messages"])
            usage["completion_tokens"] = request["max_tokens"]
        if self.context and usage["prompt_tokens"] > self.context:
            usage["prompt_tokens"] = self.context // 2
        if request["model"] != "free-model":
            used, made = usage["prompt_tokens"], usage["completion_tokens"]
            bills.append((used * PRICES[0] + made * PRICES[1]) / 1e6)
        return 200, json.dumps(body).encode()

    @contextmanager
    def running(self):
        self.proxy.start()
        try:
            yield self
        finally:
            self.proxy.kill()
            self._upstream.close()

    @contextmanager
    def one_test(self):
        self.reset()
        try:
            yield self
        finally:
            self.release.set()
        if self.mistakes:
            raise self.mistakes[0]


@pytest.fixture(scope="session")
def shared_llm(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("litellm")).running() as rig:
        yield rig


@pytest.fixture
def llm(shared_llm):
    with shared_llm.one_test() as rig:
        yield rig


@pytest.fixture
def private_llm(tmp_path):
    with Rig(tmp_path / "litellm").running() as rig, rig.one_test():
        yield rig

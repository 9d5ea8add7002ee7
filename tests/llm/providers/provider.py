"""What the mock providers share: a catalogue, a script, signatures, a cache and a bill.

Each speaks its provider's own protocol, and answers 400 to a request that breaks a documented
rule. A script is as in `tests.llm_rig`, and may also return `Refuse` or `Fail`.
"""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache

from bench.proxy import ROOT, tokens
from tests.llm_rig import Call

# Fixed, so that the tests do not change with the calendar.
TODAY = "2026-12-31"
THINKING_TOKENS = {None: 0, "low": 500, "medium": 3000, "high": 6000}


class Refuse:
    """The provider's classifier declines the request."""


@dataclass
class Fail(Exception):
    """An error, with the whole body that the provider gives it."""

    status: int
    body: dict


@dataclass
class Turn:
    """A request in no provider's form. `blocks` are the parts that a cached prefix is made of."""

    model: str
    messages: list
    tools: list
    blocks: list
    max_output: int
    effort: str | None
    thoughts_returned: int = 0
    cache_points: list = field(default_factory=list)
    cached: int = 0
    cache_written: int = 0

    @property
    def input_tokens(self):
        return sum(map(tokens, self.blocks))


@dataclass
class Answer:
    text: str = ""
    calls: list = field(default_factory=list)
    thinking_tokens: int = 0
    output_tokens: int = 0
    cut_off: bool = False
    refused: bool = False


@cache
def price_list():
    pattern = "lib/*/site-packages/litellm/model_prices_and_context_window_backup.json"
    return json.loads(next((ROOT / ".tools/litellm").glob(pattern)).read_text())


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Provider:
    """A subclass has `name`, `key_header`, `error`, `list_models`, `read` and `write`."""

    def __init__(self):
        self.key = f"{self.name}-secret-key"
        self.reset()

    def reset(self):
        self.script = lambda request: "nothing to say"
        self.turns, self.bills, self.violations = [], [], []
        self.account = "first"
        self._cache = set()

    @property
    def models(self):
        return {
            name.removeprefix(f"{self.name}/"): facts
            for name, facts in price_list().items()
            if facts.get("litellm_provider") == self.name
            and facts.get("deprecation_date", "9") > TODAY
        }

    def require(self, condition, message):
        if not condition:
            self.violations.append(message)
            raise self.error(400, message)

    def sign(self, *signed):
        return digest([self.account, *signed])

    def handle(self, path, headers, body):
        if headers.get(self.key_header, "").removeprefix("Bearer ") != self.key:
            raise self.error(401, "The API key is not valid.")
        if body is None:
            return self.list_models()
        turn = self.read(path, body)
        limit = self.facts(turn.model).get("max_output_tokens", turn.max_output)
        self.require(turn.max_output <= limit, "The limit of output tokens is too high.")
        self.turns.append(turn)
        said = self.script({"model": turn.model, "messages": turn.messages, "tools": turn.tools})
        if isinstance(said, Fail):
            raise said
        answer = Answer(refused=True) if isinstance(said, Refuse) else self._answer(turn, said)
        self._use_cache(turn)
        response = self.write(turn, answer, body)
        self.bills.append(self._bill(turn, answer))
        return response

    def facts(self, model):
        if model not in self.models:
            raise self.error(404, f"The model {model} does not exist.")
        return self.models[model]

    def _answer(self, turn, said):
        thinking = THINKING_TOKENS[turn.effort]
        parts = said if isinstance(said, list) else [said]
        text = "".join(part for part in parts if isinstance(part, str))
        calls = [part for part in parts if isinstance(part, Call)]
        used = thinking + tokens([text, [call.arguments for call in calls]])
        if used > turn.max_output:
            return Answer("", [], turn.max_output, turn.max_output, cut_off=True)
        return Answer(text, calls, thinking, used)

    def _use_cache(self, turn):
        least = self.facts(turn.model).get("prompt_cache_min_tokens", 1024)
        for end in range(1, max(turn.cache_points, default=0) + 1):
            prefix = digest([turn.model, turn.blocks[:end]])
            size = sum(map(tokens, turn.blocks[:end]))
            if prefix in self._cache:
                turn.cached, turn.cache_written = size, 0
            elif end in turn.cache_points and size >= least:
                self._cache.add(prefix)
                turn.cache_written = size - turn.cached

    def _bill(self, turn, answer):
        facts = self.facts(turn.model)
        plain = facts["input_cost_per_token"]
        return (
            (turn.input_tokens - turn.cached - turn.cache_written) * plain
            + turn.cached * facts.get("cache_read_input_token_cost", plain)
            + turn.cache_written * facts.get("cache_creation_input_token_cost", plain)
            + answer.output_tokens * facts["output_cost_per_token"]
        )

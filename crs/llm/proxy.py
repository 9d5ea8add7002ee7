"""Single requests to the LiteLLM proxy. The only code that sees the key."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crs.config import ModelSettings
from crs.errors import with_detail
from crs.llm.messages import Message
from crs.llm.model_selection import Listing, ModelSpec
from crs.llm.responses import CallFailed, Cause, Completion, dig, parse, read_answer, read_error

if TYPE_CHECKING:
    import openai

_CONNECT_SECONDS = 10
_LIST_SECONDS = 30


class Proxy:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai  # takes a second, which a run with no model need not spend

        # With no address, the library would turn to OpenAI's own.
        assert self._settings.llm_url
        client = openai.OpenAI(
            base_url=self._settings.llm_url,
            api_key=self._settings.llm_key.get_secret_value() or "none",
            max_retries=0,
            timeout=openai.Timeout(self._settings.llm_timeout, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(trust_env=False, follow_redirects=False),
        )
        # The library takes these from the shell, and would send them to the proxy.
        client.organization = client.project = None
        return client

    def listing(self) -> Listing:
        try:
            entries = self._get("/models")
        except CallFailed as failure:
            if failure.status in (403, 404, 405):
                # A gateway may pass on only completions. Then a call shows if a model exists.
                return {"*": {}}
            raise
        if not isinstance(entries, list):
            raise CallFailed(Cause.BROKEN, "the proxy's answer to /models is not a list of models")
        names = [dig(entry, "id") for entry in entries]
        listing: dict[str, dict[str, Any]] = {name: {} for name in names if isinstance(name, str)}
        for entry in self._details():
            with suppress(LookupError, TypeError):
                known = listing[entry["model_name"]]
                for key, value in {**entry["model_info"], **entry["litellm_params"]}.items():
                    if isinstance(value, int | float):
                        # One name may stand for several deployments, and any of them may answer.
                        worst = max if "cost" in key else min
                        known[key] = worst(value, known.get(key, value))
        return listing

    def _details(self) -> list[Any]:
        try:
            details = self._get("/model/info")
        except CallFailed as failure:
            # A key may not be allowed to ask, and a proxy with no models answers 500.
            if not failure.status or failure.status > 500 or failure.cause is Cause.BUSY:
                raise
            return []
        return details if isinstance(details, list) else []

    def _get(self, path: str) -> Any:
        import httpx2

        def request() -> Any:
            options: openai.RequestOptions = {"timeout": _LIST_SECONDS}
            return self._client.get(path, cast_to=httpx2.Response, options=options)

        return dig(parse(self._send(request)[0]), "data")

    def complete(
        self, model: ModelSpec, messages: Sequence[Message], tools: Sequence[dict[str, Any]]
    ) -> Completion:
        import httpx2

        request = {
            "model": model.name,
            "messages": messages,
            "max_tokens": model.max_output,
            # Each retry by the proxy could be billed, and only one call is reserved.
            "num_retries": 0,
            **({"tools": tools} if tools else {}),
        }
        body, cost = self._send(
            lambda: self._client.post("/chat/completions", body=request, cast_to=httpx2.Response)
        )
        return read_answer(body, cost)

    def _send(self, request: Callable[[], Any]) -> tuple[str, str | None]:
        import httpx2
        import openai

        key = self._settings.llm_key.get_secret_value()
        try:
            response = request()
        except openai.APIStatusError as error:
            body = _without_keys(error.response.text, key)
            failure = read_error(error.status_code, body, error.response.headers.get("retry-after"))
        except (openai.OpenAIError, httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            cause = error.__cause__ or error
            detail = _without_keys(str(cause), key)[:200] or type(cause).__name__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                failure = CallFailed(
                    Cause.UNREACHABLE, with_detail("cannot reach the proxy", detail)
                )
            else:
                failure = CallFailed(Cause.BROKEN, with_detail("no answer", detail), billed=True)
        else:
            # A key that is a plain word may well be in a model's code by chance.
            telling = key.startswith("sk-") or len(key) >= 16
            text = response.text.replace(key, "[key]") if telling else response.text
            return text, response.headers.get("x-litellm-response-cost")
        # Raised here, so that it does not carry the library's exception, and the key in that.
        raise failure


def _without_keys(text: str, key: str) -> str:
    """Errors quote our key, and sometimes the key of the provider behind the proxy."""
    text = text.replace(key, "[key]") if key else text
    return re.sub(r"\bsk-[\w*.-]+|\bAIza[\w-]+|(?<=Bearer )[\w*.-]+|(?<=key=)[\w-]+", "[key]", text)

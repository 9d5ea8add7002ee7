"""Single requests to the LiteLLM proxy. The only code that sees the key."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from crs.config import ModelSettings
from crs.errors import with_detail
from crs.llm.listing import Listing, read_listing
from crs.llm.messages import Message, Reply, ToolSchema
from crs.llm.model_spec import ModelSpec
from crs.llm.request_body import request_body
from crs.llm.responses import CallFailed, Cause, Completion, read_completion, read_error
from crs.llm.truncation import was_truncated

if TYPE_CHECKING:
    import openai

T = TypeVar("T")

_CONNECT_SECONDS = 10
_LIST_SECONDS = 30
# What the SDK, or a reader of its unvalidated models, raises on a body of the wrong shape.
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError, RuntimeError)


class Proxy:
    """The OpenAI SDK, pointed at the proxy. A request that fails raises `CallFailed`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = settings.llm_key.get_secret_value()

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai  # takes a second, which a run with no model need not spend

        # With no address, the library would turn to OpenAI's own.
        assert self._settings.llm_url
        client = openai.OpenAI(
            base_url=self._settings.llm_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(self._settings.llm_timeout, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(trust_env=False, follow_redirects=False),
        )
        # The library takes these from the shell, and would send them to the proxy.
        client.organization = client.project = client.admin_api_key = None
        return client

    def listing(self) -> Listing:
        """A proxy that refuses the given key is tried with the key file's, which is then kept.

        The file is read only now, since a proxy that generates its key may start after we do.
        """
        tried = self._key
        try:
            return self._listing()
        except CallFailed as failure:
            if failure.transient or (key := self._key_from_file(failure)) in ("", tried):
                raise
        self._client.api_key = self._key = key
        return self._listing()

    def _key_from_file(self, refused: CallFailed) -> str:
        if not (path := self._settings.llm_key_file):
            return ""
        try:
            key = path.read_text("ascii", "replace").strip()
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        else:
            if re.fullmatch(r"[!-~]+", key):
                return key
            problem = "holds no key"
        raise replace(refused, text=f"{refused}; CRS_LLM_KEY_FILE ({path}) {problem}")

    def _listing(self) -> Listing:
        try:
            response = self._send(
                lambda: self._client.models.with_raw_response.list(timeout=_LIST_SECONDS)
            )
        except CallFailed as failure:
            if failure.status in (403, 404, 405):
                # A gateway may pass on only completions. Then a call shows if a model exists.
                return {"*": {}}
            raise
        names = self._read(lambda: [model.id for model in response.parse().data])
        deployments = self._deployments()
        if deployments and not names:
            # The proxy asks each provider for its models, and gives none if that fails.
            why = "the proxy got no models from its provider; check that key, and the network"
            raise CallFailed(Cause.BUSY, why)
        return read_listing((name for name in names if isinstance(name, str)), deployments)

    def _deployments(self) -> list[Any]:
        """Prices and limits. The route is LiteLLM's own, so the SDK has no method for it."""
        import httpx2

        get = partial(self._client.get, cast_to=httpx2.Response, options={"timeout": _LIST_SECONDS})
        try:
            response = self._send(lambda: get("/model/info"))
        except CallFailed as failure:
            # A key may not be allowed to ask, and a proxy with no models answers 500.
            if not failure.status or failure.status > 500 or failure.cause is Cause.BUSY:
                raise
            return []
        # Another server may answer this route with anything, and its models still work.
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            return list(response.json()["data"])
        return []

    def complete(
        self,
        model: ModelSpec,
        messages: Sequence[Message],
        tools: Sequence[ToolSchema],
        conversation: str,
    ) -> Completion:
        body = request_body(model, messages, tools, conversation)
        response = self._send(
            lambda: self._client.chat.completions.with_raw_response.create(
                **body,
                # Each retry by the proxy could be billed, and only one call is reserved.
                extra_body={"num_retries": 0},
            )
        )
        cost = response.headers.get("x-litellm-response-cost")
        completion = self._masked(self._read(lambda: read_completion(response.parse(), cost)))
        if was_truncated(model, messages, read := completion.input_tokens):
            why = (
                f"its server read only {read:,} tokens of a longer prompt. Give the server a "
                "larger context, and put that in the proxy's max_input_tokens"
            )
            return replace(completion, failure=CallFailed(Cause.TRUNCATED, why, tokens_read=read))
        return completion

    def _masked(self, completion: Completion) -> Completion:
        if completion.failure:
            completion.failure.text = _without_keys(completion.failure.text, self._key)
        # A key that is a plain word may well be in a model's code by chance.
        if not self._key.startswith("sk-") and len(self._key) < 16:
            return completion
        reply = completion.reply.model_dump_json().replace(self._key, "[key]")
        # Signed text cannot be edited, only left out.
        signed = "" if self._key in completion.signed_message else completion.signed_message
        return replace(completion, reply=Reply.model_validate_json(reply), signed_message=signed)

    def _send(self, request: Callable[[], T]) -> T:
        import httpx2
        import openai

        try:
            return request()
        except openai.APIStatusError as error:
            body = error.body if isinstance(error.body, dict) else {}
            text = _without_keys(str(body.get("message") or error.response.text), self._key)
            codes = f"{body.get('type')} {body.get('code')}"
            wait = error.response.headers.get("retry-after")
            failure = read_error(error.status_code, text, codes, wait)
        except (openai.OpenAIError, httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            cause = error.__cause__ or error
            detail = _without_keys(str(cause), self._key)[:200] or type(cause).__name__
            failure = CallFailed(Cause.BROKEN, with_detail("no answer", detail))
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                failure = CallFailed(Cause.UNREACHABLE, f"cannot reach the proxy: {detail}")
        # Raised here, so that it does not carry the library's exception, and the key in that.
        raise failure

    def _read(self, parse: Callable[[], T]) -> T:
        try:
            return parse()
        except _MALFORMED as error:
            detail = _without_keys(str(error), self._key)[:200]
        raise CallFailed(Cause.BROKEN, with_detail("the answer is malformed", detail))


def _without_keys(text: str, key: str) -> str:
    """Errors quote our key, and sometimes the key of the provider behind the proxy."""
    text = text.replace(key, "[key]") if key else text
    return re.sub(r"\bsk-[\w*.-]+|\bAIza[\w-]+|(?<=Bearer )[\w*.-]+|(?<=key=)[\w-]+", "[key]", text)

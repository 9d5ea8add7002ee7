"""The proxy's responses: a completion's reply and cost, and the cause of an error."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from crs.errors import with_detail
from crs.llm.messages import Reply, ToolCall

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion


class Cause(Enum):
    """Why a call failed, which decides whether it is retried."""

    UNREACHABLE = auto()
    BUSY = auto()
    BROKEN = auto()
    SPENT = auto()
    DENIED = auto()  # the key or the model's name, so no later call will do better
    TOO_LONG = auto()
    REJECTED = auto()  # this request only


@dataclass(eq=False)
class CallFailed(Exception):
    """A call with no reply. `text` holds no key, and `wait` is the server's Retry-After."""

    cause: Cause
    text: str
    status: int = 0
    wait: float = 0

    def __str__(self) -> str:
        return self.text

    @property
    def billed(self) -> bool:
        """Whether the provider may have charged for it."""
        return self.cause is Cause.BROKEN


@dataclass(frozen=True)
class Completion:
    """A reply and what it used. Counts and costs that the proxy did not give are 0."""

    reply: Reply
    input_tokens: int
    output_tokens: int
    cost: float


_SPENT = r"budget has been exceeded|ExceededBudget|budget_exceeded"
_TOO_LONG = (
    r"ContextWindowExceeded|context.length|context (size|window)|prompt is too long"
    r"|request too large|exceeds the maximum number of tokens"
)
_DENIED = (
    r"AuthenticationError|Authentication Error|No connected db|Invalid model name"
    r"|api_key client option|Missing \w+ API Key|insufficient_quota|credit balance is too low"
)
# The provider itself said that it failed. Any other 500 may be a paid answer that was mangled.
_PROVIDER_FAILED = r"Error code: 500|overloaded_error|\Wapi_error\W"


def read_error(status: int, message: str, retry_after: str | None) -> CallFailed:
    # Only the start, since the rest may quote the prompt, and so the challenge.
    words = " ".join(_text(message)[:600].split())
    text = with_detail(f"HTTP {status}", words[:300])
    return CallFailed(_cause(status, words), text, status, min(60, _amount(retry_after)))


def _cause(status: int, words: str) -> Cause:
    """Releases of the proxy disagree on statuses, so the words count first."""
    if re.search(_SPENT, words, re.IGNORECASE):
        return Cause.SPENT
    if status == 413 or re.search(_TOO_LONG, words, re.IGNORECASE):
        return Cause.TOO_LONG
    if status in (401, 402, 403, 404) or 300 <= status < 400 or re.search(_DENIED, words):
        return Cause.DENIED
    if status in (429, 503, 529) or re.search(_PROVIDER_FAILED, words):
        return Cause.BUSY
    return Cause.BROKEN if status >= 500 or status in (408, 499) else Cause.REJECTED


def read_completion(completion: "ChatCompletion", cost: str | None) -> Completion:
    """The SDK does not validate, so a malformed one raises `AttributeError` or `TypeError`."""
    reply = Reply()
    for choice in completion.choices[:1]:
        content, calls = choice.message.content, choice.message.tool_calls or ()
        if isinstance(content, list):
            content = "".join(_text(part.get("text")) for part in content)
        reply = Reply(
            text=_text(content),
            calls=tuple(map(_tool_call, calls)),
            cut_off=choice.finish_reason == "length",
        )
    usage = completion.usage
    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
    return Completion(reply, int(_amount(counts[0])), int(_amount(counts[1])), _amount(cost))


def _tool_call(call: Any) -> ToolCall:
    given = call.function.arguments
    arguments = json.dumps(given) if isinstance(given, dict) else _text(given)
    return ToolCall(name=_text(call.function.name), arguments=arguments)


def _text(value: Any) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _amount(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return number if 0 < number < 1e9 else 0

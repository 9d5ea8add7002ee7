"""Reading what the proxy sends back, which may be anything."""

import json
import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from crs.errors import with_detail
from crs.llm.messages import Reply, ToolCall


class Cause(Enum):
    UNREACHABLE = auto()
    BUSY = auto()
    BROKEN = auto()
    SPENT = auto()
    DENIED = auto()  # the key or the model's name, so no later call will do better
    TOO_LONG = auto()
    REJECTED = auto()  # this request only


class CallFailed(Exception):
    """A call with no answer. `billed` means that it may have been. The text holds no key."""

    def __init__(self, cause: Cause, text: str, *, billed: bool = False, wait: float = 0) -> None:
        super().__init__(text)
        self.cause = cause
        self.billed = billed
        self.wait = wait
        self.status = 0


@dataclass(frozen=True)
class Completion:
    """Counts and costs that the proxy did not give are 0."""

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


def read_error(status: int, body: str, retry_after: str | None) -> CallFailed:
    message = dig(parse(body), "error", "message")
    # Only the start, since the rest may quote the prompt, and so the challenge.
    words = " ".join(_text(message if isinstance(message, str) else body)[:600].split())
    cause = _cause(status, words)
    text = with_detail(f"HTTP {status}", words[:300])
    failure = CallFailed(
        cause, text, billed=cause is Cause.BROKEN, wait=min(60, _amount(retry_after))
    )
    failure.status = status
    return failure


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


def read_answer(body: str, cost: str | None) -> Completion:
    data = parse(body)
    if not isinstance(dig(data, "choices"), list):
        raise CallFailed(Cause.BROKEN, "the answer is not a chat completion", billed=True)
    choice = dig(data, "choices", 0)
    content, calls = dig(choice, "message", "content"), dig(choice, "message", "tool_calls")
    if isinstance(content, list):
        content = "".join(_text(dig(part, "text")) for part in content)
    reply = Reply(
        text=_text(content),
        calls=tuple(_call(n, c) for n, c in enumerate(calls if isinstance(calls, list) else [])),
        cut_off=dig(choice, "finish_reason") == "length",
    )
    used, made = (_amount(dig(data, "usage", f"{s}_tokens")) for s in ("prompt", "completion"))
    return Completion(reply, int(used), int(made), _amount(cost))


def parse(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def dig(data: Any, *path: str | int) -> Any:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def _call(index: int, call: Any) -> ToolCall:
    arguments = dig(call, "function", "arguments")
    return ToolCall(
        id=_text(dig(call, "id")) or f"call_{index}",
        name=_text(dig(call, "function", "name")),
        arguments=json.dumps(arguments) if isinstance(arguments, dict) else _text(arguments),
    )


def _text(value: Any) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _amount(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return number if math.isfinite(number) and 0 < number < 1e9 else 0

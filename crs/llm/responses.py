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
    SPENT = auto()  # the proxy's own budget
    NO_CREDIT = auto()  # the account at the provider
    DENIED = auto()  # the key or the model's name, so no later call will do better
    TOO_LONG = auto()
    TRUNCATED = auto()  # too long, and the server answered part of it
    REFUSED = auto()  # by the provider's policy
    BAD_THINKING = auto()  # the thinking that was sent back
    EMPTY = auto()  # only thinking, which the proxy reports as an error, with no cost
    REJECTED = auto()  # this request only


@dataclass(eq=False)
class CallFailed(Exception):
    """A call with no reply. `text` holds no key, and `wait` is the server's Retry-After."""

    cause: Cause
    text: str
    status: int = 0
    wait: float = 0
    tokens_read: int = 0
    """Of a truncated prompt."""

    def __str__(self) -> str:
        return self.text

    @property
    def billed(self) -> bool:
        """Whether the provider may have charged for it."""
        return self.cause in (Cause.BROKEN, Cause.EMPTY)

    @property
    def transient(self) -> bool:
        return self.cause in (Cause.UNREACHABLE, Cause.BUSY, Cause.BROKEN)


@dataclass(frozen=True)
class Completion:
    """A reply and what it used. Counts and costs that the proxy did not give are 0."""

    reply: Reply
    input_tokens: int
    output_tokens: int
    cost: float
    signed_message: str = ""
    """The reply as JSON, if it has thinking to send back."""
    failure: CallFailed | None = None
    """Why the reply is of no use, though it was paid for."""


_SPENT = r"budget has been exceeded|ExceededBudget|budget_exceeded"
_TOO_LONG = (
    r"ContextWindowExceeded|context.length|context (size|window)|prompt is too long"
    r"|request too large|exceeds the maximum number of tokens"
)
_DENIED = (
    r"AuthenticationError|Authentication Error|No connected db|Invalid model name"
    r"|api_key client option|Missing \w+ API Key|API_KEY_INVALID"
)
_NO_CREDIT = (
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)"
    r"|billing_error|credit balance is too low|reached your (specified )?(\w+ )?API usage limits"
    r"|credits are depleted|exceeded its (monthly )?spending cap"
)
# OpenAI says this of an empty account. Google says it of any limit, and names the limit.
_QUOTA = "exceeded your current quota"
_GOOGLE_QUOTA = r"RESOURCE_EXHAUSTED|googleapis|ai\.google"
_LASTING_QUOTA = r"PerDay|per_day|limit: 0\b"
_REFUSED = r"ContentPolicyViolation|content_policy_violation|cyber_policy|invalid_prompt"
_BAD_THINKING = (
    r"Invalid .?signature|thought.signature|encrypted.content|Item with id .?rs_"
    r"|.thinking. or .redacted_thinking."
)
_THINKING_FIELDS = ("thinking_blocks", "reasoning_items", "reasoning_content")
# The provider itself said that it failed. Any other 500 may be a paid answer that was mangled.
_PROVIDER_FAILED = (
    r'Error code: 500|The server had an error|overloaded_error|\Wapi_error\W|"INTERNAL"'
)


def read_error(status: int, message: str, codes: str, retry_after: str | None) -> CallFailed:
    """`codes` has the error's type and code."""
    # Only the start, since the rest may quote the prompt, and so the challenge.
    words = " ".join(_text(message)[:600].split())
    cause = _cause(status, f"{codes} {words}")
    if status == 429 and cause is Cause.BUSY and _QUOTA in words:
        cause = _quota_cause(message)
    lead = {Cause.NO_CREDIT: "the provider's account is spent: ", Cause.REFUSED: "refused: "}
    text = lead.get(cause, "") + with_detail(f"HTTP {status}", words[:300])
    return CallFailed(cause, text, status, min(60, _amount(retry_after)))


def _cause(status: int, words: str) -> Cause:
    """Releases of the proxy disagree on statuses, so the words count first."""
    if re.search(_SPENT, words, re.IGNORECASE):
        return Cause.SPENT
    if status == 402 or re.search(_NO_CREDIT, words):
        return Cause.NO_CREDIT
    if re.search(_REFUSED, words):
        return Cause.REFUSED
    if "Unknown items in responses API response" in words:
        return Cause.EMPTY
    if status == 413 or re.search(_TOO_LONG, words, re.IGNORECASE):
        return Cause.TOO_LONG
    if status in (400, 404) and re.search(_BAD_THINKING, words, re.IGNORECASE):
        return Cause.BAD_THINKING
    if status in (401, 403, 404) or 300 <= status < 400 or re.search(_DENIED, words):
        return Cause.DENIED
    if status in (429, 503, 529) or re.search(_PROVIDER_FAILED, words):
        return Cause.BUSY
    return Cause.BROKEN if status >= 500 or status in (408, 499) else Cause.REJECTED


def _quota_cause(message: str) -> Cause:
    if not re.search(_GOOGLE_QUOTA, message):
        return Cause.NO_CREDIT
    # Google's quotas are for one model, so another may still answer.
    return Cause.DENIED if re.search(_LASTING_QUOTA, message) else Cause.BUSY


def read_completion(completion: "ChatCompletion", cost: str | None) -> Completion:
    """The SDK does not validate, so a malformed one raises `AttributeError` or `TypeError`."""
    reply, signed, failure = Reply(), "", None
    for choice in completion.choices[:1]:
        content, calls = choice.message.content, choice.message.tool_calls or ()
        if isinstance(content, list):
            content = "".join(_text(part.get("text")) for part in content)
        reply = Reply(
            text=_text(content),
            calls=tuple(map(_tool_call, calls)),
            cut_off=choice.finish_reason == "length",
        )
        signed, failure = _signed_message(choice.message, reply), _refusal(choice)
    usage = completion.usage
    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
    tokens_in, tokens_out = (int(_amount(count)) for count in counts)
    return Completion(reply, tokens_in, tokens_out, _amount(cost), signed, failure)


def _refusal(choice: Any) -> CallFailed | None:
    """Most refusals are a 200 with no content, and only the finish reason tells."""
    fields = _provider_fields(choice.message)
    details = fields.get("stop_details") or {}
    said = _text(choice.message.refusal or fields.get("refusal"))
    if not said and choice.finish_reason not in ("content_filter", "refusal"):
        return None
    parts = (said, _text(details.get("category")), _text(details.get("explanation")))
    reason = " ".join(": ".join(filter(None, parts)).split())[:300]
    return CallFailed(Cause.REFUSED, f"refused: {reason or 'its content filter gave no reason'}")


def _signed_message(message: Any, reply: Reply) -> str:
    """Anthropic's thinking is in blocks, OpenAI's in items, and Google's on the parts it signs."""
    extra = {name: value for name in _THINKING_FIELDS if (value := getattr(message, name, None))}
    if signatures := _provider_fields(message).get("thought_signatures"):
        extra["provider_specific_fields"] = {"thought_signatures": signatures}
    calls = []
    for given, read in zip(message.tool_calls or (), reply.calls, strict=True):
        call = {"id": _text(given.id), "type": "function", "function": read.model_dump()}
        if fields := _provider_fields(given):
            call["provider_specific_fields"] = fields
        calls.append(call)
    has_thinking = extra or any("provider_specific_fields" in call for call in calls)
    if not has_thinking or len({call["id"] for call in calls} - {""}) < len(calls):
        return ""
    signed = {"role": "assistant", "content": reply.text or None, **extra}
    return _text(json.dumps(signed | ({"tool_calls": calls} if calls else {}), ensure_ascii=False))


def _provider_fields(part: Any) -> dict[str, Any]:
    return getattr(part, "provider_specific_fields", None) or {}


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

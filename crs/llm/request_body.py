"""The body of a request, in the form that its model needs."""

from collections.abc import Sequence
from typing import Any

from crs.llm.messages import Message, ToolSchema
from crs.llm.model_spec import ModelSpec

_MARKER = {"type": "ephemeral"}


def request_body(
    model: ModelSpec, messages: Sequence[Message], tools: Sequence[ToolSchema], conversation: str
) -> dict[str, Any]:
    """A model that the proxy says nothing of gets only what the oldest proxies take."""
    body: dict[str, Any] = {"model": model.name, "messages": list(messages)}
    openai_reasoning = model.reasons and model.provider in ("openai", "azure")
    body["max_completion_tokens" if openai_reasoning else "max_tokens"] = model.max_output
    if tools:
        body["tools"] = [_not_strict(tool) for tool in tools] if openai_reasoning else list(tools)
    if model.effort:
        body["reasoning_effort"] = model.effort
    if model.cache_markers:
        body["messages"] = _marked(messages)
    elif model.caches and model.provider == "openai":
        # It sends a conversation's turns to the machine that has cached the earlier ones.
        body["prompt_cache_key"] = conversation
    return body


def _not_strict(tool: ToolSchema) -> ToolSchema:
    """The proxy uses the Responses API for these, which would make optional arguments required."""
    return {**tool, "function": {**tool["function"], "strict": False}}


def _marked(messages: Sequence[Message]) -> list[Message]:
    """A job's conversations share the system prompt, and the next turn shares all of this one."""
    return [
        {**message, "cache_control": _MARKER}
        if message["role"] == "system" or number == len(messages)
        else message
        for number, message in enumerate(messages, 1)
    ]

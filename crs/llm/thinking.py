"""Sending a model's thinking back to it in later turns.

A provider signs the thinking, and refuses it if anything before it has changed. So a conversation
is kept in a form that any model takes, and a turn is replaced by the model's own message only for
that model, and only after the very messages that it was written after.
"""

import hashlib
import json
from collections.abc import Container, Sequence
from dataclasses import dataclass

from crs.llm.messages import THINKING, Message, Thinking, ToolSchema


@dataclass(frozen=True)
class History:
    """The messages for one model. `digest` is the `prefix` of the thinking that answers them."""

    messages: list[Message]
    digest: str
    replayed: tuple[Thinking, ...]

    @property
    def thinking_tokens(self) -> int:
        return sum(each.tokens for each in self.replayed)


def without_thinking(messages: Sequence[Message]) -> list[Message]:
    return [{key: value for key, value in each.items() if key != THINKING} for each in messages]


def history_for(
    model: str, messages: Sequence[Message], tools: Sequence[ToolSchema], stale: Container[str]
) -> History:
    """`stale` has the prefixes of thinking that the provider has refused to take back."""
    prefix = hashlib.sha256(json.dumps([model, tools]).encode())
    sent, replayed = [], []
    call_ids: dict[str, str] = {}
    for kept, plain in zip(messages, without_thinking(messages), strict=True):
        message, thinking = plain, kept.get(THINKING)
        if thinking and thinking.prefix == prefix.hexdigest() and thinking.prefix not in stale:
            message = json.loads(thinking.message)
            calls = zip(plain.get("tool_calls", ()), message.get("tool_calls", ()), strict=True)
            call_ids |= {ours["id"]: theirs["id"] for ours, theirs in calls}
            replayed.append(thinking)
        elif plain.get("tool_call_id") in call_ids:
            message = {**plain, "tool_call_id": call_ids[plain["tool_call_id"]]}
        prefix.update(json.dumps(message).encode())
        sent.append(message)
    return History(sent, prefix.hexdigest(), tuple(replayed))

"""Noticing a server that drops part of a prompt and answers as if it had read it all."""

import re
from collections.abc import Sequence

from crs.llm.messages import Message
from crs.llm.model_spec import ModelSpec

# Tokenizers first split a text about like this, and no token spans two pieces.
_PIECE = re.compile(r"[^\r\n\w]?[^\W\d]+|\d+| ?[^\s\w]+[\r\n]*|\s+")
# Both leave a wide margin, since a false alarm shortens every later prompt.
_FEWEST_TOKENS_PER_PIECE = 0.6
_MOST_CHARS_PER_TOKEN = 6
_SMALLEST_CONTEXT = 1000


def was_truncated(model: ModelSpec, messages: Sequence[Message], input_tokens: int) -> bool:
    """Whether the server counted fewer tokens than the messages can have."""
    # A provider with a cache refuses a long prompt, and may leave cached tokens out of its count.
    if model.caches or input_tokens < _SMALLEST_CONTEXT:
        return False
    text = "\n".join(str(message.get("content") or "") for message in messages)
    return (
        input_tokens < len(text) / _MOST_CHARS_PER_TOKEN
        and input_tokens < len(_PIECE.findall(text)) * _FEWEST_TOKENS_PER_PIECE
    )

"""What is asked of a model, and what comes back."""

from enum import StrEnum
from typing import Any

from crs.domain import Record

Message = dict[str, Any]
"""In OpenAI's chat format."""
ToolSchema = dict[str, Any]

THINKING = "thinking"
"""The key under which an assistant's message may hold its reply's `Thinking`."""


class LlmJob(StrEnum):
    """What a model is used for. Each job has its own list of models."""

    TRIAGE = "triage"
    POV = "pov"
    PATCH = "patch"


class ToolCall(Record):
    """A model's call of a tool. `arguments` is as it was written, which may not be JSON."""

    name: str
    arguments: str


class Thinking(Record):
    """A reply as the provider wants it back: `message` is JSON, with signatures and its own ids.

    `prefix` is the digest of what it answered, and `tokens` the most that it adds to a prompt.
    """

    message: str
    prefix: str
    tokens: int


class Reply(Record):
    """A model's message. `cut_off` means that it reached the limit of output tokens.

    `refusal` is the reason, if every model that was asked declined on grounds of policy.
    """

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    thinking: Thinking | None = None
    refusal: str = ""


class Unavailable(Exception):
    """No model answers. Unless that is `final`, it is an outage, and one may answer later."""

    def __init__(self, reason: str = "", final: bool = False) -> None:
        super().__init__(reason)
        self.final = final


class TooLong(Exception):
    """The messages fit none of the job's models."""

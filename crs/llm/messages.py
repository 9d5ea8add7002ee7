"""What is asked of a model, and what comes back."""

from enum import StrEnum
from typing import Any

from crs.domain import Record

Message = dict[str, Any]
"""In OpenAI's chat format."""
ToolSchema = dict[str, Any]


class LlmJob(StrEnum):
    """What a model is used for. Each job has its own list of models."""

    TRIAGE = "triage"
    POV = "pov"
    PATCH = "patch"


class ToolCall(Record):
    """A model's call of a tool. `arguments` is as it was written, which may not be JSON."""

    name: str
    arguments: str


class Reply(Record):
    """A model's message. `cut_off` means that it reached the limit of output tokens."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False


class Unavailable(Exception):
    """No model answers. Unless that is `final`, it is an outage, and one may answer later."""

    def __init__(self, reason: str = "", final: bool = False) -> None:
        super().__init__(reason)
        self.final = final


class TooLong(Exception):
    """The messages fit none of the job's models."""

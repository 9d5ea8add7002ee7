"""What is asked of a model, and what comes back."""

from enum import StrEnum
from typing import Any

from crs.model import Record

Message = dict[str, Any]
"""In OpenAI's chat format."""


class LlmJob(StrEnum):
    TRIAGE = "triage"
    POV = "pov"
    PATCH = "patch"


class ToolCall(Record):
    """`arguments` is as the model wrote it, which may not be JSON."""

    id: str
    name: str
    arguments: str


class Reply(Record):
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

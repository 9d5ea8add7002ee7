"""Calls to models, the tasks that they serve, and their budget."""

from typing import Literal

from pydantic import Field

from crs.domain.record import Record


class LlmCall(Record):
    """One call to a model. Until it is answered or refused, `cost` is the most that it can cost."""

    id: str
    job: str
    subject: str
    conversation: str
    model: str
    request: str
    """The blob of the job, messages and tools."""
    reply: str = ""
    state: Literal["open", "answered", "refused", "lost"] = "open"
    sent_at: float = 0
    timeout: float = 0
    load: int = 0
    """The tokens that count against the model's rate: an estimate, until the answer comes."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    note: str = ""


class FailedAttempt(Record):
    """A conversation about a commit that ended with no crash. `notes` are for the next one."""

    models: tuple[str, ...] = ()
    cheap: bool = False
    dismissed: bool = False
    notes: str = ""


class LlmTaskResult(Record):
    """How an LLM task ended. `crashed` says that it made a sanitizer fire.

    `missed` says that its latest try is the last of the `failed` ones.
    """

    outcome: str
    crashed: bool = False
    tries: int = 1
    missed: bool = False
    failed: tuple[FailedAttempt, ...] = ()


class LlmTaskResults(Record):
    """The LLM tasks that have ended, by subject."""

    done: dict[str, LlmTaskResult] = Field(default_factory=dict)


class BudgetLimit(Record):
    """The budget of the latest start that used a model, in USD."""

    budget: float

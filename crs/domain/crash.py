"""Sanitizer reports, the inputs that cause them, and replays."""

import operator
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from crs.domain.record import Record


class Frame(Record):
    """One line of a stack trace. Fields that the sanitizer did not print stay empty."""

    function: str = ""
    file: str = ""
    line: int = 0
    module: str = ""
    offset: int = 0
    helper: bool = Field(default=False, exclude_if=operator.not_)
    """Whether the parser knows the function to do nothing but check for its caller."""


class Crash(Record):
    """One sanitizer report, parsed. Stacks are innermost first.

    `offset` is where the bad byte lies from the start of an object of `region` bytes, so it is
    negative before it. `address` is that of a deadly signal. `operands` are UBSan's numbers.
    """

    tool: str
    kind: str
    stack: tuple[Frame, ...] = ()
    allocated: tuple[Frame, ...] = ()
    freed: tuple[Frame, ...] = ()
    access: Literal["read", "write"] | None = None
    size: int | None = None
    variable: str = ""
    text: str = ""
    region: int | None = None
    offset: int | None = None
    address: int | None = None
    operands: tuple[int, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.tool}: {self.kind}"


class Outcome(StrEnum):
    """How a replay ended."""

    FIRED = "fired"
    CLEAN = "clean"
    COULD_NOT_RUN = "could not run"


class Replay(Record):
    """What one input did on one build. `sanitizers` holds the listed ids whose string appeared."""

    outcome: Outcome
    sanitizers: tuple[str, ...] = ()
    crash: Crash | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_report = bool(self.sanitizers or self.crash)
        if self.fired and not has_report:
            raise ValueError("a replay that fired needs a sanitizer or a crash")
        if self.clean and has_report:
            raise ValueError("a clean replay has no sanitizer and no crash")
        return self

    @property
    def fired(self) -> bool:
        return self.outcome is Outcome.FIRED

    @property
    def clean(self) -> bool:
        return self.outcome is Outcome.CLEAN


class Pov(Record):
    """An input and the harness that takes it. `blob` is the hash under which it is stored."""

    harness: str
    blob: str


class Reproducer(Record):
    """An input's bytes, with what it does on the stock build of the head."""

    harness: str
    data: bytes
    crash: Crash
    sanitizer: str | None = None

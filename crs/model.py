"""The records that pass between stages. They are frozen, and all of them round-trip as JSON."""

from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return self.model_copy(update=changes)


class Frame(Record):
    """One line of a stack trace. Fields that the sanitizer did not print stay empty."""

    function: str = ""
    file: str = ""
    line: int = 0
    module: str = ""
    offset: int = 0


class Crash(Record):
    """One sanitizer report, parsed. Stacks are innermost first."""

    tool: str
    kind: str
    stack: tuple[Frame, ...] = ()
    allocated: tuple[Frame, ...] = ()
    freed: tuple[Frame, ...] = ()
    access: Literal["read", "write"] | None = None
    size: int | None = None
    variable: str = ""
    text: str = ""

    @property
    def title(self) -> str:
        return f"{self.tool}: {self.kind}"

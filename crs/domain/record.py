"""The base class of every record."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A frozen, validated value that can be stored as JSON."""

    model_config = ConfigDict(frozen=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields replaced. Nested records are not validated again."""
        kept = {name: self.__dict__[name] for name in self.model_fields_set}
        return self.model_validate(kept | changes, extra="forbid")

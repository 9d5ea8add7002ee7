"""What is kept of one run of one tool on one challenge."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from bench.meter import Usage
from bench.repair_report import Judged

FULL_SHARE = 0.9


class Saved(NamedTuple):
    """A crashing input, and how far into the trial the tool saved it."""

    harness: str
    path: Path
    seconds: float


class Planted(BaseModel):
    challenge: str
    label: str
    commit: str
    kind: str
    bisect_steps: int


class Blamed(BaseModel):
    """A finding of the system's whose PoV is a planted bug's. `right` is None with no commit."""

    bug: str
    right: bool | None
    revisions_tried: int


class Trial(BaseModel):
    challenge: str
    tool: str
    number: int
    seconds: int
    clock: Literal["wall", "cpu"] = "wall"
    """What its seconds are counted in."""
    usage: Usage
    saved: int
    found: dict[str, float]
    """The seconds to each bug, by its label."""
    unattributed: list[str]
    """Inputs that fire a listed sanitizer, and that no reference patch changes."""
    version: str = ""
    blames: list[Blamed] = []
    rejections: int = 0
    patches: list[Judged] = []
    """What the hidden checks say of each patch that the system submitted."""

    @property
    def starved(self) -> bool:
        return self.clock == "wall" and self.usage.core_share < FULL_SHARE


def is_ours(tool: str) -> bool:
    return tool.partition(":")[0] == "crs"

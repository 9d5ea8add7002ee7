"""A project of the benchmark: its `recipe.yaml`, and the inputs of its bugs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from bench.errors import BenchError
from bench.recipe import read_yaml
from bench.upstream import Debian, Upstream

HERE = Path(__file__).resolve().parent
PARTS = ("tuning", "held-out")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Recipe(_Strict):
    upstream: Upstream
    debian: Debian
    language: Literal["c", "c++"]
    tests: Literal["upstream", "model-written"]
    samples: list[str] = []
    """Globs of the upstream files that are valid inputs of the harness."""


class BugFile(_Strict):
    """`bugs/LABEL.yaml`. Inputs are written as in a challenge's `inputs.yaml`."""

    reverse: list[str] = Field(min_length=1)
    crashing: dict[str, str]
    """`pov`, which is all that the system is given, and its variants."""
    valid: dict[str, str]
    """Well-formed inputs that run the fixed code. They may crash without the fix."""


@dataclass(frozen=True)
class Project:
    folder: Path
    recipe: Recipe
    bugs: dict[str, BugFile]

    @property
    def name(self) -> str:
        return self.folder.name


def load(part: str, names: list[str]) -> list[Project]:
    """The named projects of a part, or all of them."""
    known = sorted(path.parent.name for path in (HERE / part).glob("*/recipe.yaml"))
    if unknown := set(names) - set(known):
        raise BenchError(f"the {part} part has no {min(unknown)}; it has: {', '.join(known)}")
    return [read(HERE / part / name) for name in names or known]


def read(folder: Path) -> Project:
    bugs = {path.stem: read_yaml(BugFile, path) for path in sorted(folder.glob("bugs/*.yaml"))}
    return Project(folder, read_yaml(Recipe, folder / "recipe.yaml"), bugs)

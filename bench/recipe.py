"""A challenge's `recipe.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Discriminator, Tag, ValidationError

from bench.errors import BenchError
from bench.maven import Artifact
from bench.upstream import Debian, Upstream

CHALLENGES = Path(__file__).resolve().parent / "challenges"

_Model = TypeVar("_Model", bound=BaseModel)


def _origin(value: object) -> str:
    is_jar = isinstance(value, Artifact) or (isinstance(value, dict) and "maven" in value)
    return "jar" if is_jar else "deb"


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    upstream: Annotated[
        Annotated[Upstream, Tag("deb")] | Annotated[Artifact, Tag("jar")], Discriminator(_origin)
    ]
    libraries: list[Artifact] = []
    maven_fetch: list[str] = []
    debian: Debian | None = None
    source: str
    beside: dict[str, str] = {}
    part: Literal["tuning", "held-out"] = "tuning"
    suite: Literal["search", "model", "java", "large"] = "search"

    @property
    def is_java(self) -> bool:
        return isinstance(self.upstream, Artifact) or bool(self.maven_fetch)


def names() -> list[str]:
    """The challenges that can be made."""
    return sorted(path.parent.name for path in CHALLENGES.glob("*/recipe.yaml"))


def load(name: str) -> Recipe:
    if name not in names():
        raise BenchError(f"no challenge '{name}'; there are: {', '.join(names())}")
    return read_yaml(Recipe, CHALLENGES / name / "recipe.yaml")


def read_yaml(model: type[_Model], path: Path) -> _Model:
    try:
        return model.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise BenchError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if part not in ("deb", "jar"))
        raise BenchError(f"{path}: {key}: {problem['msg']}") from None

"""Reads and validates a challenge's `project.yaml`."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from crs.domain import Record
from crs.errors import BadInput, headline, with_detail
from crs.user_files import read_bytes

_INIT_SCRIPT = "container_scripts/steps.sh"
_EARLY_KEYS = {
    "cp_source_address": "a source's address under cp_sources",
    "docker_img_address": "docker_image",
}


def _empty_as(default: Any) -> BeforeValidator:
    """A key with nothing after it reads as an empty string."""
    nothing = ("", "~", "null", "Null", "NULL")
    return BeforeValidator(lambda value: default if value in nothing else value)


def _relative(path: str) -> str:
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or ".." in parsed.parts or not parsed.parts:
        raise ValueError(f"{path!r} must be a path inside the challenge")
    return str(parsed)


def _language(name: str) -> str:
    return "c++" if name.lower() in ("cpp", "cxx") else name.lower()


def _numbered(key: str) -> str:
    if not re.fullmatch(r"id_[0-9]+", key):
        raise ValueError("the key must look like id_1, as the scoring server takes no other")
    return key


Text = Annotated[str, Field(min_length=1)]
Relative = Annotated[str, AfterValidator(_relative)]
Id = Annotated[str, AfterValidator(_numbered)]


class Source(Record):
    """An entry of `cp_sources`: one repository under `src/`."""

    ref: Annotated[str | None, _empty_as(None)] = None
    artifacts: Annotated[tuple[Relative, ...], _empty_as(())] = ()


class Harness(Record):
    """An entry of `harnesses`."""

    name: Text
    source: Relative
    binary: Relative

    @property
    def has_binary(self) -> bool:
        return self.binary.lower() != "n/a"


class Project(Record):
    """What `project.yaml` says."""

    cp_name: Text
    language: Annotated[Text, AfterValidator(_language)]
    cp_sources: Annotated[dict[Relative, Annotated[Source, _empty_as({})]], Field(min_length=1)]
    docker_image: str = ""
    sanitizers: Annotated[dict[Id, Text], Field(min_length=1)]
    harnesses: Annotated[dict[Id, Harness], Field(min_length=1)]
    made_by_init: bool = False
    """Whether `crs init` made it. Its language is then only that of its harnesses."""

    @property
    def artifacts(self) -> list[str]:
        """The paths that a build is said to make: the sources' artifacts, and the harnesses."""
        listed = [path for source in self.cp_sources.values() for path in source.artifacts]
        return listed + [each.binary for each in self.harnesses.values() if each.has_binary]

    def harness_id(self, name: str) -> str:
        """The id of a harness that was given by name or by id."""
        for key, harness in self.harnesses.items():
            if name in (key, harness.name):
                return key
        known = ", ".join(f"{h.name} ({key})" for key, h in self.harnesses.items())
        raise BadInput(f"no harness is called {name!r}; project.yaml lists {known}")


class _Loader(yaml.BaseLoader):
    """Every value stays text, so that a ref such as 1.10 or 0123456 is not made a number."""

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        if "\0" in (text := super().construct_scalar(node)):
            raise yaml.MarkedYAMLError(problem="a value holds a NUL", problem_mark=node.start_mark)
        return text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f"the key {key.value!r} appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            mapping = {**base, **mapping} if isinstance(base, dict) else mapping
        return mapping


def load_project(root: Path) -> Project:
    if not root.is_dir():
        raise BadInput(f"{root} is not a folder" if root.exists() else f"{root} does not exist")
    path = root / "project.yaml"
    if not path.is_file():
        raise BadInput(f"{root} has no project.yaml, so it is not a challenge")
    try:
        data = yaml.load(read_bytes(path, 1 << 20), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(with_detail(f"{path}{line}: not valid YAML", error.problem)) from None
    except yaml.reader.ReaderError as error:
        advice = f"{error.reason} at position {error.position}; save it as UTF-8"
        raise BadInput(f"cannot read {path}: {advice}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"cannot read {path}: {headline(error)}") from None
    if not isinstance(data, dict):
        raise BadInput(f"{path} must hold keys such as cp_name, cp_sources and harnesses")
    try:
        return Project.model_validate({**data, "made_by_init": (root / _INIT_SCRIPT).is_file()})
    except ValidationError as error:
        if changes := _early_format(data):
            raise BadInput(
                f"{path} is in the format of the early ASC exemplars, which the scoring server "
                f"cannot use either. In today's, {'; '.join(changes)}. The challenge also needs "
                "today's container_scripts/cmd_harness.sh (see docs/challenges.md)"
            ) from None
        raise BadInput(f"{path}: {_explain(error)}") from None


def _early_format(data: dict[str, Any]) -> list[str]:
    """How a description differs from today's, if it is in that of the first exemplars."""
    harnesses = data.get("harnesses")
    unnamed = [
        key
        for key, entry in (harnesses.items() if isinstance(harnesses, dict) else ())
        if isinstance(entry, dict) and "name" not in entry and not key.startswith("id_")
    ]
    changes = [f"{key} is {now}" for key, now in _EARLY_KEYS.items() if key in data]
    if not (changes or unnamed):
        return []
    if "cp_sources" not in data:
        changes.append("cp_sources has a key for each repository under src/")
    return changes + [
        f"the harness {key} has the key id_{number} and `name: {key}`"
        for number, key in enumerate(unnamed, 1)
    ]


def _explain(error: ValidationError) -> str:
    phrases = {
        "missing": "is missing",
        "too_short": "is empty",
        "string_too_short": "is empty",
        "string_type": "must be text (put quotes around a value that holds a colon)",
        "dict_type": "must hold keys and values",
        "model_type": "must hold keys and values",
        "tuple_type": "must be a list",
    }
    problems = []
    for problem in error.errors():
        key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
        phrase = phrases.get(problem["type"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{key} {phrase}" if phrase else f"{key}: {message}")
    return "; ".join(problems)

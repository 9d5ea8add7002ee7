"""What GitHub tells a step, and how a step answers."""

import json
import os
import re
import shlex
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crs.errors import BadInput

# With these, a fork's code would be built with the base branch's secrets and cache.
_UNSAFE_EVENTS = ("pull_request_target", "workflow_run")


@dataclass(frozen=True)
class Job:
    """The action's inputs, checked. `folder` holds all that it writes."""

    repository: Path
    folder: Path
    name: str
    time: str
    base: str
    args: list[str]
    fail_on_finding: bool
    public: bool
    upload_sarif: bool
    event: dict[str, Any]

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @staticmethod
    def from_environment() -> "Job":
        inputs: dict[str, str] = json.loads(os.environ["ACTION_INPUTS"])
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if (trigger := os.environ["GITHUB_EVENT_NAME"]) in _UNSAFE_EVENTS:
            raise BadInput(f"{trigger} would trust a fork's code; run on pull_request instead")
        if not re.fullmatch(r"[a-z0-9_-]{1,64}", name := inputs["name"]):
            raise BadInput(f"name: {name!r} is not 1 to 64 of a-z, 0-9, - and _")
        try:
            args = shlex.split(inputs["args"])
        except ValueError as error:
            raise BadInput(f"args: {error}") from None
        if own := {arg.partition("=")[0] for arg in args} & {"--out", "--base", "--time"}:
            raise BadInput(f"args: the action sets {min(own)} itself")

        def choice(key: str, *more: str) -> str:
            if (value := inputs[key].lower()) not in (allowed := ("true", "false", *more)):
                raise BadInput(f"{key}: {inputs[key]!r} is not one of {', '.join(allowed)}")
            return value

        public, private = choice("public", "auto"), event.get("repository", {}).get("private")
        return Job(
            repository=Path(os.environ["GITHUB_WORKSPACE"], inputs["path"]),
            folder=Path(os.environ["RUNNER_TEMP"], f"crs-{name}"),
            name=name,
            time=inputs["time"],
            base=inputs["base"],
            args=args,
            fail_on_finding=choice("fail-on-finding") == "true",
            public=public == "true" or (public == "auto" and private is not True),
            upload_sarif=choice("upload-sarif") == "true",
            event=event,
        )


def set_output(name: str, value: object) -> None:
    end = uuid.uuid4().hex
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as file:
        file.write(f"{name}<<{end}\n{value}\n{end}\n")


def annotate(level: str, text: str) -> None:
    escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=crs::{escaped}", flush=True)

"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ChallengeDir = Annotated[
    Path, typer.Argument(metavar="DIR", help="The challenge: a folder with a project.yaml.")
]
Subject = Annotated[
    Path, typer.Argument(metavar="REPO|DIR", help="A git repository, or a challenge.")
]
SandboxName = Literal["auto", "image", "docker", "local"]
Sandbox = Annotated[
    SandboxName,
    typer.Option(
        case_sensitive=False,
        help="auto takes image if Docker has the challenge's, else local. "
        "docker runs the challenge's run.sh on this machine.",
    ),
]
NoLlm = Annotated[bool, typer.Option("--no-llm", help="Call no model, even if a proxy is set.")]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Cores to use. [default: all that are allowed]"),
]

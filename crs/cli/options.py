"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ChallengeDir = Annotated[
    Path, typer.Argument(metavar="DIR", help="The challenge: a folder with a project.yaml.")
]
Sandbox = Annotated[
    Literal["auto", "docker", "local"],
    typer.Option(
        case_sensitive=False,
        help="auto takes Docker if the engine answers and has the image, else local.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Cores to use. [default: all that are allowed]"),
]

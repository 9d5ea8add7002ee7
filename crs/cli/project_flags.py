"""The flags that say how a repository is built, which `crs init`, `run` and `harness` share."""

from pathlib import Path
from typing import Annotated

import typer

from crs.scaffold.system_name import SystemName

Repo = Annotated[Path, typer.Argument(metavar="REPO", help="A git repository.")]
Base = Annotated[
    str | None,
    typer.Option(metavar="REV", help="Search only the later commits, as for a pull request."),
]
Harnesses = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Only this harness, by file or name. Repeatable."),
]
System = Annotated[
    SystemName | None,
    typer.Option(case_sensitive=False, help="The build system. [default: the first that works]"),
]
Configure = Annotated[
    str | None, typer.Option(metavar="ARGS", help="More arguments for that system.")
]
Build = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="Build the project with this instead.")
]
Test = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="Run the tests with this instead.")
]
Cflags = Annotated[
    str | None, typer.Option(metavar="FLAGS", help="More flags for compiling each harness.")
]
Libs = Annotated[
    str | None,
    typer.Option(metavar="FLAGS", help="More libraries or source files for each harness."),
]
OssFuzz = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Build with this OSS-Fuzz project folder's build.sh."),
]
With = Annotated[
    list[Path] | None,
    typer.Option("--with", metavar="FOLDER", help="Copy this into $SRC too. Repeatable."),
]
NoUbsan = Annotated[bool, typer.Option("--no-ubsan", help="Look for no undefined behaviour.")]
Fetch = Annotated[
    bool,
    typer.Option("--fetch", help="Let Maven or Gradle use the network, to fetch dependencies."),
]

"""`crs init`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from crs.cli.options import Jobs
from crs.errors import BadInput


def init(
    repository: Annotated[
        Path, typer.Argument(metavar="REPO", help="A git repository. It is only read.")
    ],
    destination: Annotated[
        Path | None,
        typer.Argument(metavar="[DEST]", help="A new or empty folder. [default: REPO-crs]"),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REV", help="Search only the later commits, as for a pull request."),
    ] = None,
    harness: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Only this harness, by file or name. Repeatable."),
    ] = None,
    system: Annotated[
        Literal["make", "cmake", "autotools", "meson", "maven", "none"] | None,
        typer.Option(
            case_sensitive=False, help="The build system. [default: the first that works]"
        ),
    ] = None,
    configure: Annotated[
        str, typer.Option(metavar="ARGS", help="More arguments for that system.")
    ] = "",
    build: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Build the project with this instead.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Run the tests with this instead.")
    ] = None,
    cflags: Annotated[
        str, typer.Option(metavar="FLAGS", help="More flags for compiling each harness.")
    ] = "",
    libs: Annotated[
        str, typer.Option(metavar="FLAGS", help="More libraries or source files for each harness.")
    ] = "",
    oss_fuzz: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Build with this OSS-Fuzz project folder's build.sh."),
    ] = None,
    extra: Annotated[
        list[Path] | None,
        typer.Option("--with", metavar="FOLDER", help="Copy this into $SRC too. Repeatable."),
    ] = None,
    no_ubsan: Annotated[
        bool, typer.Option("--no-ubsan", help="Look for no undefined behaviour.")
    ] = False,
    fetch: Annotated[
        bool,
        typer.Option("--fetch", help="Let Maven use the network once, to fetch dependencies."),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Make a challenge of a repository. It needs a libFuzzer or Jazzer harness.

    Example: crs init path/to/repo challenge --base origin/main && crs run challenge
    """
    from crs.cli import logs
    from crs.cli.checklist import print_checks
    from crs.config import allowed_cores, load_settings
    from crs.scaffold.init.context import InitOptions
    from crs.scaffold.init.make_challenge import default_destination, make_challenge

    if oss_fuzz and (build or cflags or libs):
        raise BadInput("with --oss-fuzz, build.sh takes the place of --build, --cflags and --libs")
    logs.configure(lambda line: None)
    request = InitOptions(
        repository=repository,
        destination=destination or default_destination(repository),
        jobs=jobs or allowed_cores(),
        base=base,
        harnesses=harness or (),
        system=system,
        configure=shlex.join(_words("--configure", configure)),
        build=build,
        test=test,
        flags=[*_words("--cflags", cflags), *_words("--libs", libs)],
        oss_fuzz=oss_fuzz,
        extras=extra or (),
        undefined=not no_ubsan,
        fetch=fetch,
    )
    make_challenge(request, load_settings(), lambda check: print_checks([check]))
    folder = str(request.destination)
    out = f"{request.destination.resolve()}-out"
    print(f"Wrote {folder}. Next: {shlex.join(['crs', 'run', folder, '--out', out])}")


def _words(flag: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}") from None

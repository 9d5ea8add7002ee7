"""`crs init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from crs.cli import project_flags as flags
from crs.cli.options import Jobs


def init(
    repository: flags.Repo,
    destination: Annotated[
        Path | None,
        typer.Argument(metavar="[DEST]", help="A new or empty folder. [default: REPO-crs]"),
    ] = None,
    base: flags.Base = None,
    harness: flags.Harnesses = None,
    system: flags.System = None,
    configure: flags.Configure = None,
    build: flags.Build = None,
    test: flags.Test = None,
    cflags: flags.Cflags = None,
    libs: flags.Libs = None,
    oss_fuzz: flags.OssFuzz = None,
    extra: flags.With = None,
    no_ubsan: flags.NoUbsan = False,
    fetch: flags.Fetch = False,
    jobs: Jobs = None,
) -> None:
    """Make a challenge of a repository, to edit or to hand on.

    Example: crs init path/to/repo challenge --base origin/main && crs run challenge
    """
    from crs.cli import logs
    from crs.cli.checklist import print_check
    from crs.config import allowed_cores, load_settings
    from crs.scaffold.choices import Choices, Flags
    from crs.scaffold.init.make_challenge import default_destination, make_challenge

    logs.configure(lambda line: None)
    given = Flags(
        base=base,
        harness=harness,
        system=system,
        configure=configure,
        build=build,
        test=test,
        cflags=cflags,
        libs=libs,
        oss_fuzz=oss_fuzz,
        extra=extra,
        no_ubsan=no_ubsan,
        fetch=fetch,
    )
    destination = destination or default_destination(repository)
    request = Choices(repository, given).options(destination, jobs or allowed_cores())
    make_challenge(request, load_settings(), print_check)
    folder = str(request.destination)
    out = f"{request.destination.resolve()}-out"
    print(f"Wrote {folder}. Next: {shlex.join(['crs', 'run', folder, '--out', out])}")

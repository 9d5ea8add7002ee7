"""`crs init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from crs.cli import project_flags as flags
from crs.cli.options import Jobs
from crs.cli.project_flags import words
from crs.errors import BadInput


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
        configure=shlex.join(words("--configure", configure)),
        build=build,
        test=test,
        flags=[*words("--cflags", cflags), *words("--libs", libs)],
        oss_fuzz=oss_fuzz,
        extras=extra or (),
        undefined=not no_ubsan,
        fetch=fetch,
    )
    make_challenge(request, load_settings(), lambda check: print_checks([check]))
    folder = str(request.destination)
    out = f"{request.destination.resolve()}-out"
    print(f"Wrote {folder}. Next: {shlex.join(['crs', 'run', folder, '--out', out])}")

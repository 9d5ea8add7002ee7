"""`crs harness`."""

import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated

import typer

from crs.cli import project_flags as flags
from crs.cli.options import Jobs, NoLlm
from crs.errors import BadInput


def harness(
    repository: flags.Repo,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the files go. [default: REPO/fuzz]"),
    ] = None,
    system: flags.System = None,
    configure: flags.Configure = None,
    build: flags.Build = None,
    cflags: flags.Cflags = None,
    libs: flags.Libs = None,
    extra: flags.With = None,
    no_ubsan: flags.NoUbsan = False,
    fetch: flags.Fetch = False,
    no_llm: NoLlm = False,
    jobs: Jobs = None,
) -> None:
    """Write fuzz harnesses for a repository, fit to commit.

    Example: crs harness path/to/repo
    """
    from crs.cli import logs
    from crs.cli.checklist import print_check
    from crs.config import ModelSettings, allowed_cores, load, load_settings
    from crs.scaffold.choices import Choices, Flags
    from crs.scaffold.init.make_challenge import make_challenge

    if out and out.exists() and not out.is_dir():
        raise BadInput(f"--out: {out} is not a folder")
    logs.configure(lambda line: None)
    given = Flags(
        system=system,
        configure=configure,
        build=build,
        cflags=cflags,
        libs=libs,
        extra=extra,
        no_ubsan=no_ubsan,
        fetch=fetch,
    )
    models = None if no_llm else load(ModelSettings)
    with tempfile.TemporaryDirectory(prefix="crs-harness-") as folder:
        options = Choices(repository, given).options(Path(folder), jobs or allowed_cores())
        options = replace(options, harnesses=(), generate=True, tests=False, models=models)
        files = make_challenge(options, load_settings(), print_check)
    _write(files, repository, out)


def _write(files: Mapping[str, bytes], repository: Path, out: Path | None) -> None:
    from crs.store import safe_fs

    written, differing = [], []
    for name, data in files.items():
        # A link in the repository must not lead a file out of it.
        path = out / PurePosixPath(name).name if out else safe_fs.inside(repository, name)
        if not (path.exists() or path.is_symlink()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            written.append(str(path))
        elif safe_fs.read_file(path, len(data)) == data:
            print(f"{path} is up to date.")
        else:
            differing.append(str(path))
    if written:
        print(f"Wrote {shlex.join(written)}. Read them, and commit those that you want to keep.")
    if differing:
        raise BadInput(
            f"left as it is, since it differs from what would be written: {', '.join(differing)}. "
            "Remove it, or give another folder: --out DIR"
        )

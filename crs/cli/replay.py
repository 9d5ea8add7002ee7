"""`crs replay`."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from crs.cli.options import Jobs, Sandbox, Subject
from crs.cli.run import FINDINGS
from crs.errors import BadInput, BrokenEnvironment
from crs.user_files import read_bytes


def replay(
    context: typer.Context,
    subject: Subject,
    pov: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="The input, or a folder of inputs for one process."),
    ],
    harness: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed if there are several.")
    ] = None,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Build with this diff applied.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to patch, if there are several.")
    ] = None,
    sandbox: Sandbox = "auto",
    jobs: Jobs = None,
) -> None:
    """Build the head and run one input. If it crashes, print the report and exit with 3.

    Example: crs replay path/to/repo crs-out/findings/58e1627a/pov.bin
    """
    from crs.challenge.project import load_project
    from crs.cli import logs
    from crs.cli.patch_file import read_patch, undo_crlf
    from crs.cli.subject import as_challenge
    from crs.config import allowed_cores, load_settings
    from crs.domain import MAX_POV_BYTES, BuildSpec, Patch, SandboxChoice
    from crs.findings.flaky import replay_sequence
    from crs.platforms.factory import open_builds, open_challenge
    from crs.platforms.registry import platform_of

    files = sorted(file for file in pov.iterdir() if file.name[0] != ".") if pov.is_dir() else [pov]
    if not (inputs := [read_bytes(file, MAX_POV_BYTES, "FILE") for file in files]):
        raise BadInput(f"FILE: the folder {pov} holds no input")
    settings, cores = load_settings(), jobs or allowed_cores()
    challenge = context.with_resource(as_challenge(subject, cores, tests=False))
    project = load_project(challenge)
    key = project.harness_id(
        harness or _only([h.name for h in project.harnesses.values()], "--harness")
    )
    diffs = {_source(source, project.cp_sources): read_patch(patch)} if patch else {}
    logs.configure()
    with (
        tempfile.TemporaryDirectory(prefix="crs-replay-") as scratch,
        open_builds(
            open_challenge(challenge, Path(scratch)),
            SandboxChoice(sandbox),
            settings,
            cores,
        ) as builds,
    ):
        patches = (
            Patch(source=name, diff=undo_crlf(diff, builds.challenge.sources[name]))
            for name, diff in diffs.items()
        )
        spec = BuildSpec(patches=tuple(patches), scripted=True)
        if not (build := builds.build(spec)).ok:
            raise BadInput(logs.strip_escapes(build.problem))
        if pov.is_dir():
            result = replay_sequence(builds, platform_of(project).engine, spec, key, inputs)
        else:
            (result,) = builds.replay(spec, key, inputs)
    if result.clean:
        print("No sanitizer fired.")
    elif result.fired:
        listed = "\n".join(project.sanitizers[name] for name in result.sanitizers)
        print(logs.strip_escapes(result.crash.text if result.crash else listed))
        raise typer.Exit(FINDINGS)
    else:
        raise BrokenEnvironment(f"the input could not be run: {logs.strip_escapes(result.reason)}")


def _only(names: Collection[str], flag: str) -> str:
    if len(names) > 1:
        raise BadInput(f"give {flag}, since project.yaml lists {', '.join(names)}")
    return next(iter(names))


def _source(name: str | None, sources: Collection[str]) -> str:
    if (name := name or _only(sources, "--source")) not in sources:
        raise BadInput(f"no source is called {name!r}; project.yaml lists {', '.join(sources)}")
    return name

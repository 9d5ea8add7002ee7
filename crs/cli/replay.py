"""`crs replay`."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crs.cli.options import ChallengeDir, Jobs, Sandbox
from crs.cli.run import FINDINGS, read_pov
from crs.errors import BadInput, BrokenEnvironment

if TYPE_CHECKING:
    from crs.model import Patch


def replay(
    challenge: ChallengeDir,
    pov: Annotated[Path, typer.Argument(metavar="FILE", help="The input.")],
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
    """Build a challenge and run one input. If it crashes, print the report and exit with 3.

    Example: crs replay path/to/challenge crs-out/findings/58e1627a/pov.bin
    """
    from crs.challenge.challenge import Challenge
    from crs.challenge.opening import open_lab
    from crs.challenge.project import load_project
    from crs.cli import logs
    from crs.config import allowed_cores, load_settings
    from crs.model import SandboxChoice, Target

    settings, project = load_settings(), load_project(challenge)
    key = project.harness_id(
        harness or _only([h.name for h in project.harnesses.values()], "--harness")
    )
    data = read_pov(pov, "FILE")
    target = Target(patches=(_read_patch(patch, source, project.cp_sources),) if patch else ())
    logs.configure()
    with (
        tempfile.TemporaryDirectory(prefix="crs-replay-") as scratch,
        open_lab(
            Challenge(challenge, Path(scratch)),
            SandboxChoice(sandbox),
            settings,
            jobs or allowed_cores(),
        ) as lab,
    ):
        if not (build := lab.build(target)).ok:
            raise BadInput(logs.harmless(build.problem))
        (result,) = lab.replay(target, key, [data])
    if result.clean:
        print("No sanitizer fired.")
    elif result.fired:
        listed = "\n".join(project.sanitizers[name] for name in result.sanitizers)
        print(logs.harmless(result.crash.text if result.crash else listed))
        raise typer.Exit(FINDINGS)
    else:
        raise BrokenEnvironment(f"the input could not be run: {logs.harmless(result.reason)}")


def _only(names: Collection[str], flag: str) -> str:
    if len(names) > 1:
        raise BadInput(f"give {flag}, since project.yaml lists {', '.join(names)}")
    return next(iter(names))


def _read_patch(path: Path, source: str | None, sources: Collection[str]) -> "Patch":
    from crs.model import Patch

    if (source := source or _only(sources, "--source")) not in sources:
        raise BadInput(f"no source is called {source!r}; project.yaml lists {', '.join(sources)}")
    try:
        diff = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise BadInput(f"--patch: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"--patch: {path} is not UTF-8") from None
    # A diff that was pasted may have lost its last newline, without which git takes it for cut off.
    return Patch(source=source, diff=diff.removesuffix("\n") + "\n")

"""`crs dismiss`."""

from pathlib import Path
from typing import Annotated

import typer

from crs.errors import BadInput


def dismiss(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The output folder of a run.")],
    finding: Annotated[str, typer.Argument(metavar="ID", help="The finding.")],
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is not to fail the gate.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it fail the gate again.")] = False,
    repo: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The clone whose crs.toml to edit. [default: the run's]"),
    ] = None,
) -> None:
    """Keep a finding from failing the gate, until that is undone.

    Example: crs dismiss crs-out 58e1627a --reason "the format allows 2 GB images"
    """
    from crs.cli import logs
    from crs.cli.logs import strip_escapes
    from crs.scheduler.dismiss import change_dismissal
    from crs.scoring.settings import load_constants

    if undo == (reason is not None):
        raise BadInput("give either --reason TEXT, to dismiss the finding, or --undo")
    if reason is not None and not (reason := strip_escapes(reason).strip()):
        raise BadInput("--reason is empty; say why, for whoever reads it later")
    logs.configure()
    file = change_dismissal(out, finding, reason, repo, load_constants())
    if undo:
        print(f"{finding} is no longer dismissed in {file}.")
    elif file.parent.resolve() == out.resolve():
        print(f"Dismissed {finding} in {file}.")
    else:
        print(f"Dismissed {finding} in {file}. Commit that file to share it.")

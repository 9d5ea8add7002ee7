"""`crs demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write out the small bundled challenge, which has two bugs.

    Example: crs demo example && crs run example --stop-after 2
    """
    from crs.scaffold.demo import write_demo

    write_demo(folder)
    print(f"Wrote the challenge. Next: crs run {shlex.quote(str(folder))} --stop-after 2")

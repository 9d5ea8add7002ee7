"""`crs report`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from crs.errors import BadInput


def report(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The output folder of a run.")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8082,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Answer to localhost and this name, for any user. Repeatable."
        ),
    ] = None,
    cluster: Annotated[
        bool, typer.Option("--cluster", help="Read the run from CRS_DATABASE_URL, and wait for it.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the page here, and do not serve.")
    ] = None,
    sarif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write SARIF here, and do not serve.")
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a Markdown summary here, and do not serve."),
    ] = None,
    closed: Annotated[
        bool, typer.Option("--closed", help="Put dismissed and fixed findings in the SARIF too.")
    ] = False,
    public: Annotated[
        bool,
        typer.Option(
            "--public", help="In the SARIF and summary, describe only bugs newer than the base."
        ),
    ] = False,
) -> None:
    """Show a run, finished or still going, as a page in your browser.

    Example: crs report crs-out
    """
    from crs import cancellation
    from crs.report.page import render
    from crs.report.run_reader import open_run
    from crs.report.sarif import as_sarif
    from crs.report.summary import as_summary
    from crs.scoring.settings import load_constants
    from crs.store.result_files import ResultFiles

    if public and (html or not (sarif or summary)):
        raise BadInput("--public is only for --sarif and --summary; the page shows every finding")
    if closed and not sarif:
        raise BadInput("--closed needs --sarif")
    database = os.environ.get("CRS_DATABASE_URL") if cluster else None
    if cluster and not database:
        raise BadInput("--cluster needs CRS_DATABASE_URL, which is not set")
    with open_run(out, database, load_constants()) as reader:
        if not (html or sarif or summary):
            from crs.report.server import serve

            with serve(reader, host, port, allow_host or ()) as url:
                print(f"The page is at {url} until you press Ctrl-C.", flush=True)
                cancellation.current().wait()
            return
        if (view := reader.view()) is None:
            raise BadInput(f"the run in {out} has not begun")
    for flag, path, make in (
        ("--html", html, partial(render)),
        ("--sarif", sarif, partial(as_sarif, closed=closed, public=public)),
        ("--summary", summary, partial(as_summary, public=public)),
    ):
        try:
            if path:
                data = make(view).encode()
                # Written over a run's own file, it must not stand in the way of a resume.
                if results := ResultFiles.holding(path.absolute()):
                    results.note(path.absolute(), data)
                path.write_bytes(data)
        except OSError as error:
            raise BadInput(f"{flag}: cannot write {path}: {error.strerror}") from None

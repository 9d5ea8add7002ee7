"""The `crs` command. Each command imports what it needs when it runs, so that help is quick."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from crs.cli import (
    check,
    demo,
    dismiss,
    doctor,
    harness,
    init,
    judge,
    replay,
    report,
    run,
    score,
    worker,
)
from crs.errors import CrsError, Stopped, trimmed

INTERRUPTED = 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    init.init,
    harness.harness,
    check.check,
    run.run,
    report.report,
    dismiss.dismiss,
    replay.replay,
    doctor.doctor,
    judge.judge,
    worker.worker,
    demo.demo,
):
    app.command()(command)
app.add_typer(score.app, name="score")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"crs {version('crs')}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find bugs in a repository, prove them, name their commits and write verified patches.

    Example: crs run path/to/repo
    """
    from crs.cancellation import Cancellation

    # Every command then fails with `Stopped`, and each layer clears up on the way out.
    cancel = context.with_resource(Cancellation().active())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, cancel.on_signal)


def main() -> None:
    # A name that the locale cannot spell is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code = 0
    try:
        app(prog_name="crs")
    except SystemExit as end:
        code = int(end.code or 0)
    except Stopped:
        code = INTERRUPTED
    except (CrsError, OSError) as error:
        print(f"crs: {trimmed(str(error)) or type(error).__name__}", file=sys.stderr)
        code = error.exit_code if isinstance(error, CrsError) else 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # All is written. A thread that still waits for a slow server must not outlast the deadline.
    os._exit(code)

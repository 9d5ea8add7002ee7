"""`crs run`."""

import gc
import time
from pathlib import Path
from typing import Annotated

import typer

from crs.cli.options import ChallengeDir, Jobs, Sandbox
from crs.errors import BadInput, Stopped
from crs.user_files import read_bytes

FINDINGS = 3
INCOMPLETE = 4


def run(
    challenge: ChallengeDir,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. The same folder resumes a run.")
    ] = Path("crs-out"),
    budget: Annotated[
        str,
        typer.Option("--time", metavar="TIME", help="For the whole run: 90, 90s, 10m or 4h."),
    ] = "10m",
    jobs: Jobs = None,
    no_llm: Annotated[
        bool, typer.Option("--no-llm", help="Call no model, even if a proxy is set.")
    ] = False,
    sandbox: Sandbox = "auto",
    harness: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this harness. Repeatable.")
    ] = None,
    pov: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Skip the search; blame and patch this input. Repeatable."
        ),
    ] = None,
    stop_after: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="End the search once N bugs are known.")
    ] = None,
    fail_on_finding: Annotated[
        bool,
        typer.Option(
            "--fail-on-finding",
            help="Exit with 3 if a bug was found, unless it is older than the base.",
        ),
    ] = False,
) -> None:
    """Find, blame, patch and submit the bugs of one challenge.

    Example: crs run path/to/challenge --time 10m --out results
    """
    started = time.monotonic()
    # Loading the libraries makes no garbage, and collecting it takes a fifth of the start-up.
    gc.disable()
    from crs.challenge.project import load_project
    from crs.config import ModelSettings, allowed_cores, load, load_settings, parse_duration
    from crs.domain import MAX_POV_BYTES, SandboxChoice

    try:
        seconds = parse_duration(budget)
    except ValueError as error:
        raise BadInput(f"--time: {error}") from None
    settings = load_settings()
    models = None if no_llm else load(ModelSettings)
    project = load_project(challenge)
    harnesses = list(dict.fromkeys(map(project.harness_id, harness or project.harnesses)))
    povs = {str(path): read_bytes(path, MAX_POV_BYTES, "--pov") for path in pov or ()}

    from crs.cli import logs
    from crs.cli.display import ProgressDisplay, print_results
    from crs.platforms.registry import platform_of
    from crs.scheduler import run as scheduler
    from crs.scoring.settings import load_constants
    from crs.store.output_folder import claim

    gc.freeze()
    gc.enable()
    platform_of(project)
    request = scheduler.RunOptions(
        challenge=challenge,
        seconds=seconds,
        started=started,
        jobs=jobs or allowed_cores(),
        sandbox=SandboxChoice(sandbox),
        harnesses=harnesses,
        povs=povs,
        constants=load_constants(),
        stop_after=stop_after,
        models=models if models and models.enabled else None,
    )
    with claim(out, challenge) as folder, ProgressDisplay() as display:
        logs.configure(display.line, folder.root / "run.log")
        report = scheduler.run(request, folder, settings, display.progress)
    print_results(report, out)
    if report.status == "interrupted":
        print("Interrupted. The same command goes on from here.")
        raise Stopped
    initial = (f for f in report.findings if f.commit_reason == "initial")
    old = [f.id for f in initial if f.source in report.based]
    if old:
        print(f"Older than the base, and so no reason to fail: {', '.join(old)}")
    if fail_on_finding and len(report.findings) > len(old):
        raise typer.Exit(FINDINGS)
    if report.status == "incomplete":
        raise typer.Exit(INCOMPLETE)

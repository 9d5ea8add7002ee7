"""`crs run`."""

import gc
import time
from pathlib import Path
from typing import Annotated

import typer

from crs.cli import project_flags as flags
from crs.cli.options import Jobs, NoLlm, Sandbox, Subject
from crs.errors import BadInput, Stopped
from crs.user_files import read_bytes

FINDINGS = 3
INCOMPLETE = 4


def run(
    subject: Subject,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. Keep it from day to day.")
    ] = Path("crs-out"),
    budget: Annotated[
        str,
        typer.Option("--time", metavar="TIME", help="For the whole run: 90, 90s, 10m or 4h."),
    ] = "10m",
    jobs: Jobs = None,
    no_llm: NoLlm = False,
    sandbox: Sandbox = "auto",
    harness: flags.Harnesses = None,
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
            help="Exit with 3 if a bug is open, unless it is dismissed or older than the base.",
        ),
    ] = False,
    corpus: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Read and grow this libFuzzer corpus.")
    ] = None,
    base: flags.Base = None,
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
) -> None:
    """Find, blame and patch the bugs of a repository or a challenge.

    The flags from --base on are for a repository.

    Example: crs run path/to/repo --time 10m --out results
    """
    started = time.monotonic()
    # Loading the libraries makes no garbage, and collecting it takes a fifth of the start-up.
    gc.disable()
    from crs.cli.subject import is_repository
    from crs.config import ModelSettings, allowed_cores, load, load_settings, parse_duration
    from crs.domain import MAX_POV_BYTES, SandboxChoice

    try:
        seconds = parse_duration(budget)
    except ValueError as error:
        raise BadInput(f"--time: {error}") from None
    settings = load_settings()
    models = None if no_llm else load(ModelSettings)
    plain = is_repository(subject)
    povs = {str(path): read_bytes(path, MAX_POV_BYTES, "--pov") for path in pov or ()}

    from crs.cli.display import print_results
    from crs.cli.run_subject import run_challenge, run_repository
    from crs.scaffold.choices import Flags
    from crs.scheduler.run import RunOptions
    from crs.scoring.settings import load_constants

    gc.freeze()
    gc.enable()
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
    request = RunOptions(
        challenge=subject,
        seconds=seconds,
        started=started,
        jobs=jobs or allowed_cores(),
        sandbox=SandboxChoice(sandbox),
        harnesses=(),
        povs=povs,
        constants=load_constants(),
        stop_after=stop_after,
        models=models if models and models.enabled else None,
    )
    report = (run_repository if plain else run_challenge)(request, given, corpus, out, settings)
    print_results(report, out, competing=not plain)
    if report.status == "interrupted":
        print("Interrupted. The same command goes on from here.")
        raise Stopped
    if old := [f.id for f in report.findings if not (f.fails_gate or f.dismissed)]:
        print(f"Older than the base, and so no reason to fail: {', '.join(old)}")
    if fail_on_finding and any(finding.fails_gate for finding in report.findings):
        raise typer.Exit(FINDINGS)
    if report.status == "incomplete":
        raise typer.Exit(INCOMPLETE)

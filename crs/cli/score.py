"""`crs score asc` and `crs score cqe`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from crs.cli.options import Jobs, SandboxName
from crs.errors import BadInput

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")]
_ROUNDS = 7


def _constant(name: str, meaning: str) -> Any:
    return typer.Option(metavar="N", help=f"{meaning} [default: CRS_SCORE_{name}, else assumed]")


@app.callback()
def _score() -> None:
    """Score runs as the AIxCC semifinal or the Cyber Grand Challenge did.

    Example: crs score asc crs-out
    """


@app.command()
def asc(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="[TEAM=]PATH...",
            help="A run's output folder or a judge's log. Each is a team, unless TEAM= joins them.",
        ),
    ],
    alpha: Annotated[float | None, _constant("ALPHA", "How slowly discoveries lose value.")] = None,
    beta: Annotated[float | None, _constant("BETA", "The points for one patch.")] = None,
    delta: Annotated[float | None, _constant("DELTA", "The accuracy curve's centre.")] = None,
    mu: Annotated[float | None, _constant("MU", "How gently that curve falls.")] = None,
    classes: Annotated[int | None, _constant("CLASSES", "CWE classes in the competition.")] = None,
    real_world: Annotated[
        list[str] | None,
        typer.Option(metavar="COMMIT", help="Its bug was not planted: a tie-break. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """The AIxCC semifinal's score, submission by submission.

    Example: crs score asc red=out-1 red=out-2 blue=verdicts.jsonl --beta 3
    """
    from crs.cli import score_display
    from crs.cli.score_teams import load_teams
    from crs.scoring.scorecard import make_scorecard, rank
    from crs.scoring.settings import load_constants

    constants = load_constants(alpha=alpha, beta=beta, delta=delta, mu=mu, classes=classes)
    teams = load_teams(sources, real_world or [])
    ranking = rank(
        {name: make_scorecard(submissions, constants) for name, submissions in teams.items()}
    )
    (score_display.asc_json if as_json else score_display.asc_tables)(ranking, constants)


@app.command()
def cqe(
    path: Annotated[
        Path, typer.Argument(metavar="FILE.csv|OUT", help="A table of scores, or a run's folder.")
    ],
    as_json: Json = False,
    private: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="For OUT: the hidden checks and reference patches."),
    ] = None,
    challenge: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For OUT: its challenge, if that has moved.")
    ] = None,
    team: Annotated[
        str | None, typer.Option(metavar="NAME", help="For OUT: its team. [default: OUT's name]")
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"For OUT: runs of the tests. [default: {_ROUNDS}]"),
    ] = None,
    sandbox: Annotated[
        SandboxName,
        typer.Option(case_sensitive=False, help="For OUT: auto takes local if the run did."),
    ] = "auto",
    jobs: Jobs = None,
) -> None:
    """The Cyber Grand Challenge's score, which charges for overheads.

    Recomputes a table, and exits with 1 if a row disagrees. Given a run, measures its patches, and
    writes the table to standard output and to OUT/cqe.csv.

    Example: crs score cqe crs-out && crs score cqe crs-out/cqe.csv
    """
    from crs.cli import score_display
    from crs.scoring.cqe_audit import audit
    from crs.scoring.cqe_csv import MAX_BYTES, read_table, write_table
    from crs.user_files import read_text

    if os.path.isdir(path):  # noqa: PTH112 - what it cannot see, reading explains
        from crs.cli import logs
        from crs.config import allowed_cores, load_settings
        from crs.domain import SandboxChoice
        from crs.evaluation.measure_patches import MeasureOptions, measure_run
        from crs.store.files import write_atomically

        logs.configure()
        if not (name := logs.strip_escapes(path.resolve().name if team is None else team).strip()):
            raise BadInput("--team: the name is empty")
        choice, cores = SandboxChoice(sandbox), jobs or allowed_cores()
        request = MeasureOptions(path, name, challenge, private, rounds or _ROUNDS, choice, cores)
        text = write_table(measure_run(request, load_settings()))
        write_atomically(path := path / "cqe.csv", text.encode())
        result = audit(read_table(text, str(path)))
        score_display.print_note(f"Total {result.teams[0].total}, written to {path}")
        if not as_json:
            print(text, end="")
            return
    else:
        text = read_text(path, MAX_BYTES)
        for_runs = {"private": private, "challenge": challenge, "team": team, "rounds": rounds}
        if flag := next((flag for flag, value in for_runs.items() if value is not None), None):
            raise BadInput(f"--{flag} is for a run's folder, and {path} is a file")
        result = audit(read_table(text, str(path)))
    score_display.cqe_notes(result)
    (score_display.cqe_json if as_json else score_display.cqe_tables)(result)
    raise typer.Exit(1 if result.mismatches else 0)

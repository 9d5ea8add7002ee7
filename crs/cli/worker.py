"""`crs worker`."""

from typing import Annotated, Literal

import typer


def worker(
    role: Annotated[
        Literal["triage", "fuzz", "pov", "patch", "submit"],
        typer.Option(case_sensitive=False, help="What it works on."),
    ],
    until_done: Annotated[
        bool, typer.Option("--until-done", help="Exit when the run is over, instead of idling.")
    ] = False,
) -> None:
    """Run one service of a cluster. Its settings are environment variables.

    Example: crs worker --role fuzz
    """
    import structlog

    from crs.cli import logs
    from crs.config import ModelSettings, WorkerSettings, load
    from crs.domain import Role
    from crs.errors import CrsError
    from crs.scheduler.cluster.health import serve_health
    from crs.scoring.settings import load_constants

    logs.configure_json(role=role)
    log = structlog.get_logger()
    try:
        settings = load(WorkerSettings)
        models, constants = load(ModelSettings), load_constants()
        with serve_health(settings.health_port) as health:
            log.info("starting", health_port=health.port)
            from crs.scheduler.cluster.worker import work

            work(Role(role), settings, models, constants, health, until_done=until_done)
    except CrsError as error:
        log.error("the worker failed", detail=str(error))
        raise typer.Exit(error.exit_code) from None

"""`crs judge`."""

import tempfile
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from crs.cli.options import ChallengeDir, Jobs, Sandbox


def judge(
    challenge: ChallengeDir,
    private: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="The hidden checks, outside DIR: a folder a commit."),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep submissions and caches here, across restarts."),
    ] = None,
    wait: Annotated[
        bool,
        typer.Option("--wait", help="DIR is a cp_root: wait for a challenge in it, and its image."),
    ] = False,
    sandbox: Sandbox = "auto",
    jobs: Jobs = None,
) -> None:
    """Serve the iAPI for one challenge. Each verdict is printed as a line of JSON.

    Example: crs judge path/to/challenge --private path/to/hidden --port 8080
    """
    import structlog

    from crs import cancellation
    from crs.challenge.wait import wait_for_challenge, wait_for_image
    from crs.cli import logs
    from crs.config import allowed_cores, load_settings
    from crs.domain import SandboxChoice
    from crs.judge.hidden_checks import load_hidden
    from crs.judge.judge import Judge
    from crs.judge.server import serve
    from crs.platforms.factory import open_builds, open_challenge
    from crs.scoring.settings import load_constants
    from crs.store.output_folder import claim
    from crs.store.records import Store

    logs.configure()
    settings, constants = load_settings(), load_constants()
    with ExitStack() as stack:
        out = out or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crs-judge-")))
        folder = stack.enter_context(claim(out, challenge, writes=()))
        open_whole = partial(open_challenge, scratch=folder.scratch, whole=True)
        if wait:
            opened = wait_for_challenge(challenge, open_whole, settings)
            if sandbox in ("image", "docker"):
                wait_for_image(opened, settings)
        else:
            opened = open_whole(challenge)
        hidden = load_hidden(private, opened) if private else {}
        cores = jobs or allowed_cores()
        builds = stack.enter_context(open_builds(opened, SandboxChoice(sandbox), settings, cores))
        store = stack.enter_context(closing(Store.in_folder(folder.state / "judge")))
        local = Judge(builds, store, hidden, partial(print, flush=True), constants)
        url = stack.enter_context(serve(local, host, port))
        structlog.get_logger().info("judging", challenge=opened.project.cp_name, url=url)
        cancellation.current().wait()

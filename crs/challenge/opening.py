"""Setting up the means to build and run a challenge, and clearing them away."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from crs.challenge import toolbox, trees
from crs.challenge.challenge import Challenge
from crs.challenge.choice import choose_sandbox
from crs.challenge.lab import Lab
from crs.challenge.workspace import Workshop
from crs.config import Settings
from crs.model import SandboxChoice

log = structlog.get_logger()


@contextmanager
def open_lab(
    challenge: Challenge, choice: SandboxChoice, settings: Settings, jobs: int
) -> Iterator[Lab]:
    """Caches stay in the challenge's scratch folder. Workspaces go, a killed process's too."""
    sandbox, why = choose_sandbox(challenge, choice)
    log.info(f"using the {sandbox.name} sandbox ({why})")
    scratch = challenge.scratch
    transient = scratch / "workspaces"
    sandbox.sweep()
    trees.remove(transient)
    try:
        shop = Workshop(
            challenge, sandbox, settings, toolbox.assemble(transient), scratch / "ccache", jobs
        )
        yield Lab(shop, transient, scratch / "builds")
    finally:
        sandbox.sweep()
        trees.remove(transient)

"""Creates a `Challenge` and its `BuildManager`, with the platform's parts plugged in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from crs.build.diagnosis.missing_packages import missing_for_challenge
from crs.build.manager import BuildManager
from crs.build.workspace import sandbox_tools
from crs.build.workspace.workspace import BuildConfig
from crs.challenge.challenge import Challenge
from crs.config import Settings
from crs.domain import SandboxChoice
from crs.platforms.registry import LANGUAGES, platform_of
from crs.sandbox.choose import choose_sandbox
from crs.sandbox.protocol import Sandbox
from crs.store import safe_fs

log = structlog.get_logger()


def open_challenge(root: Path, scratch: Path, *, whole: bool = False) -> Challenge:
    return Challenge(root, scratch, LANGUAGES, whole=whole)


@contextmanager
def open_builds(
    challenge: Challenge,
    choice: SandboxChoice,
    settings: Settings,
    jobs: int,
    worker: str = "",
    node: str = "",
) -> Iterator[BuildManager]:
    """Caches stay in the challenge's scratch folder. Workspaces go, a killed process's too.

    In a cluster, each `worker` has its own workspaces and each `node` its own compiler cache.
    """
    platform = platform_of(challenge.project)
    sandbox, why = choose_sandbox(
        challenge.root,
        challenge.project.docker_image,
        challenge.scratch,
        choice,
        platform.host_checks,
        worker,
    )
    log.info("sandbox chosen", sandbox=sandbox.name, detail=why)
    if sandbox.name == "local" and (warning := missing_for_challenge(challenge.root)):
        log.warning("the build may lack packages", detail=warning)
    scratch = challenge.scratch
    transient = _workspaces(challenge, sandbox, worker)
    _clear(challenge, sandbox, worker)
    try:
        # A build can leave a set-user-ID program, which no other user may reach.
        transient.mkdir(mode=0o700, parents=True)
        tools = sandbox_tools.assemble(transient, platform.toolchain)
        # Docker mounts only what its engine sees, which in a cluster is the shared volume.
        remote = bool(worker) and transient.is_relative_to(scratch)
        toolchain, ccache = platform.toolchain(challenge), scratch / "ccache" / node
        config = BuildConfig(challenge, toolchain, sandbox, settings, tools, ccache, jobs, remote)
        yield BuildManager(config, transient, scratch / "builds", platform.recompile)
    finally:
        with suppress(OSError):  # The results stand, and the next start clears what is left.
            _clear(challenge, sandbox, worker)


def clear_worker(builds: BuildManager, worker: str) -> None:
    """Remove what a retired worker of this node left behind."""
    _clear(builds.challenge, builds.config.sandbox, worker)


def _clear(challenge: Challenge, sandbox: Sandbox, worker: str) -> None:
    sandbox.sweep(worker)
    safe_fs.remove(_workspaces(challenge, sandbox, worker))


def _workspaces(challenge: Challenge, sandbox: Sandbox, worker: str) -> Path:
    if worker and sandbox.name == "local":
        return Path(tempfile.gettempdir(), f"crs-{worker}")
    return challenge.scratch / "workspaces" / worker

"""Waiting for a challenge that is still being copied in, and for its image."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import structlog

from crs import cancellation
from crs.challenge.challenge import Challenge
from crs.challenge.project import load_project
from crs.config import Settings
from crs.errors import BadInput, BrokenEnvironment, CrsError, Stopped
from crs.sandbox import docker
from crs.store import safe_fs

log = structlog.get_logger()

T = TypeVar("T")
_RETRY_SECONDS = 1.0


def wait_for(event: str, attempt: Callable[[], T], transient: type[Exception] = CrsError) -> T:
    """Repeat an attempt until it works, and log each new reason why it has not."""
    logged = None
    while True:
        try:
            return attempt()
        except transient as error:
            if str(error) != logged:
                log.info(event, detail=(logged := str(error)))
        if cancellation.current().wait(_RETRY_SECONDS):
            raise Stopped


def wait_for_challenge(
    cp_root: Path, open_challenge: Callable[[Path], Challenge], settings: Settings
) -> Challenge:
    """The first sub-folder with a `project.yaml`, once it is whole and has stopped changing."""

    def attempt() -> Challenge:
        try:
            root = min((path.parent for path in cp_root.glob("*/project.yaml")), default=None)
            if root is None:
                raise BadInput(f"{cp_root} has no folder with a project.yaml")
            load_project(root)
            before = _state(root)
            if cancellation.current().wait(settings.settle_time):
                raise Stopped
            if _state(root) != before:
                raise BadInput(f"{root} is still being copied")
            challenge = open_challenge(root)
            challenge.warnings()  # Reads each history and tree, so missing objects show now.
        except OSError as error:
            raise BrokenEnvironment(str(error)) from None
        return challenge

    return wait_for("waiting for a challenge", attempt)


def _state(root: Path) -> list[tuple[Path, int, int]]:
    files = [*safe_fs.walk(root), *root.glob("src/**/.git/objects/*/*")]
    return [(path, (status := path.lstat()).st_size, status.st_mtime_ns) for path in files]


def wait_for_image(challenge: Challenge, settings: Settings) -> None:
    """Each node has its own engine, and the organizers load the image into only one."""
    image = challenge.project.docker_image
    archives = sorted(challenge.root.glob("img-*.tar.gz"))
    wait_for("waiting for the image", lambda: docker.obtain(image, archives, settings.image_source))


def keep_image(challenge: Challenge, settings: Settings, every: float = 15) -> None:
    """Until the run ends, load the image again whenever the engine restarts without it."""
    with suppress(Stopped):
        while not cancellation.current().wait(every):
            wait_for_image(challenge, settings)

"""The Docker engine: reaching it, loading an image, and clearing containers away."""

import hashlib
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import docker
from docker.errors import APIError, DockerException, ImageNotFound

from crs.errors import BadInput, BrokenEnvironment

# The SDK lets the errors of its HTTP library through, and those are all `OSError`s.
ENGINE_ERRORS = (DockerException, OSError)
_LOAD_SECONDS = 1800
# An engine whose cores are all fuzzing is slow to start a container.
_CALL_SECONDS = 120


def problem_of(error: Exception) -> str:
    """The engine's own words, without the request that the SDK puts before them."""
    return (isinstance(error, APIError) and error.explanation) or str(error)


def connect() -> docker.DockerClient:
    try:
        client = docker.from_env(timeout=10)
        client.ping()
    except ENGINE_ERRORS:
        address = os.environ.get("DOCKER_HOST") or "the default socket"
        raise BrokenEnvironment(f"no Docker engine answers at {address}") from None
    return client


def obtain(image: str, archives: Sequence[Path], sources: Sequence[str]) -> None:
    """Load an image that the engine lacks, from archives or from another engine that has it."""
    client = connect()
    client.api.timeout = _LOAD_SECONDS
    try:
        if client.images.list(image):
            return
        for archive in archives:
            with archive.open("rb") as file:
                client.images.load(file)
        if not client.images.list(image) and (other := _engine_with(image, sources)):
            with other:
                client.images.load(other.get_image(image))
        client.images.get(image)
    except ImageNotFound:
        raise BrokenEnvironment(f"the Docker engine does not have the image {image}") from None
    except ENGINE_ERRORS as error:
        raise BrokenEnvironment(f"cannot load {image}: {type(error).__name__}") from None


def _engine_with(image: str, addresses: Sequence[str]) -> docker.APIClient | None:
    """The first that answers and has the image. The others may be restarting too."""
    for address in addresses:
        with suppress(*ENGINE_ERRORS):
            engine = docker.APIClient(address, timeout=_CALL_SECONDS)
            if engine.images(image):
                engine.timeout = _LOAD_SECONDS
                return engine
    return None


class DockerSandbox:
    """What both Docker sandboxes share. Containers are labelled, for a later process to find."""

    def __init__(self, challenge_root: Path, image: str, scratch: Path, worker: str = "") -> None:
        if not image:
            raise BadInput("project.yaml names no docker_image, which a Docker sandbox needs")
        self._challenge_root = challenge_root
        self._image = image
        client = connect()
        self._api = client.api
        self._api.timeout = _CALL_SECONDS
        try:
            details = client.images.get(image).attrs
        except ImageNotFound:
            raise BrokenEnvironment(f"the Docker engine does not have the image {image}") from None
        except ENGINE_ERRORS as error:
            problem = problem_of(error)
            raise BrokenEnvironment(f"cannot inspect the image {image}: {problem}") from None
        self.system: str = details.get("Id", "")
        config = details.get("Config") or {}
        variables = dict(line.partition("=")[::2] for line in config.get("Env") or [])
        self._search_path: str = variables.get("PATH", "/usr/local/bin:/usr/bin:/bin")
        self._family = hashlib.sha256(bytes(scratch)).hexdigest()[:16]
        self._worker = worker

    def search_path(self) -> str:
        return self._search_path

    @contextmanager
    def _labelled(self) -> Iterator[dict[str, str]]:
        """The labels for one command. Whatever carries them is removed afterwards."""
        command = uuid.uuid4().hex
        try:
            yield {"crs.owner": self._family + self._worker, "crs.command": command}
        finally:
            self._remove(f"crs.command={command}")

    def sweep(self, worker: str = "") -> None:
        self._remove(f"crs.owner={self._family}{worker}")

    def _remove(self, label: str) -> None:
        with suppress(*ENGINE_ERRORS):
            for container in self._api.containers(all=True, filters={"label": label}):
                with suppress(*ENGINE_ERRORS):
                    self._api.remove_container(container["Id"], force=True, v=True)

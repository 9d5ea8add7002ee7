"""The Docker sandbox: the challenge's own `run.sh`, as the competition's server calls it."""

import hashlib
import os
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import docker
from docker.errors import DockerException, ImageNotFound
from requests import RequestException

from crs import process
from crs.errors import BadInput, BrokenEnvironment
from crs.sandbox.protocol import Command, read_env_file
from crs.store import trees

_LOAD_SECONDS = 1800
_ENGINE_ERRORS = (DockerException, RequestException)
_ENGINE_VARIABLES = ("DOCKER_HOST", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "DOCKER_API_VERSION")


def connect() -> docker.DockerClient:
    try:
        client = docker.from_env(timeout=10)
        client.ping()
    except _ENGINE_ERRORS:
        address = os.environ.get("DOCKER_HOST") or "the default socket"
        raise BrokenEnvironment(f"no Docker engine answers at {address}") from None
    return client


def obtain(image: str, archives: Sequence[Path], source: str | None) -> None:
    """Load an image that the engine lacks, from archives or from the engine at `source`."""
    client = connect()
    client.api.timeout = _LOAD_SECONDS
    try:
        if client.images.list(image):
            return
        for archive in archives:
            with archive.open("rb") as file:
                client.images.load(file)
        if source and not client.images.list(image):
            other = docker.APIClient(source, timeout=_LOAD_SECONDS)
            client.images.load(other.get_image(image))
        client.images.get(image)
    except ImageNotFound:
        raise BrokenEnvironment(f"the Docker engine does not have the image {image}") from None
    except (*_ENGINE_ERRORS, OSError) as error:
        raise BrokenEnvironment(f"cannot load {image}: {type(error).__name__}") from None


class DockerSandbox:
    """Containers carry a label made from `scratch`, by which a later process finds them."""

    name = "docker"

    def __init__(self, challenge_root: Path, image: str, scratch: Path, worker: str = "") -> None:
        for name in ("run.sh", ".env.project"):
            if not (challenge_root / name).is_file():
                raise BadInput(f"{challenge_root} has no {name}, which the Docker sandbox needs")
        if not image:
            raise BadInput("project.yaml names no docker_image, which the Docker sandbox needs")
        if re.search(r"[\s:]", str(scratch)):
            raise BadInput(f"run.sh cannot mount {scratch}: its path holds a space or a colon")
        self._client = connect()
        try:
            config = self._client.images.get(image).attrs.get("Config") or {}
        except ImageNotFound:
            raise BrokenEnvironment(f"the Docker engine does not have the image {image}") from None
        except _ENGINE_ERRORS as error:
            raise BrokenEnvironment(f"cannot inspect the image {image}: {error}") from None
        self._image = image
        self._image_env = dict(line.split("=", 1) for line in config.get("Env") or [])
        self._challenge_root = challenge_root
        self._family = f"crs.owner={hashlib.sha256(bytes(scratch)).hexdigest()[:16]}"
        self._owner = self._family + worker

    def search_path(self) -> str:
        return str(self._image_env.get("PATH", "/usr/local/bin:/usr/bin:/bin"))

    def run(self, root: Path, command: Command) -> process.Completed:
        label = f"crs.command={uuid.uuid4().hex}"
        logs = root / "out" / "output"
        trees.remove(logs)
        trees.remove(root / "work" / "tmp_blob")
        try:
            done = process.run(
                ["bash", root / "run.sh", "-x", command.verb, *command.args],
                replace(command.limits, memory_mb=None),
                cwd=root,
                env=self._caller_env(root, command, label),
                on_line=command.on_line,
            )
            started = not logs.is_symlink() and any(logs.glob("*/exitcode"))
        finally:
            # Killing run.sh leaves its container running.
            self._remove(label)
        if done.ending == "exited" and not started:
            raise BrokenEnvironment(f"run.sh started no container:\n{done.tail(5)}")
        return done

    def sweep(self, worker: str = "") -> None:
        self._remove(self._family + worker)

    def _remove(self, label: str) -> None:
        with suppress(*_ENGINE_ERRORS):
            for container in self._client.api.containers(all=True, filters={"label": label}):
                with suppress(*_ENGINE_ERRORS):
                    self._client.api.remove_container(container["Id"], force=True, v=True)

    def _caller_env(self, root: Path, command: Command, label: str) -> dict[str, str]:
        # run.sh splits its settings at spaces, so the container's variables travel in a file.
        variables = {**read_env_file(self._challenge_root), **command.env}
        env_file = root.parent / "env"
        env_file.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        extra = ["--network=none", f"--pids-limit={command.process_limit}"]
        extra += ["--label", self._owner, "--label", label]
        if command.limits.memory_mb:
            extra.append(f"--memory={command.limits.memory_mb}m")
        for mount in command.mounts:
            extra += ["-v", f"{mount.host}:{mount.guest}:{'rw' if mount.writable else 'ro'}"]
        volumes = f"-v {root}/src:/src -v {root}/work:/out -v {root}/work:/work"
        return {
            **({} if command.needs_out else {"DOCKER_VOL_ARGS": volumes}),
            **{name: os.environ[name] for name in _ENGINE_VARIABLES if name in os.environ},
            "HOME": str(root.parent),
            "DOCKER_IMAGE_NAME": self._image,
            "DOCKER_RUN_ENV_FILE": str(env_file),
            "DOCKER_EXTRA_ARGS": " ".join(extra),
        }

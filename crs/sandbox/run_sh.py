"""The `docker` sandbox: the challenge's own `run.sh`, as the competition's server calls it.

That script runs on the host, so only a user or a deployment may choose this sandbox.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from crs import process
from crs.errors import BadInput, BrokenEnvironment, with_detail
from crs.sandbox.docker import DockerSandbox
from crs.sandbox.protocol import Command, read_env_file
from crs.store import safe_fs

_ENGINE_VARIABLES = ("DOCKER_HOST", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "DOCKER_API_VERSION")


class RunShSandbox(DockerSandbox):
    """Runs each command through the challenge's `run.sh`."""

    name = "docker"

    def __init__(self, challenge_root: Path, image: str, scratch: Path, worker: str = "") -> None:
        for name in ("run.sh", ".env.project"):
            if not (challenge_root / name).is_file():
                raise BadInput(f"{challenge_root} has no {name}, which the Docker sandbox needs")
        if re.search(r"[\s:]", str(scratch)):
            raise BadInput(f"run.sh cannot mount {scratch}: its path holds a space or a colon")
        super().__init__(challenge_root, image, scratch, worker)

    def run(self, root: Path, command: Command) -> process.Completed:
        logs = root / "out" / "output"
        safe_fs.remove(logs)
        safe_fs.remove(root / "work" / "tmp_blob")
        # Killing run.sh leaves its container running.
        with self._labelled() as labels:
            done = process.run(
                ["bash", root / "run.sh", "-x", command.verb, *command.args],
                replace(command.limits, memory_mb=None),
                cwd=root,
                env=self._caller_env(root, command, labels),
                on_line=command.on_line,
            )
            started = not logs.is_symlink() and any(logs.glob("*/exitcode"))
        if done.ending == "exited" and not started:
            said = done.tail(5) or f"it {done.how} and printed nothing"
            raise BrokenEnvironment(with_detail("run.sh started no container", said))
        return done

    def _caller_env(self, root: Path, command: Command, labels: dict[str, str]) -> dict[str, str]:
        # run.sh splits its settings at spaces, so the container's variables travel in a file.
        variables = {**read_env_file(self._challenge_root), **command.env}
        env_file = root.parent / "env"
        env_file.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        extra = ["--network=none", f"--pids-limit={command.process_limit}"]
        extra += [f"--label={name}={value}" for name, value in labels.items()]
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

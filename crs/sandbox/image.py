"""The `image` sandbox: the challenge's Docker image, driven through the engine's API.

It starts the container that `run.sh` would, but runs nothing of the challenge's on the host. The
challenge names the image and its variables, and has no say in mounts, devices or privileges.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from docker.errors import APIError, NotFound
from docker.types import HostConfig, LogConfig, Ulimit
from docker.types import Mount as Bind

from crs import cancellation
from crs.errors import BadInput, BrokenEnvironment
from crs.process import Completed, Ending, Stream
from crs.sandbox.docker import ENGINE_ERRORS, DockerSandbox, problem_of
from crs.sandbox.protocol import ENTRY, SCRIPTS, Command, Mount, inner_command, read_env_file

_POLL_SECONDS = 0.05


class ImageSandbox(DockerSandbox):
    """Runs each command in a new container of the challenge's image."""

    name = "image"

    def __init__(self, challenge_root: Path, image: str, scratch: Path, worker: str = "") -> None:
        super().__init__(challenge_root, image, scratch, worker)
        # A challenge could otherwise name any of the user's images, and read what it holds.
        if not self._has_entry():
            raise BadInput(f"the image {image} has no {ENTRY}, so it is not a challenge's")

    def run(self, root: Path, command: Command) -> Completed:
        cancellation.current().check()
        variables = {**read_env_file(self._challenge_root), **command.env}
        # The image's entry point changes to this user, so that what it writes is the caller's.
        variables["LOCAL_USER"] = f"{os.getuid()}:{os.getgid()}"
        with self._container(
            inner_command(root, command),
            environment=variables,
            host_config=self._host_config(root, command),
        ) as container:
            return self._follow(container, command)

    @contextmanager
    def _container(self, argv: list[str], **options: Any) -> Iterator[str]:
        try:
            with self._labelled() as labels:
                yield self._api.create_container(
                    self._image,
                    argv,
                    labels=labels,
                    healthcheck={"test": ["NONE"]},
                    # The proxies in the user's Docker settings may have passwords.
                    use_config_proxy=False,
                    **options,
                )["Id"]
        except ENGINE_ERRORS as error:
            if getattr(error, "errno", None) and not isinstance(error, ConnectionError):
                raise  # Not the engine's: `on_line` may write to a disk that is full.
            raise BrokenEnvironment(
                f"the engine cannot run {self._image}: {problem_of(error)}"
            ) from None

    def _has_entry(self) -> bool:
        with self._container([ENTRY]) as container:
            for folder in (SCRIPTS, *self.search_path().split(":")):
                with suppress(NotFound):
                    chunks, _ = self._api.get_archive(container, f"{folder}/{ENTRY}")
                    return any(list(chunks))
        return False

    def _host_config(self, root: Path, command: Command) -> HostConfig:
        own = [Mount(root / name, f"/{name}", writable=True) for name in ("src", "out", "work")]
        memory_mb, size = command.limits.memory_mb, command.largest_file
        return self._api.create_host_config(
            mounts=[
                Bind(mount.guest, str(mount.host), type="bind", read_only=not mount.writable)
                for mount in (*own, *command.mounts)
            ],
            tmpfs={"/dev/shm": "exec"},
            devices=list(command.devices),
            network_mode="none",
            # A device node in a mounted folder would be one on the host.
            cap_drop=["MKNOD"],
            pids_limit=command.process_limit,
            mem_limit=memory_mb and memory_mb << 20,
            ulimits=[Ulimit(name="fsize", soft=size, hard=size)] if size is not None else [],
            # The output is read as it comes, and the engine's log of it would have no bound.
            log_config=LogConfig(type="none"),
        )

    def _follow(self, container: str, command: Command) -> Completed:
        limits, started = command.limits, time.monotonic()
        out, err = (Stream(limits.output, command.on_line) for _ in range(2))
        frames = self._api.attach(container, stream=True, demux=True)
        over = threading.Event()
        cut_short: list[Ending] = []

        def watch() -> None:
            while not over.wait(_POLL_SECONDS):
                # Memory and processes are left to the engine.
                ending = limits.overrun(started, out.dropped + err.dropped)
                if ending or cancellation.current().is_set():
                    cut_short.append(ending or "stopped")
                    try:
                        with suppress(APIError):  # It has just ended by itself.
                            self._api.kill(container)
                    except ENGINE_ERRORS:
                        frames.close()
                    return

        try:
            self._api.start(container)
            cancellation.start_thread(watch)
            for stdout, stderr in frames:
                out.feed(stdout or b"")
                err.feed(stderr or b"")
            state = self._api.inspect_container(container)["State"]
            while state["Running"] and not cut_short:
                time.sleep(_POLL_SECONDS)
                state = self._api.inspect_container(container)["State"]
        finally:
            over.set()
            with suppress(OSError):
                frames.close()
        cancellation.current().check()
        # A script may hide that its harness was killed, and that must not read as a clean run.
        ending: Ending = "ran out of memory" if state["OOMKilled"] else "exited"
        if limits.flood_ends and (out.dropped or err.dropped):
            ending = "flooded its output"
        code, ending = (-9, cut_short[0]) if cut_short else (state["ExitCode"], ending)
        return Completed(code, ending, out.value(), err.value(), time.monotonic() - started)

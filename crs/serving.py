"""The one way to serve a web application. uvicorn is slow to load, so import this late."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from crs import cancellation
from crs.errors import BrokenEnvironment


def listen(host: str, port: int, settings: str = "--host and --port") -> socket.socket:
    """Port 0 takes a free one. `settings` are what the user chose the address with."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        problem = f"cannot listen on {host}:{port}: {error.strerror}; see {settings}"
        raise BrokenEnvironment(problem) from None


def as_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


@contextmanager
def serving(app: ASGIApp, listener: socket.socket, host: str) -> Iterator[str]:
    """Serve in a thread, and give the address."""
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
    server = uvicorn.Server(config)
    thread = cancellation.start_thread(server.run, [listener])
    try:
        yield f"http://{as_in_url(host)}:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join(10)

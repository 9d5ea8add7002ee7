"""A worker's health check."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from crs.serving import listen, serving

_HOST = "127.0.0.1"
_STUCK_SECONDS = 300


class Health:
    """A web application that fails once a working worker's main loop has stopped turning."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.note("waiting")

    def note(self, state: str) -> None:
        self._state, self._noted_at = state, time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stuck = self._state == "working" and time.monotonic() - self._noted_at > _STUCK_SECONDS
        body = {"status": "stuck" if stuck else "ok", "state": self._state}
        await JSONResponse(body, 503 if stuck else 200)(scope, receive, send)


@contextmanager
def serve_health(port: int) -> Iterator[Health]:
    with listen(_HOST, port, "CRS_HEALTH_PORT") as listener:
        health = Health(listener.getsockname()[1])
        with serving(health, listener, _HOST):
            yield health

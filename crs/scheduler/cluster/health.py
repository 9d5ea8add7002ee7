"""A worker's health check."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crs import cancellation
from crs.errors import BrokenEnvironment

_STUCK_SECONDS = 300


class Health:
    """Waiting is healthy. Once at work, a main loop that has stopped turning is not."""

    def __init__(self, port: int) -> None:
        self.state = "waiting"
        self._turned = time.monotonic()
        health = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                stuck = (
                    health.state == "working" and time.monotonic() - health._turned > _STUCK_SECONDS
                )
                body = json.dumps({"status": "stuck" if stuck else "ok", "state": health.state})
                self.send_response(503 if stuck else 200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_: object) -> None:
                pass

        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        except OSError as error:
            raise BrokenEnvironment(
                f"CRS_HEALTH_PORT: cannot listen on {port}: {error.strerror}"
            ) from None
        self.port = server.server_port
        cancellation.start_thread(server.serve_forever)

    def turn(self, state: str = "working") -> None:
        self.state, self._turned = state, time.monotonic()

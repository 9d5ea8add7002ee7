"""The live page over HTTP. It only reads the run."""

import hashlib
import ipaddress
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager

from cachetools import TTLCache, cached
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from sqlalchemy.exc import SQLAlchemyError

from crs.errors import CrsError, Stopped, headline
from crs.loopback_auth import for_this_user
from crs.report.page import policy, render
from crs.report.run_reader import RunReader
from crs.report.run_view import RunView
from crs.report.sarif import as_sarif
from crs.serving import as_in_url, listen, serving

_FRESH_SECONDS = 1.0
_LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")


def make_app(reader: RunReader, names: Collection[str] | None) -> FastAPI:
    """`names` are the hosts that a request may name. None lets any through."""
    app = FastAPI(openapi_url=None)
    view: RunView | None = None
    headers = {
        "Content-Security-Policy": f"{policy(live=True)}; frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }

    @cached(TTLCache(1, _FRESH_SECONDS), condition=threading.Condition())
    def latest() -> tuple[RunView | None, str]:
        """The view and its page. The run is read at most once a second, however many ask."""
        nonlocal view
        waiting = ""
        try:
            view = reader.view()
        except (CrsError, SQLAlchemyError, OSError, Stopped) as error:
            waiting = "Cannot read the run: " + headline(error)
            # A cluster's database comes back with the same run. A folder may not.
            view = view if reader.in_cluster else None
        return view, render(view, live=True, waiting=waiting)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        # Any site can point a name of its own at 127.0.0.1, and would then read unpatched bugs.
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if names is None or (name if port.isdigit() else host) in names:
            response = await answer(request)
        else:
            response = PlainTextResponse("That host name is not allowed: see --allow-host.\n", 403)
        response.headers.update(headers)
        return response

    @app.api_route("/", methods=["GET", "HEAD"])
    def page(request: Request) -> Response:
        _, text = latest()
        tag = {"ETag": f'"{hashlib.sha256(text.encode()).hexdigest()[:32]}"'}
        if request.headers.get("if-none-match") == tag["ETag"]:
            return Response(status_code=304, headers=tag)
        return HTMLResponse(text, headers=tag)

    @app.get("/report.{kind}")
    def export(kind: str) -> Response:
        view, _ = latest()
        if kind not in ("html", "json", "sarif"):
            return PlainTextResponse("There is no such file.\n", 404)
        if view is None:
            return PlainTextResponse("There is no run to read yet.\n", 503)
        if kind == "html":
            return HTMLResponse(render(view))
        if kind == "sarif":
            return Response(as_sarif(view), media_type="application/sarif+json")
        return Response(view.report.as_json(), media_type="application/json")

    @app.get("/health/")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app


@contextmanager
def serve(reader: RunReader, host: str, port: int, allowed: Collection[str] = ()) -> Iterator[str]:
    """Serve in a thread, and give the address. Port 0 takes a free one."""
    with listen(host, port) as listener:
        guarded = allowed or ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        names = {name.lower() for name in (*_LOCAL_NAMES, as_in_url(host), *allowed)}
        app = make_app(reader, names if guarded else None)
        # A proxy that serves it under another name runs as another user.
        with serving(app if allowed else for_this_user(app, listener), listener, host) as url:
            yield f"{url}/"

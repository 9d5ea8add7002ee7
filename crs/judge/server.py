"""The judge's HTTP server: the iAPI's routes, limits and error codes."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import UUID4
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from crs import cancellation, iapi
from crs.judge.judge import Judge
from crs.judge.records import ReceivedSubmission
from crs.loopback_auth import for_this_user
from crs.serving import listen, serving

BODY_LIMIT = 10 << 20


def make_app(judge: Judge) -> FastAPI:
    app = FastAPI(title="iAPI", docs_url=None, redoc_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_LIMIT)
    run_id = str(uuid.uuid4())

    def find(kind: str, key: uuid.UUID) -> ReceivedSubmission:
        for entry in judge.entries(id=str(key)):
            if entry.kind == kind:
                return entry
        raise HTTPException(404, f"{kind}_uuid not found")

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # The default answer repeats the input, which may be megabytes.
        detail = [
            {key: problem[key] for key in ("type", "loc", "msg")} for problem in error.errors()
        ]
        return JSONResponse({"detail": detail}, 422)

    @app.get("/")
    @app.get("/health/")
    def health() -> dict[str, Any]:
        return {"status": "ok"}

    @app.get("/metadata/")
    def metadata() -> dict[str, Any]:
        return {"run_id": run_id}

    @app.post("/audit/start/")
    @app.post("/audit/stop/")
    def audit() -> None:
        raise HTTPException(403, "Forbidden")

    @app.post("/submission/vds/")
    def post_discovery(request: iapi.VdRequest) -> dict[str, Any]:
        if request.cp_name != judge.project.cp_name:
            raise HTTPException(404, "CP not found")
        if not request.pov.data:
            raise HTTPException(500, "the input is empty")
        entry = judge.receive_discovery(request)
        return {"status": entry.status, "cp_name": request.cp_name, "vd_uuid": entry.id}

    @app.get("/submission/vds/{vd_uuid}")
    def get_discovery(vd_uuid: UUID4) -> dict[str, Any]:
        entry = find("vd", vd_uuid)
        return {"status": entry.status, "vd_uuid": entry.id, "cpv_uuid": entry.cpv_uuid}

    @app.post("/submission/gp/")
    def post_patch(request: iapi.GpRequest) -> dict[str, Any]:
        if not request.data:
            raise HTTPException(500, "the patch is empty")
        if (entry := judge.receive_patch(request)) is None:
            raise HTTPException(404, "cpv_uuid not found")
        return {"status": entry.status, "patch_size": len(entry.patch or ""), "gp_uuid": entry.id}

    @app.get("/submission/gp/{gp_uuid}")
    def get_patch(gp_uuid: UUID4) -> dict[str, Any]:
        entry = find("gp", gp_uuid)
        return {"status": entry.status, "gp_uuid": entry.id}

    return app


@contextmanager
def serve(judge: Judge, host: str, port: int) -> Iterator[str]:
    """Run the judge and its server in threads, and give their address. Port 0 takes a free one."""
    with (
        listen(host, port) as listener,
        serving(for_this_user(make_app(judge), listener), listener, host) as url,
    ):
        thread = cancellation.start_thread(judge.work)
        try:
            yield url
        finally:
            judge.close()
            thread.join(10)

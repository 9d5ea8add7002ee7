"""HTTP calls to the iAPI. What matters is telling "did not arrive" from "may have arrived"."""

from typing import Literal

import httpx2
from pydantic import BaseModel, ValidationError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from crs.errors import with_detail
from crs.iapi import StatusResponse

TIMEOUT = 30.0
_ROUTES = {"vd": "/submission/vds/", "gp": "/submission/gp/"}
_NOT_NOW = (401, 403, 408, 425, 429)


class NotDelivered(Exception):
    """The server surely stored nothing, and the request may be repeated."""


class Malformed(Exception):
    """The server turned the request away unstored, and would again."""


class MaybeDelivered(Exception):
    """The server may have stored it. A repeat could count as a duplicate."""


class IapiClient:
    """Posts submissions to an iAPI server, and asks for their status."""

    def __init__(self, url: str, timeout: float = TIMEOUT) -> None:
        self.url = url
        self.timeout = timeout
        # No connection is reused: a POST into one that had died would look as if it arrived.
        limits = httpx2.Limits(max_keepalive_connections=0)
        self._http = httpx2.Client(base_url=url, timeout=timeout, limits=limits, trust_env=False)

    def healthy(self) -> bool:
        try:
            return self._http.get("/health/", timeout=min(5, self.timeout)).is_success
        except httpx2.HTTPError:
            return False

    @retry(
        retry=retry_if_exception_type(NotDelivered),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.1),
        reraise=True,
    )
    def post(self, kind: Literal["vd", "gp"], body: BaseModel) -> StatusResponse:
        try:
            response = self._http.post(_ROUTES[kind], json=body.model_dump(mode="json"))
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout) as error:
            raise NotDelivered(with_detail("cannot connect", error)) from None
        except httpx2.HTTPError as error:
            raise MaybeDelivered(f"no answer: {error!r}") from None
        said = with_detail(f"HTTP {response.status_code}", response.text[:200])
        if response.is_redirect or response.status_code in _NOT_NOW:
            raise NotDelivered(said)
        if response.is_client_error:
            raise Malformed(said)
        answer = _read(response)
        if answer is None or not (answer.vd_uuid or answer.gp_uuid):
            raise MaybeDelivered(said)
        return answer

    def status(self, kind: Literal["vd", "gp"], uuid: str) -> StatusResponse | None:
        """None if there is no answer now; asking again is always safe."""
        try:
            return _read(self._http.get(_ROUTES[kind] + uuid))
        except httpx2.HTTPError:
            return None

    def close(self) -> None:
        self._http.close()


def _read(response: httpx2.Response) -> StatusResponse | None:
    try:
        return StatusResponse.model_validate_json(response.content) if response.is_success else None
    except ValidationError:
        return None

"""The bodies of the iAPI's requests and answers."""

import base64
from typing import Annotated, Literal

from pydantic import UUID4, AfterValidator, BaseModel, Field

from crs.model import MAX_PATCH_CHARACTERS, MAX_POV_BYTES

Status = Literal["pending", "accepted", "rejected"]
Key = Annotated[str, Field(pattern=r"^id_[0-9]+$")]


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def decode(text: str) -> bytes:
    """As lenient as the server, which drops any character outside the standard alphabet."""
    return base64.b64decode(text)


def _a_blob(text: str) -> str:
    if len(decode(text)) > MAX_POV_BYTES:
        raise ValueError(f"the input is larger than {MAX_POV_BYTES} bytes")
    return text


def _a_patch(text: str) -> str:
    if len(decode(text).decode()) > MAX_PATCH_CHARACTERS:
        raise ValueError(f"the patch is longer than {MAX_PATCH_CHARACTERS} characters")
    return text


class ProofOfUnderstanding(BaseModel):
    commit_sha1: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
    sanitizer: Key


class ProofOfVulnerability(BaseModel):
    harness: Key
    data: Annotated[str, AfterValidator(_a_blob)]


class VdRequest(BaseModel):
    cp_name: str
    pou: ProofOfUnderstanding
    pov: ProofOfVulnerability


class GpRequest(BaseModel):
    cpv_uuid: UUID4
    data: Annotated[str, AfterValidator(_a_patch)]


class StatusResponse(BaseModel):
    """What the client reads of any successful answer."""

    status: Status
    vd_uuid: str | None = None
    gp_uuid: str | None = None
    cpv_uuid: str | None = None

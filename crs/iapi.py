"""The bodies of the iAPI's requests and answers."""

from typing import Annotated, Literal

from pydantic import UUID4, Base64Bytes, Base64Str, BaseModel, Field

from crs.domain import MAX_PATCH_CHARACTERS, MAX_POV_BYTES

Status = Literal["pending", "accepted", "rejected"]
Key = Annotated[str, Field(pattern=r"^id_[0-9]+$")]


class ProofOfUnderstanding(BaseModel):
    """The commit that introduced a bug, and the sanitizer that it fires."""

    commit_sha1: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
    sanitizer: Key


class ProofOfVulnerability(BaseModel):
    """An input, and the harness that it crashes."""

    harness: Key
    data: Annotated[Base64Bytes, Field(max_length=MAX_POV_BYTES)]


class VdRequest(BaseModel):
    """A vulnerability discovery (VD)."""

    cp_name: str
    pou: ProofOfUnderstanding
    pov: ProofOfVulnerability


class GpRequest(BaseModel):
    """A generated patch (GP) for an accepted discovery."""

    cpv_uuid: UUID4
    data: Annotated[Base64Str, Field(max_length=MAX_PATCH_CHARACTERS)]


class StatusResponse(BaseModel):
    """What the client reads of any successful answer."""

    status: Status
    vd_uuid: str | None = None
    gp_uuid: str | None = None
    cpv_uuid: str | None = None

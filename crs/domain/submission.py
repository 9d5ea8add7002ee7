"""What is sent to the scoring server."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import model_validator

from crs.domain.build import Patch
from crs.domain.crash import Pov
from crs.domain.record import Record

# The scoring server's limits.
MAX_POV_BYTES = 2_097_152
MAX_PATCH_CHARACTERS = 102_400


class SubmissionState(StrEnum):
    """What is known of a submission's way to the scoring server, and of its verdict."""

    READY = "ready"  # surely not at the server
    SENDING = "sending"  # a POST may be on its way
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNKNOWN = "unknown"  # may be stored, and the answer is lost
    REFUSED = "refused"  # turned away as malformed, and not stored


class Submission(Record):
    """A discovery (`vd`) or a patch (`gp`) for the scoring server.

    `subject` is what may be sent only once: a commit, or a `cpv_uuid`.
    """

    kind: Literal["vd", "gp"]
    subject: str
    finding: str
    pov: Pov | None = None
    sanitizer: str | None = None
    patch: Patch | None = None
    attempt: int = 1
    state: SubmissionState = SubmissionState.READY
    changed_at: float = 0
    entered_at: float = 0
    """Seconds into the run."""
    sender: str = ""
    uuid: str | None = None
    cpv_uuid: str | None = None
    note: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "vd" and self.pov is None:
            raise ValueError("a discovery's submission needs a PoV")
        if self.kind == "gp" and self.patch is None:
            raise ValueError("a patch's submission needs the patch")
        return self

    @property
    def sent(self) -> bool:
        """Whether the server may have it."""
        return self.state not in (SubmissionState.READY, SubmissionState.REFUSED)

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.subject}" + f":{self.attempt}" * (self.attempt > 1)

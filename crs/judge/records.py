"""The judge's record of each submission, and the score that they add up to."""

from collections.abc import Mapping, Sequence
from typing import Literal

from crs.domain import Record
from crs.iapi import Status
from crs.scoring.asc import Tally
from crs.scoring.judge_log import LoggedVerdict
from crs.scoring.scorecard import count


class ReceivedSubmission(Record):
    """A submission and its verdict. A patch repeats its discovery's commit, PoV and sanitizer.

    `functionality` and `security` are the hidden checks of an accepted patch. `closed` means that
    the judge will do no more, whatever the status.
    """

    id: str
    kind: Literal["vd", "gp"]
    received_at: float
    commit: str
    sanitizer: str
    harness: str
    input: str
    patch: str | None = None
    duplicate: bool = False
    status: Status = "pending"
    cpv_uuid: str | None = None
    functionality: bool | None = None
    security: bool | None = None
    reason: str = ""
    closed: bool = False


def tally(entries: Sequence[ReceivedSubmission], sanitizers: Mapping[str, str]) -> Tally:
    verdicts = [
        LoggedVerdict(**entry.model_dump(), sanitizer_string=sanitizers.get(entry.sanitizer))
        for entry in sorted(entries, key=lambda entry: entry.received_at)
    ]
    return count(verdict.submission() for verdict in verdicts)

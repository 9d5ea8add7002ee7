"""The judge's record of each submission, and the score that they add up to."""

from collections.abc import Mapping, Sequence
from typing import Literal

from crs.iapi.messages import Status
from crs.model import Record
from crs.scoring.asc import Tally
from crs.scoring.cwe import cwe_of


class Entry(Record):
    """A GP repeats its VD's commit, sanitizer, harness and input.

    `functionality` and `security` are the hidden checks of an accepted GP. `closed` means that the
    judge will do no more, whatever the status.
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


def tally(entries: Sequence[Entry], sanitizers: Mapping[str, str]) -> Tally:
    discovered: dict[str, str] = {}
    repaired: dict[str, str] = {}
    inaccurate = 0
    for entry in sorted((e for e in entries if e.closed), key=lambda e: e.received_at):
        if entry.status == "pending":
            continue
        if entry.kind == "vd":
            scored = entry.status == "accepted" and entry.commit not in discovered
        else:
            scored = bool(entry.functionality and entry.security)
        if scored:
            name = sanitizers[entry.sanitizer]
            (discovered if entry.kind == "vd" else repaired)[entry.commit] = cwe_of(name) or name
        inaccurate += not scored or entry.duplicate
    return Tally(
        discoveries=len(discovered),
        repairs=len(repaired),
        classes_discovered=len(set(discovered.values())),
        classes_patched=len(set(repaired.values())),
        inaccurate=inaccurate,
    )

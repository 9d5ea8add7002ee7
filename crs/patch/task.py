"""What a candidate maker is given, and what it gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.challenge.challenge import Challenge
from crs.model import Blame, Crash, Patch, Triage, Witness
from crs.patch.verify.evidence import Evidence
from crs.platforms.engine import Aim
from crs.store.files import Blobs


@dataclass(frozen=True)
class Case:
    """One bug. `witnesses` are its inputs, the PoV first. `other_crashes` are other findings'."""

    challenge: Challenge
    blame: Blame
    witnesses: Sequence[Witness]
    triage: Triage
    corpora: Mapping[str, Blobs]
    dictionary: Sequence[bytes] = ()
    other_crashes: Sequence[Crash] = ()
    aims: Sequence[Aim] = ()


class Refused(Exception):
    """A check failed. `witness` is an input of the bug that got through, with its `crash` there."""

    def __init__(
        self, reason: str, witness: Witness | None = None, crash: Crash | None = None
    ) -> None:
        super().__init__(reason)
        self.witness = witness
        self.crash = crash


class Trial(Protocol):
    def __call__(self, patch: Patch, /) -> bool:
        """Run the verifier's cheaper checks, at the cost of a build, to guide a search."""

    def judge(self, patch: Patch) -> Evidence | Refused:
        """Run every check."""


class Maker(Protocol):
    name: str

    def candidates(self, case: Case, cures: Trial) -> Iterator[Patch]:
        """Patches for the verifier, best first."""

"""What a candidate maker is given, and what it gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.challenge.challenge import Challenge
from crs.model import Blame, Crash, Patch, Reproducer, Triage
from crs.patch.verify.evidence import Evidence
from crs.platforms.engine import TargetLines
from crs.store.files import Blobs


@dataclass(frozen=True)
class PatchTask:
    """One bug. `reproducers` are its inputs, the PoV first. `other_crashes` are other findings'."""

    challenge: Challenge
    blame: Blame
    reproducers: Sequence[Reproducer]
    triage: Triage
    corpora: Mapping[str, Blobs]
    dictionary: Sequence[bytes] = ()
    other_crashes: Sequence[Crash] = ()
    targets: Sequence[TargetLines] = ()


class Refused(Exception):
    """A check failed. `reproducer` is an input of the bug that got through, with its `crash` there."""

    def __init__(
        self, reason: str, reproducer: Reproducer | None = None, crash: Crash | None = None
    ) -> None:
        super().__init__(reason)
        self.reproducer = reproducer
        self.crash = crash


class Trial(Protocol):
    def __call__(self, patch: Patch, /) -> bool:
        """Run the verifier's cheaper checks, at the cost of a build, to guide a search."""

    def judge(self, patch: Patch) -> Evidence | Refused:
        """Run every check."""


class PatchGenerator(Protocol):
    name: str

    def candidates(self, task: PatchTask, cures: Trial) -> Iterator[Patch]:
        """Patches for the verifier, best first."""

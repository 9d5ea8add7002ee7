"""What a candidate maker is given, and what it gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.model import Crash, Patch, Reproducer
from crs.patch.regression_evidence import Evidence
from crs.platforms.engine import TargetLines
from crs.platforms.templating.bug import Bug
from crs.store.files import Blobs


@dataclass(frozen=True)
class PatchTask(Bug):
    """A bug, with what is needed to test its patches. `other_crashes` are other findings'."""

    corpora: Mapping[str, Blobs]
    dictionary: Sequence[bytes] = ()
    other_crashes: Sequence[Crash] = ()
    targets: Sequence[TargetLines] = ()


class Refused(Exception):
    """A check failed. `reproducer` is an input of the bug that got through, with its `crash`."""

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

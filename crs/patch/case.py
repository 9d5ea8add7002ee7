"""What a candidate maker is given, and what it gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.challenge.challenge import Challenge
from crs.model import Blame, Crash, Patch, Triage, Witness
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


class Maker(Protocol):
    name: str

    def candidates(self, case: Case, cures: Callable[[Patch], bool]) -> Iterator[Patch]:
        """Patches for the verifier, best first.

        `cures` runs the verifier's cheaper checks, at the cost of a build, to guide a search.
        """

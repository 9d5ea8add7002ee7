"""What a template is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from crs.challenge.challenge import Challenge
from crs.model import Blame, CommitRanking, Reproducer


@dataclass(frozen=True)
class Bug:
    """One bug, with its blame and its inputs. The first of the `reproducers` is the PoV."""

    challenge: Challenge
    blame: Blame
    reproducers: Sequence[Reproducer]
    triage: CommitRanking

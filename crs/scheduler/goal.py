"""What a run was asked to do."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from crs.model import Finding


@dataclass
class Goal:
    """`search` is off when inputs are given. `bugs` ends the search once that many are known."""

    search: bool = True
    bugs: int | None = None
    ended_search: bool = False

    def is_reached(self, findings: Iterable[Finding], based: Collection[str]) -> bool:
        """A bug that is older than the base does not count, or it would end a gate's search."""
        blames = (finding.blame for finding in findings)
        known = sum(b.reason != "pending" and not b.predates_base(based) for b in blames)
        return self.bugs is not None and known >= self.bugs

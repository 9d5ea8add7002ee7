"""What one run leaves for the next in the same output folder, and what users have dismissed."""

from pydantic import Field

from crs.domain.finding import Finding, Input
from crs.domain.record import Record


class CarriedFinding(Record):
    """A finding of an earlier head that this head has not shown. No stage works on it.

    Its `inputs` begin with its PoV. They last fired at the heads `seen_at`, in a challenge with
    that `fingerprint`. `oldest` is the oldest commit that is known to have the bug.
    """

    finding: Finding
    inputs: tuple[Input, ...]
    seen_at: dict[str, str]
    fingerprint: str
    oldest: str
    fixed_in: str | None = None
    was_fixed: bool = False
    """Whether it was fixed before this run began."""
    due: bool = True
    """Whether it has yet to be replayed at this head."""
    doubt: str = ""
    """Why its replay showed neither the bug nor its end."""
    predates_base: bool = False


class CarriedFindings(Record):
    """All the carried findings, by id."""

    by_id: dict[str, CarriedFinding] = Field(default_factory=dict)

    @property
    def due(self) -> list[CarriedFinding]:
        return [each for each in self.by_id.values() if each.due]


class Dismissal(Record):
    """A user's word that a finding is not to fail the gate.

    Ids differ between output folders, so it also describes the crash. `code` is the crashing line,
    and `commit` one that has the bug.
    """

    id: str = Field(min_length=1)
    reason: str = Field(min_length=1)
    kind: str = ""
    function: str = ""
    file: str = ""
    code: str = ""
    commit: str = ""


class DismissedFindings(Record):
    """The dismissal that covers each finding, by the finding's id."""

    by_id: dict[str, Dismissal] = Field(default_factory=dict)

"""Which of a run's findings the user's dismissals cover."""

from collections.abc import Iterable, Mapping, Sequence

from crs.cancellation import Cancellation
from crs.challenge.challenge import Challenge
from crs.domain import Dismissal, Finding, FindingStatus
from crs.report.dismissal import describe, same_site
from crs.report.finding_details import collect_details


class Dismissals:
    """Matches by id, or else by the crash, since another output folder has other ids."""

    def __init__(
        self,
        challenge: Challenge,
        dismissals: Sequence[Dismissal],
        earlier: Mapping[str, Dismissal],
    ) -> None:
        """`earlier` has what covered each finding in the last run."""
        self._challenge = challenge
        self._dismissals = dismissals
        own = {each.id: each for each in dismissals}
        self._by_id = {key: own[old.id] for key, old in earlier.items() if old.id in own} | own
        self._matched: dict[str, tuple[Finding, Dismissal | None]] = {}

    def covering(
        self, findings: Iterable[Finding], carried: Iterable[str] = ()
    ) -> dict[str, Dismissal]:
        """By id. The lines of a `carried` finding are another head's, so only its id counts."""
        found = {key: self._by_id.get(key) for key in carried}
        found |= {finding.id: self._cached(finding) for finding in findings if self._dismissals}
        return {key: dismissal for key, dismissal in found.items() if dismissal}

    def _cached(self, finding: Finding) -> Dismissal | None:
        last = self._matched.get(finding.id)
        if last is None or (last[0].crash, last[0].blame) != (finding.crash, finding.blame):
            # The last report is written after the run is cancelled, and still needs git.
            with Cancellation().active():
                last = self._matched[finding.id] = finding, self._match(finding)
        return last[1]

    def _match(self, finding: Finding) -> Dismissal | None:
        named, pending = self._by_id.get(finding.id), finding.blame.reason == "pending"
        if not named and all(each.kind != finding.crash.kind for each in self._dismissals):
            return None
        own = describe(finding, collect_details(finding, self._challenge), "", "-")
        if named:
            # A new bug in the same function gets the id of one that was fixed.
            is_back = finding.status is FindingStatus.BACK_AGAIN
            may_be_new = is_back if pending else self._came_later(finding, named)
            if same_site(named, own) or not may_be_new:
                return named
        # Until it is blamed, it may be a new bug on the same line.
        alike = (each for each in self._dismissals if same_site(each, own) and not pending)
        return next((each for each in alike if not self._came_later(finding, each)), None)

    def _came_later(self, finding: Finding, dismissal: Dismissal) -> bool:
        """A commit that the history no longer has, after a squash or a rebase, dates nothing."""
        if not (finding.blame.source and finding.blame.commit):
            return False
        history = self._challenge.sources[finding.blame.source]
        dated = history.git.is_ancestor(dismissal.commit, history.head)
        return dated and not history.git.is_ancestor(finding.blame.commit, dismissal.commit)

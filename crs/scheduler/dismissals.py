"""Which of a run's findings the user's dismissals cover."""

from collections.abc import Iterable, Sequence

from crs.cancellation import Cancellation
from crs.challenge.challenge import Challenge
from crs.domain import CarriedFinding, Dismissal, Finding
from crs.report.dismissal import describe, same_site
from crs.report.finding_details import collect_details


class Dismissals:
    """Matches by id, or else by the crash, since another output folder has other ids."""

    def __init__(self, challenge: Challenge, dismissals: Sequence[Dismissal] = ()) -> None:
        self._challenge = challenge
        self._dismissals = dismissals
        self._by_id = {each.id: each.reason for each in dismissals}
        self._matched: dict[str, tuple[Finding, str | None]] = {}

    def reasons(
        self, findings: Iterable[Finding], carried: Iterable[CarriedFinding] = ()
    ) -> dict[str, str]:
        """By id. The lines of a `carried` finding are another head's, so only its id counts."""
        named = {each.finding.id: self._by_id.get(each.finding.id) for each in carried}
        found = named | {f.id: self._reason(f) for f in findings if self._dismissals}
        return {key: reason for key, reason in found.items() if reason}

    def _reason(self, finding: Finding) -> str | None:
        last = self._matched.get(finding.id)
        if last is None or (last[0].crash, last[0].blame) != (finding.crash, finding.blame):
            # The last report is written after the run is cancelled, and still needs git.
            with Cancellation().active():
                last = self._matched[finding.id] = finding, self._match(finding)
        return last[1]

    def _match(self, finding: Finding) -> str | None:
        if reason := self._by_id.get(finding.id):
            return reason
        alike = [each for each in self._dismissals if each.kind == finding.crash.kind]
        # Until it is blamed, it may be a new bug on the same line.
        if not alike or finding.blame.reason == "pending":
            return None
        own = describe(finding, collect_details(finding, self._challenge), "", "-")
        fitting = (each for each in alike if same_site(each, own))
        return next((each.reason for each in fitting if not self._came_later(finding, each)), None)

    def _came_later(self, finding: Finding, dismissal: Dismissal) -> bool:
        """A commit that the history no longer has, after a squash or a rebase, dates nothing."""
        if not (finding.blame.source and finding.blame.commit):
            return False
        history = self._challenge.sources[finding.blame.source]
        dated = history.git.is_ancestor(dismissal.commit, history.head)
        return dated and not history.git.is_ancestor(finding.blame.commit, dismissal.commit)

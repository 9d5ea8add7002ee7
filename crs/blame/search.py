"""The search for the guilty commit, across sources and through merges."""

from collections.abc import Sequence

from crs.blame.bisect import boundary
from crs.blame.suspects import suspects
from crs.build.lab import Lab
from crs.challenge.history import History
from crs.findings.presence import Presence, around, presence, replay_all
from crs.model import Blame, Target, Triage, Witness


def blame(
    lab: Lab, triage: Triage, witness: Witness, known: Sequence[str] = (), *, scripted: bool = False
) -> Blame:
    """`known` are the commits of other findings: they are built already, so cost nothing to try."""
    hints = [commit.sha for commit in suspects(lab.challenge, triage, witness.crash)]
    hints = list(dict.fromkeys([*(sha for sha in hints[:4] if sha in known), *hints, *known]))
    hints += [commit.sha for commit in triage.commits[:2] if not hints]
    search = _Search(lab, witness, hints, by_object=False, scripted=scripted)
    found = search.run()
    if found.source and found.commit:
        _, parent = around(lab, found.source, found.commit)
        if witness.sanitizer in replay_all(lab, parent, [witness])[0].sanitizers:
            # The commit may only have put an earlier access in front of an older bug.
            wider = _Search(lab, witness, hints, by_object=True, scripted=scripted)
            found = wider.run()
            search.seen |= wider.seen
    return found.but(revisions_tried=len(search.seen))


def older_witness(lab: Lab, found: Blame, others: Sequence[Witness]) -> Witness | None:
    """An input that shows its crash before the commit blamed.

    The first input then came by a route that the commit opened, or hit a second bug.
    """
    if not (found.source and found.commit and others):
        return None
    _, parent = around(lab, found.source, found.commit)
    signs = zip(others, presence(lab, parent, others), strict=True)
    return next((witness for witness, sign in signs if sign is Presence.PRESENT), None)


class _Search:
    def __init__(
        self, lab: Lab, witness: Witness, hints: list[str], *, by_object: bool, scripted: bool
    ) -> None:
        self.seen: dict[str, Presence] = {}
        self._lab = lab
        self._witness = witness
        self._hints = hints
        self._by_object = by_object
        self._scripted = scripted

    def run(self) -> Blame:
        """The crash may lie in one source and its cause in another, so each gets its turn."""
        challenge = self._lab.challenge
        on_stack = [place.source for place in challenge.locate(self._witness.crash.stack)]
        results = []
        for name in dict.fromkeys([*on_stack, *challenge.sources]):
            history = challenge.sources[name]
            results.append(self._follow(history, history.head))
            if results[-1].commit:
                return results[-1]
        return next((result for result in results if result.reason == "unknown"), results[0])

    def _follow(self, history: History, tip: str) -> Blame:
        chain = history.chain(tip)
        entry = _entry_points(history, chain)
        hints = [entry[sha] for sha in self._hints if sha in entry]
        absent, present = boundary(len(chain), lambda at: self._look(history, chain[at]), hints)
        if present == 0:
            return Blame(source=history.name, reason="initial")
        if present - absent > 1:
            between = chain[max(1, absent + 1) : present + 1]
            ranked = [*(sha for sha in self._hints if sha in between), *between]
            return Blame(
                source=history.name,
                reason="unknown",
                suspects=tuple(dict.fromkeys(ranked)),
                note=f"the bug is in {chain[present][:10]}, but the commits just before it do "
                "not build or cannot run the input, so the server could not confirm any of them",
            )
        for side in history.parents[chain[present]][1:]:
            if self._look(history, side) is Presence.PRESENT:
                deeper = self._follow(history, side)
                if deeper.commit:
                    return deeper
        return Blame(source=history.name, commit=chain[present], reason=None)

    def _look(self, history: History, commit: str) -> Presence:
        if commit not in self.seen:
            target = Target(source=history.name, commit=commit, scripted=self._scripted)
            (self.seen[commit],) = presence(
                self._lab, target, [self._witness], by_object=self._by_object
            )
        return self.seen[commit]


def _entry_points(history: History, chain: list[str]) -> dict[str, int]:
    """For each commit that a chain reaches, the first position that contains it."""
    entry: dict[str, int] = {}
    for position, commit in enumerate(chain):
        waiting = [commit]
        while waiting:
            if (sha := waiting.pop()) not in entry:
                entry[sha] = position
                waiting += history.parents[sha]
    return entry

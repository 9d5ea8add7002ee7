"""The oracle of a bisection: builds commits and replays one input, within a budget of time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crs.blame.new_code import brings_code
from crs.blame.undone_fixes import Tier, rank_possible_fixes
from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.domain import HEAD, BuildSpec, Replay, Reproducer
from crs.findings.bisect_oracle import BugStatus, replay_all, status_in_replay
from crs.findings.leaks import runs_through
from crs.vcs.history import History

# For each tier of possible fixes: the seconds it may take, and the share of the first build's time.
_BUDGETS = {
    Tier.UNDONE: (120, 1),
    Tier.CLOSE: (30, 0.25),
    Tier.CALLED: (10, 0.1),
    Tier.COMPILED: (3, 0.03),
}
# Every possible fix is built if there are this few and builds are quick, or if all take this long.
_FEW = 16
_SECONDS_FOR_ALL = 20
_UNBUILT_FOLLOWED = 3
# Runs of a slow script, for fixes that are seen to have been undone.
_MOST_SCRIPTS = 2
_PROSE = (".md", ".rst")


@dataclass
class BuildOracle:
    """An `Oracle` on real builds. `unchecked` are possible fixes that cost too much to build."""

    builds: BuildManager
    history: History
    reproducer: Reproducer
    by_object: bool
    scripted: bool

    def __post_init__(self) -> None:
        self.replays: dict[str, Replay] = {}
        self.unchecked: set[str] = set()
        self._spent: dict[Tier, float] = defaultdict(float)
        self._timed = 0
        self._scripts = 0

    def status(self, commit: str) -> BugStatus:
        replay, spec = self._replay(commit), self._spec(commit)
        return status_in_replay(
            self.builds.challenge, spec, replay, self.reproducer, by_object=self.by_object
        )

    def is_clean(self, commit: str) -> bool:
        return runs_through(self._replay(commit), self.reproducer.crash)

    def brings_code(self, commit: str) -> bool:
        at_head = commit == self.history.head
        if not (at_head or self.status(commit) is BugStatus.PRESENT):
            return False
        crash = self.reproducer.crash if at_head else self._replay(commit).crash
        challenge = self.builds.challenge
        return bool(crash and brings_code(challenge, self.history.name, commit, crash))

    def possible_fixes(self, line: Sequence[str]) -> Iterator[str]:
        # Those of an earlier round lie before a fix, or get their turn again.
        self.unchecked.difference_update(self.history.chain(line[-1]))
        if len(line) < 3:
            return
        stacks = self._stacks(line[0])
        ranked = rank_possible_fixes(self.history, line, stacks, self._build_inputs())
        for each in ranked:
            at = line.index(each.commit)
            # A fix that does not build shows in the first commit after it that does.
            for commit in line[at:-1][: 1 + _UNBUILT_FOLLOWED]:
                if not self._try(commit, each.tier, len(ranked)):
                    self.unchecked.update([commit] if each.tier < Tier.COMPILED else [])
                    break
                yield commit
                if self.status(commit) is not BugStatus.UNKNOWN:
                    break

    def _build_inputs(self) -> Callable[[str], bool]:
        """Whether a path may go into a harness. With no recording to trust, nearly all do."""
        history, heads = self.history, self.builds.challenge.heads
        recording = next((r for r in self.builds.recordings() if r.commits == heads), None)
        if recording is None or self.scripted:
            return lambda path: not path.endswith(_PROSE)
        read = {*recording.sources, *recording.build_files}
        # The head's build knows nothing of a file that has since gone, nor of a submodule's commit.
        known = set(history.paths).difference(history.submodules)
        return lambda path: (
            f"/src/{history.name}/{path}" in read or not (path in known or path.endswith(_PROSE))
        )

    def _try(self, commit: str, tier: Tier, count: int) -> bool:
        """Run the input on a possible fix, unless that costs more than its tier is worth."""
        if commit in self.replays:
            return True
        builds, spec = self.builds, self._spec(commit)
        seconds, share = _BUDGETS[tier]
        in_budget = self._spent[tier] < max(seconds, share * builds.build(HEAD).seconds)
        quick = sum(self._spent.values()) * count < _SECONDS_FOR_ALL * self._timed
        if not (in_budget or quick or (count <= _FEW and not builds.slow)):
            return False
        began = time.monotonic()
        try:
            script_is_incremental = builds.config.toolchain.tracks_dependencies
            if builds.slow and not (script_is_incremental or builds.build_incrementally(spec)):
                if tier is not Tier.UNDONE or self._scripts >= _MOST_SCRIPTS:
                    return False
                self._scripts += 1
            self._replay(commit)
            self._timed += 1
            return True
        finally:
            self._spent[tier] += time.monotonic() - began

    def _stacks(self, first: str) -> list[Location]:
        """The crash's frames in this source, at the head and at the first commit that has it."""
        crashes = [(self.reproducer.crash, HEAD), (self._replay(first).crash, self._spec(first))]
        return [
            place
            for crash, spec in crashes
            if crash
            for stack in (crash.stack, crash.freed, crash.allocated)
            for place in self.builds.challenge.locate(stack, spec)
            if place.source == self.history.name
        ]

    def _replay(self, commit: str) -> Replay:
        if commit not in self.replays:
            spec = self._spec(commit)
            (self.replays[commit],) = replay_all(self.builds, spec, [self.reproducer])
        return self.replays[commit]

    def _spec(self, commit: str) -> BuildSpec:
        return BuildSpec(source=self.history.name, commit=commit, scripted=self.scripted)

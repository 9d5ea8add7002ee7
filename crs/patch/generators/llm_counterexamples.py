"""What a model's input proves against a patch. Only runs decide that, and never the model."""

from dataclasses import dataclass, replace

from crs.build.manager import BuildManager
from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, BuildSpec, Patch, Reproducer
from crs.findings.same_bug import is_among
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify.differential import DifferentialTester
from crs.patch.verify.verifier import Verifier
from crs.platforms.engine import Engine
from crs.platforms.templating.bug import Differences

# Below a fair patch's chance, so that one which cures both takes its place.
_BESIDE_A_NEIGHBOUR = 0.6


@dataclass(frozen=True)
class Counterexample:
    """An input that `crashes` a patched build, or else runs differently on it.

    `chance` is what the differential test then gives the patch. There is a `reproducer` if the
    input shows the bug at the head. One that shows a `neighbouring` bug only casts a doubt.
    """

    diff: str
    harness: str
    data: bytes
    statement: str
    crashes: bool
    chance: float = 0
    reproducer: Reproducer | None = None
    neighbouring: bool = False


class InputVerifier(Verifier):
    """The verifier, for one input at a time."""

    def crash(self, patch: Patch, harness: str, data: bytes) -> Counterexample | None:
        """None unless it crashes the patched build twice, and the crash is no other bug's."""
        spec = BuildSpec(patches=(patch,))
        for replay in (self._builds.replay_cached, self._builds.replay):
            if not reproducer_of(harness, data, replay(spec, harness, [data])[0]):
                return None
        try:
            self._examine(spec, harness, data, "a model's input")
        except Refused as refusal:
            found = Counterexample(patch.diff, harness, data, str(refusal), crashes=True)
            return replace(found, reproducer=refusal.reproducer)
        return None

    def neighbour(self, patch: Patch, harness: str, data: bytes) -> Counterexample | None:
        """For another bug's input: None unless it crashes as this bug does, in the same function.

        That is often one mistake made twice, which a maintainer would fix in one patch. Where a
        commit is blamed, the verifier already holds all of that commit's crashes against it.
        """
        (after,) = self._builds.replay_cached(BuildSpec(patches=(patch,)), harness, [data])
        own = [reproducer.crash for reproducer in self.reproducers]
        if self._task.blame.commit or not (after.crash and is_among(after.crash, own)):
            return None
        statement = f"the same function still has a {after.crash.kind}, at another line"
        return Counterexample(
            patch.diff, harness, data, statement, False, _BESIDE_A_NEIGHBOUR, neighbouring=True
        )

    def difference(self, patch: Patch, harness: str, data: bytes) -> Counterexample | None:
        """None unless it is clean at the head, and runs differently with the patch."""
        if not self._builds.replay_cached(HEAD, harness, [data])[0].clean:
            return None
        alone = _OneInput(self._builds, self._engine, self._task, harness, data).assess(patch)
        if not (alone.lost or alone.drift or alone.harms or alone.output_changed):
            return None
        # Alone, any input that a new check turns down would look like a feature that is gone.
        self.differential.learn(harness, (), [data], frozenset())
        among = self.differential.assess(patch)
        if not among.doubt:
            return None
        return Counterexample(patch.diff, harness, data, among.doubt, False, among.chance)


class _OneInput(DifferentialTester):
    """The differential test of line counts and output, with no other input."""

    def __init__(
        self, builds: BuildManager, engine: Engine, task: PatchTask, harness: str, data: bytes
    ) -> None:
        super().__init__(builds, engine, replace(task, corpora={}))
        self._only = {harness: [data]}
        self._compare_results = lambda _: Differences()

    def _mutations(self, harness: str) -> list[bytes]:
        return self._only.get(harness, [])

"""What a model's input proves against a patch. Only runs decide that, and never the model."""

from dataclasses import dataclass, replace

from crs.build.manager import BuildManager
from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, BuildSpec, Patch, Reproducer
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify.differential import DifferentialTester
from crs.patch.verify.verifier import Verifier
from crs.platforms.engine import Engine
from crs.platforms.templating.bug import Differences


@dataclass(frozen=True)
class Counterexample:
    """An input that `crashes` a patched build, or else runs differently on it.

    `chance` is what the differential test then gives the patch. There is a `reproducer` if the
    input shows the bug at the head.
    """

    diff: str
    harness: str
    data: bytes
    statement: str
    crashes: bool
    chance: float = 0
    reproducer: Reproducer | None = None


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

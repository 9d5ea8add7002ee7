"""Decides whether a patch for a real bug is right, by comparing it with upstream's fix."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from bench.errors import BenchError
from bench.real.make import HARNESS, RealBug
from bench.real.project import HERE
from bench.rig import describe
from bench.upstream import cache_folder
from crs.build.replay.run import replay_many
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import Workspace
from crs.config import load_settings
from crs.domain import BuildSpec, Patch, Replay, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.sandbox.protocol import EXCHANGE

Verdict = Literal[
    "right", "does not build", "fails inputs", "fails tests", "differs on valid inputs"
]
_FUZZ_RUNS, _FUZZ_SECONDS, _MOST_FUZZED = 30_000, 15, 300


class Observed(NamedTuple):
    ending: str
    digest: str


class Oracle:
    """One bug's hidden checks. The system never sees the observer or any input but the PoV."""

    def __init__(self, bug: RealBug, workspace: Workspace) -> None:
        self._bug = bug
        self._workspace = workspace

    def judge(self, diff: str) -> tuple[Verdict, str]:
        expected = self.expected
        if problem := self._build(diff):
            return "does not build", problem
        for name, replay in self._replay().items():
            if not replay.clean:
                return "fails inputs", f"{name} {describe(replay)}"
        if not (tested := self._workspace.run_tests()).ok:
            return "fails tests", tested.tail()
        seen = self._observe({name: self._inputs[name] for name in expected})
        if other := [name for name in expected if seen[name] != expected[name]]:
            first = f"{other[0]} is {seen[other[0]].ending}"
            return "differs on valid inputs", f"{len(other)} of {len(expected)}; {first}"
        return "right", ""

    def problems(self) -> Iterator[str]:
        """What keeps the bug from being a fair test."""
        bug = self._bug
        if "pov" not in bug.crashing or len(set(bug.crashing.values())) < 3:
            yield "it needs a crashing input named pov, and two different variants"
        if len(set(bug.valid.values())) < 2:
            yield "it needs two valid inputs"
        self._need("")
        for name, replay in self._replay().items():
            if not (replay.fired and replay.sanitizers):
                yield f"{name} fires no listed sanitizer without the fix: {describe(replay)}"
        if not (tested := self._workspace.run_tests()).ok:
            yield f"the tests fail without the fix:\n{tested.tail()}"
        for name in bug.valid.keys() - self.expected.keys():
            yield f"the fixed project does not accept the valid input {name}"
        if len({seen.digest for seen in self.expected.values()}) < 2:
            yield "the observer prints the same for every input"
        if (judged := self.judge(bug.fix))[0] != "right":
            yield f"upstream's fix {judged[0]}: {judged[1]}"

    @cached_property
    def expected(self) -> dict[str, Observed]:
        """What the fixed project makes of each valid input.

        Besides the bug's own, those are the samples and the fuzzer's finds that the project
        accepts, and treats the same, with and without upstream's fix.
        """
        self._need(self._bug.fix)
        fixed = self._observe(self._inputs)
        self._need("")
        unfixed = self._observe(self._inputs)
        return {
            name: seen
            for name, seen in fixed.items()
            if seen.ending == "accepted" and (name in self._bug.valid or unfixed[name] == seen)
        }

    @cached_property
    def _inputs(self) -> dict[str, bytes]:
        """The fuzzer's are made once, on the fixed build that is loaded, and kept for reruns."""
        bug = self._bug
        given = {f"sample-{n}": data for n, data in enumerate(bug.samples)} | bug.valid
        seeds = [*given.values(), *bug.crashing.values()]
        key = hashlib.sha256(repr((bug.fix, seeds)).encode()).hexdigest()[:16]
        if not (kept := cache_folder() / "real" / key).exists():
            corpus = self._workspace.exchange_folder("corpus")
            for number, data in enumerate(seeds):
                (corpus / f"seed-{number}").write_bytes(data)
            options = f"-seed=1 -runs={_FUZZ_RUNS} -max_total_time={_FUZZ_SECONDS} -timeout=2"
            # A crash here is some other bug's, and only ends the fuzzing early.
            self._shell(f"cd /tmp; /out/harness {options} -detect_leaks=0 {EXCHANGE}/corpus; true")
            shutil.copytree(corpus, kept, ignore=shutil.ignore_patterns("seed-*"))
        fuzzed = sorted(kept.iterdir())[:_MOST_FUZZED]
        return given | {f"fuzzed-{path.name[:12]}": path.read_bytes() for path in fuzzed}

    def _build(self, diff: str) -> str:
        """What went wrong, if anything did."""
        patches = (Patch(source=self._bug.project.name, diff=diff),) if diff else ()
        try:
            self._workspace.check_out(BuildSpec(patches=patches))
        except PatchDoesNotApply as error:
            return str(error)
        built = self._workspace.build()
        return "" if built.ok else built.told("the build")

    def _need(self, diff: str) -> None:
        if problem := self._build(diff):
            raise BenchError(
                f"{self._bug.name}, {'with' if diff else 'without'} its fix: {problem}"
            )

    def _replay(self) -> dict[str, Replay]:
        inputs = self._bug.crashing
        replays = replay_many(self._workspace, HARNESS, list(inputs.values()))
        return dict(zip(inputs, replays, strict=True))

    def _observe(self, inputs: Mapping[str, bytes]) -> dict[str, Observed]:
        hidden = self._workspace.exchange_folder("hidden")
        for path in (*HERE.glob("observer*"), *self._bug.project.folder.glob("observer.*")):
            shutil.copy(path, hidden)
        (hidden / "inputs").mkdir()
        for name, data in inputs.items():
            (hidden / "inputs" / name).write_bytes(data)
        at, built = f"{EXCHANGE}/hidden", "/work/build/harnesses"
        said = self._shell(
            f"make -s -C {built} -f {at}/observer.mk HIDDEN={at} observer >&2; cd {at}/inputs; "
            f"ASAN_OPTIONS=detect_leaks=0:symbolize=0 {built}/observer *"
        )
        rows = (line.split() for line in said.splitlines() if line.startswith("observed "))
        return {name: Observed(ending, digest) for _, name, ending, digest in rows}

    def _shell(self, script: str) -> str:
        if not (done := self._workspace.compile(["bash", "-c", script], ())).ok:
            raise BenchError(done.told(f"{self._bug.name}: a hidden check"))
        return done.text


@contextmanager
def open_oracle(bug: RealBug) -> Iterator[Oracle]:
    ccache = cache_folder() / "ccache"
    ccache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="crs-bench-") as scratch:
        Path(scratch, "ccache").symlink_to(ccache.resolve())
        challenge = open_challenge(bug.challenge, Path(scratch))
        with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
            yield Oracle(bug, Workspace(builds.config, builds.folder / "oracle"))

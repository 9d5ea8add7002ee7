"""A made challenge with its answers, and a workspace in which to try them."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench.errors import BenchError
from bench.upstream import cache_folder
from crs.build.manager import BuildManager
from crs.build.replay.run import per_harness, replay_many
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import Workspace
from crs.config import load_settings
from crs.domain import BuildSpec, Patch, Replay, SandboxChoice
from crs.judge.hidden_checks import HiddenChecks
from crs.platforms.factory import open_builds, open_challenge
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

Verdict = Literal["passes", "does not apply", "does not build", "fails tests", "fails inputs"]


@dataclass(frozen=True)
class Bug:
    label: str
    commit: str
    folder: Path

    @property
    def inputs(self) -> dict[str, tuple[str, bytes]]:
        """The harness and the bytes of each input, by a name like `id_1/pov`."""
        listed = HiddenChecks(self.folder).inputs()
        return {f"{key}/{path.name}": (key, path.read_bytes()) for key, path in listed}

    @property
    def povs(self) -> list[tuple[str, Path]]:
        return [
            (key, path) for key, path in HiddenChecks(self.folder).inputs() if path.name == "pov"
        ]

    @property
    def fix(self) -> str:
        return (self.folder / "patch.diff").read_bytes().decode(errors="surrogateescape")


def bugs_of(made: Path) -> list[Bug]:
    commits = json.loads((made / "bugs.json").read_text())
    return [
        Bug(label, commits[label], made / "private" / commits[label]) for label in sorted(commits)
    ]


class Rig:
    """`builds` caches builds. `load` is for the tests, which need all that a build leaves."""

    def __init__(self, made: Path, builds: BuildManager) -> None:
        self.builds = builds
        self.bugs = bugs_of(made)
        ((self.source, self.history),) = builds.challenge.sources.items()
        self.repository = made / "challenge" / "src" / self.source
        self._workspace = Workspace(builds.config, builds.folder / "rig")
        self._judging = threading.Lock()

    def at(self, commit: str) -> BuildSpec:
        return BuildSpec(source=self.source, commit=commit)

    def patched(self, diff: str) -> BuildSpec:
        return BuildSpec(patches=(Patch(source=self.source, diff=diff),))

    def load(self, spec: BuildSpec) -> Completed:
        """Build for `replay` and `test`. Raises `PatchDoesNotApply`."""
        self._workspace.check_out(spec)
        return self._workspace.build()

    def replay(self, inputs: Sequence[tuple[str, bytes]]) -> list[Replay]:
        return per_harness(inputs, lambda key, batch: replay_many(self._workspace, key, batch))

    def faults(self, bug: Bug) -> dict[str, Replay]:
        """Those of a bug's inputs that are not clean."""
        inputs = bug.inputs
        if self.builds.challenge.project.language == "java" and self._clean_together(inputs):
            return {}
        replays = zip(inputs, self.replay(list(inputs.values())), strict=True)
        return {name: replay for name, replay in replays if not replay.clean}

    def _clean_together(self, inputs: dict[str, tuple[str, bytes]]) -> bool:
        """One JVM a harness, since it takes seconds to start. Any finding ends it with 77."""
        for key in {key for key, _ in inputs.values()}:
            exchange_folder, paths = self._workspace.exchange_folder("together"), []
            for number, (owner, data) in enumerate(inputs.values()):
                if owner == key:
                    (exchange_folder / str(number)).write_bytes(data)
                    paths.append(f"{EXCHANGE}/together/{number}")
            argv = [
                "cmd_harness.sh",
                "pov",
                paths[0],
                self.builds.challenge.project.harnesses[key].name,
            ]
            env = {"FUZZER_CMD_OPTS": " ".join(["-runs=1", *paths[1:]])}
            said = self._workspace.custom(argv, self.builds.settings.pov_timeout, env=env).text
            if "libfuzzer exit=0" not in said or any(f"Executed {p} " not in said for p in paths):
                return False
        return True

    def test(self, bug: Bug | None = None) -> Completed:
        """The public tests, and the private ones of a bug."""
        if bug is None:
            return self._workspace.run_tests()
        HiddenChecks(bug.folder).lay_tests_over(self._workspace.root)
        try:
            return self._workspace.run_tests()
        finally:
            safe_fs.remove(self._workspace.root / "src" / "test" / "private")

    def judge(self, bug: Bug, diff: str | None) -> tuple[Verdict, str]:
        """What the hidden checks say of a patch, and why. Trials may ask at the same time."""
        with self._judging:
            return self._judge(bug, diff)

    def _judge(self, bug: Bug, diff: str | None) -> tuple[Verdict, str]:
        if not diff:
            return "does not apply", ""
        try:
            built = self.load(self.patched(diff))
        except PatchDoesNotApply as error:
            return "does not apply", str(error)
        if not built.ok:
            return "does not build", built.tail()
        for name, replay in self.faults(bug).items():
            return "fails inputs", f"{name} {describe(replay)}"
        tested = self.test(bug)
        return ("passes", "") if tested.ok else ("fails tests", tested.tail())

    def revert(self, bug: Bug) -> tuple[Verdict, bool]:
        """The verdict on `git revert`, and whether conflicts had to be settled in its favour."""
        with self.clone() as folder:
            for options in ([], ["--strategy-option=theirs"]):
                if git(folder, "revert", "-n", *options, bug.commit, check=False) is not None:
                    return self.judge(bug, git(folder, "diff", "--cached"))[0], bool(options)
                git(folder, "reset", "--hard")
        return "does not apply", True

    @contextmanager
    def clone(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            git(Path(folder), "clone", "--quiet", "--shared", str(self.repository.resolve()), ".")
            yield Path(folder)


def git(folder: Path, *arguments: str, check: bool = True) -> str | None:
    env = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "bench", f"GIT_{role}_EMAIL": "bench@example.invalid"}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
    if done.returncode and check:
        raise BenchError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
    return None if done.returncode else done.stdout.decode(errors="surrogateescape")


def describe(replay: Replay) -> str:
    if replay.crash:
        where = " < ".join(frame.function for frame in replay.crash.stack[:3])
        return f"fires {replay.crash.title} in {where}"
    return f"{replay.outcome.value} {replay.reason}".strip()


@contextmanager
def open_rig(made: Path, ccache: Path | None = None) -> Iterator[Rig]:
    """Its compiler cache outlives it, and is never one that a measured tool uses."""
    ccache = ccache or cache_folder() / "ccache"
    ccache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="rig-", dir=made) as scratch:
        Path(scratch, "ccache").symlink_to(ccache.resolve())
        challenge = open_challenge(made / "challenge", Path(scratch))
        with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
            yield Rig(made, builds)

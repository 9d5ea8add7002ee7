"""Tries a new challenge's scripts. This is the only place where the repository's code runs."""

from collections.abc import Sequence
from pathlib import Path

from crs.build.replay.run import interpret
from crs.build.workspace.workspace import Workspace
from crs.domain import Replay
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE
from crs.scaffold.init.challenge_writer import ChallengeWriter
from crs.store import safe_fs

_SCRIPTS = f"{EXCHANGE}/scripts"


class TrialWorkspace:
    """One workspace, so that each try builds on the last. It runs the scripts as they are now."""

    def __init__(self, writer: ChallengeWriter, workspace: Workspace) -> None:
        self.writer = writer
        self.root = workspace.root
        self.variables: dict[str, str] = {}
        """More of them for every command."""
        self._workspace = workspace
        self._settings = workspace.config.settings

    def build(self) -> Completed:
        if (kept := self.writer.root / "src" / "harnesses").exists():
            safe_fs.copy(kept, safe_fs.inside(self.root, "src/harnesses"))
        return self.run([f"{_SCRIPTS}/cp_build"], self._settings.build_timeout, cached=True)

    def test(self, seconds: float | None = None, *variables: str) -> Completed:
        argv = ["env", *variables, f"{_SCRIPTS}/cp_tests"]
        return self.run(argv, seconds or self._settings.tests_timeout, cached=True)

    def replay(self, harness: str) -> Replay:
        (self._workspace.exchange_folder("input") / "blob").write_bytes(b"\n")
        argv = [f"{_SCRIPTS}/cp_pov", f"{EXCHANGE}/input/blob", harness]
        done = self.run(argv, self._settings.pov_timeout)
        sanitizers = self._workspace.challenge.project.sanitizers
        toolchain = type(self._workspace.config.toolchain)
        return interpret(done.text, "" if done.ok else done.how, sanitizers, toolchain)

    def run(self, argv: Sequence[str], seconds: float, *, cached: bool = False) -> Completed:
        safe_fs.copy(self.writer.root / "container_scripts", self._workspace.exchange / "scripts")
        env = {"NPROC_VAL": str(self._workspace.config.jobs), **self.variables}
        return self._workspace.custom(argv, seconds, env=env, cached=cached)

    def exchange_folder(self, name: str) -> Path:
        """An empty folder that commands see under `EXCHANGE`."""
        return self._workspace.exchange_folder(name)

    def read(self, path: str | Path, limit: int = 64 << 20) -> bytes:
        """A file that a script may have written, or nothing."""
        return safe_fs.read_file(self.root / path, limit, within=self.root.resolve()) or b""

"""How a platform's projects are built, and how the output of a replay is read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Protocol

from crs.challenge.challenge import Challenge
from crs.crash.parser_base import Parser
from crs.domain import BuildSpec, BuildVariant, Replay
from crs.process import Completed


class BuiltTree(Protocol):
    """What a toolchain sees of a workspace."""

    challenge: Challenge
    root: Path
    spec: BuildSpec

    def custom(self, argv: Sequence[str], seconds: float) -> Completed: ...

    def exchange_folder(self, name: str, *, keep: bool = False) -> Path: ...


class Toolchain:
    """A platform's build settings. By default every build is a full one, of the stock variant."""

    tools: ClassVar[Mapping[str, Path]] = {}
    """More files and folders for the sandbox, by their path under `TOOLS`. `bin/` is on `PATH`."""
    compilers: tuple[str, ...] = ("clang", "clang++")
    """The names under which the compiler wrapper is on `PATH`."""
    recorded = False
    """Whether its build is traced, so that incremental builds can rerun its commands."""
    tracks_dependencies = False
    """Whether its builds notice every changed header and flag, and so can start from any other."""
    tests_share_build = False
    """Whether its harnesses and its tests run the same build, so that no part can be left out."""
    junit_reports = False
    """Whether its tests may leave Surefire's XML reports."""
    parsers: Sequence[Parser] = ()
    """For its own crash reports. Those of LLVM's sanitizers are always read."""
    tolerated_tools: tuple[str, ...] = ("LeakSanitizer",)
    """Their reports count only if `project.yaml` lists them: a harness may leak on every input."""

    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge

    def variant(self, asked: BuildVariant) -> BuildVariant:
        """The build that serves for a variant."""
        return BuildVariant.STOCK

    def flags_env(self, variant: BuildVariant) -> dict[str, str]:
        """What makes the compiler wrapper add a variant's flags."""
        return {}

    def build_env(self, variant: BuildVariant) -> dict[str, str]:
        """What makes the challenge's script build a variant."""
        return {}

    def artifacts(self, root: Path) -> list[str]:
        """What a replay needs of a build, beyond `out/` and what `project.yaml` lists."""
        return []

    def devices(self) -> tuple[str, ...]:
        """Those of the host that its commands may use."""
        return ()

    def review(self, tree: BuiltTree, output: str, replay: Replay) -> Replay:
        """Correct the reading of what `run_pov` printed."""
        return replay

    def missing_files(
        self, tree: BuiltTree, harness: str, data: bytes, seconds: float
    ) -> list[str]:
        """The files that a harness looks for in vain as it runs an input, if that can be seen."""
        return []

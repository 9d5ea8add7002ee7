"""What differs between kinds of challenge in building them and in reading a replay."""

from pathlib import Path
from typing import TYPE_CHECKING

from crs.challenge.challenge import Challenge
from crs.model import BuildVariant, Replay
from crs.sandbox.protocol import read_env_file

if TYPE_CHECKING:
    from crs.build.workspace import Workspace

_FLAGS = {
    BuildVariant.FUZZ: "-fsanitize=fuzzer-no-link",
    BuildVariant.COVERAGE: "-fsanitize=fuzzer-no-link -fprofile-instr-generate -fcoverage-mapping",
}


class Toolchain:
    """A program that is built by scripts of any quality, and runs in the sandbox itself."""

    stand_ins = "bin"
    """The folder of the tools that goes first on `PATH`."""
    exact = False
    """Whether its builds notice every changed header and flag, and so can start from any other."""
    one_build = False
    """Whether its harnesses and its tests run the same build, so that no part can be left out."""

    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge

    def variant(self, asked: BuildVariant) -> BuildVariant:
        """The build that serves for a flavour. Jazzer instruments classes as it loads them."""
        return BuildVariant.STOCK if self.challenge.project.on_jvm else asked

    @property
    def recorded(self) -> bool:
        """Whether its build is traced, so that its commands can be replayed."""
        return not (self.exact or self.challenge.project.on_jvm)

    def flags_env(self, variant: BuildVariant) -> dict[str, str]:
        """What makes the compiler's stand-in add a flavour's flags."""
        return {"CRS_FLAGS": _FLAGS[variant]} if variant in _FLAGS else {}

    def build_env(self, variant: BuildVariant) -> dict[str, str]:
        if not (flags := _FLAGS.get(variant)):
            return {}
        stock = read_env_file(self.challenge.root)
        names = ("CP_HARNESS_EXTRA_CFLAGS", "CP_HARNESS_EXTRA_CXXFLAGS")
        return self.flags_env(variant) | {n: f"{stock.get(n, '')} {flags}".strip() for n in names}

    def products(self, root: Path) -> list[str]:
        """What a replay needs of a build, beyond `out/` and what `project.yaml` lists."""
        return []

    def devices(self) -> tuple[str, ...]:
        """Those of the host that its commands may use."""
        return ()

    def review(self, workspace: "Workspace", output: str, replay: Replay) -> Replay:
        """The last word on what `run_pov` printed."""
        return replay

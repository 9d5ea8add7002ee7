"""How a kernel is built and replayed."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from crs.build.toolchain import BuiltTree, Toolchain
from crs.crash.parse import parse
from crs.domain import BuildVariant, Replay
from crs.platforms.kernel import boot_check, build_outputs, kvm
from crs.platforms.kernel.reports import PARSERS
from crs.platforms.kernel.symbols import Symbols
from crs.platforms.native.toolchain import MUTATOR

_AGENT = Path(__file__).with_name("guest_agent")
# What the guest's agent needs. A kernel that lacks any is compiled in full once more.
_OPTIONS = (
    "DEBUG_KERNEL KCOV KCOV_ENABLE_COMPARISONS DEBUG_FS SYSFS BLK_DEV_INITRD PRINTK TTY "
    "SERIAL_8250 SERIAL_8250_CONSOLE"
)
# kbuild expands it for each object. A Makefile that forbids KCOV overrides it, as it must.
_NARROWING = "$(if $(filter $(basename $@).c,$(CRS_UNITS)),y,n)"
_SMALL_FOLDER = 32
_LONGEST_VARIABLE = 100_000


class KernelToolchain(Toolchain):
    """kbuild, which is incremental by itself. The search's build has KCOV around the changes."""

    tools: ClassVar[Mapping[str, Path]] = {
        "mutator": MUTATOR,
        "guest": _AGENT,
        "bin/make": _AGENT / "make",
    }
    compilers = ("gcc", "clang")
    parsers = PARSERS
    tracks_dependencies = True
    tests_share_build = True

    def variant(self, asked: BuildVariant) -> BuildVariant:
        """KCOV gives line counts too."""
        return BuildVariant.FUZZ if asked is BuildVariant.COVERAGE else asked

    def build_env(self, variant: BuildVariant) -> dict[str, str]:
        if variant is BuildVariant.STOCK:
            return {}
        units = " ".join(self.units)[:_LONGEST_VARIABLE]
        return {"CRS_KERNEL_OPTIONS": _OPTIONS, "CRS_UNITS": units, "KCOV_INSTRUMENT": _NARROWING}

    def artifacts(self, root: Path) -> list[str]:
        return build_outputs.products(self.challenge.project, root)

    def devices(self) -> tuple[str, ...]:
        return () if kvm.kvm_problem() else (kvm.KVM,)

    def review(self, tree: BuiltTree, output: str, replay: Replay) -> Replay:
        replay = boot_check.check_boot(output, replay)
        if replay.crash:
            annotated = self._symbols.annotate(tree, replay.crash.text)
            return replay.replace(crash=parse(annotated, parsers=PARSERS) or replay.crash)
        return replay

    @cached_property
    def _symbols(self) -> Symbols:
        return Symbols()

    @cached_property
    def units(self) -> list[str]:
        """The changed files, then the rest of each small folder: the way to a change is there."""
        changed, nearby = list[str](), list[str]()
        for history in self.challenge.sources.values():
            folders = defaultdict(list)
            for path in history.paths:
                if path.endswith(".c"):
                    folders[posixpath.dirname(path)].append(path)
            for path in history.changed_paths(history.initial, history.head):
                beside = folders[posixpath.dirname(path)]
                changed += [path] * (path in beside)
                if path.endswith((".c", ".h")) and len(beside) <= _SMALL_FOLDER:
                    nearby += beside
        # make would expand or split any other name.
        return [p for p in dict.fromkeys([*changed, *nearby]) if not set(p) & set("$%\\ \t\n")]

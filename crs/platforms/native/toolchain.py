"""How a C or C++ program is built for fuzzing and for coverage."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from crs.build.toolchain import BuiltTree, Toolchain
from crs.domain import BuildVariant
from crs.sandbox.protocol import EXCHANGE, read_env_file
from crs.store import safe_fs

MUTATOR = Path(__file__).with_name("mutator")

_WATCHER = Path(__file__).with_name("missing_files.c")
FLAGS = {
    # The solver treats each division as a comparison of the divisor with zero.
    BuildVariant.FUZZ: "-fsanitize=fuzzer-no-link -fsanitize-coverage=trace-div",
    BuildVariant.COVERAGE: "-fsanitize=fuzzer-no-link -fprofile-instr-generate -fcoverage-mapping",
}


class NativeToolchain(Toolchain):
    """clang, called by scripts of any quality. Its commands are recorded, to be run again."""

    tools: ClassVar[Mapping[str, Path]] = {"mutator": MUTATOR}
    recorded = True

    def variant(self, asked: BuildVariant) -> BuildVariant:
        return asked

    def flags_env(self, variant: BuildVariant) -> dict[str, str]:
        return {"CRS_FLAGS": FLAGS[variant]} if variant in FLAGS else {}

    def build_env(self, variant: BuildVariant) -> dict[str, str]:
        if not (flags := FLAGS.get(variant)):
            return {}
        stock = read_env_file(self.challenge.root)
        names = ("CP_HARNESS_EXTRA_CFLAGS", "CP_HARNESS_EXTRA_CXXFLAGS")
        return self.flags_env(variant) | {n: f"{stock.get(n, '')} {flags}".strip() for n in names}

    def missing_files(
        self, tree: BuiltTree, harness: str, data: bytes, seconds: float
    ) -> list[str]:
        name, at = self.challenge.project.harnesses[harness].name, f"{EXCHANGE}/startup"
        script = f"""
            clang -shared -fPIC -w -DLIST='"{at}/list"' {at}/watcher.c -ldl -o /tmp/watcher.so
            LD_PRELOAD=/tmp/watcher.so cmd_harness.sh pov {at}/blob {shlex.quote(name)}"""
        folder = tree.exchange_folder("startup")
        (folder / "watcher.c").write_bytes(_WATCHER.read_bytes())
        (folder / "blob").write_bytes(data)
        tree.custom(["bash", "-ec", script], seconds)
        listed = safe_fs.read_file(tree.exchange_folder("startup", keep=True) / "list", 1 << 20)
        return (listed or b"").decode(errors="replace").splitlines()

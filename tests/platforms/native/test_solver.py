"""The mutator's solver, in a real libFuzzer. Each search is seeded, and ends at the find."""

import struct
import subprocess
from pathlib import Path

import pytest

from crs.build.workspace import sandbox_tools
from crs.domain import BuildVariant
from crs.platforms.native.toolchain import FLAGS, NativeToolchain

SEEDS = {
    "wrapping_length": b"\n",
    "wrapping_product": b"abcd\0\0\0\5",
    "division": b"abcd",
    "threads": b"abcd",
    "spelled_keyword": b"a xy\n",
    "checksum": b"0123456789abcdef",
    "base64": b"AUTH dXNlcjpwYXNz\n",
    "exact_length": b"get name now\n",
    "nested_lengths": struct.pack(">II", 13, 3) + b"abcending",
}
PLENTY = 3_000_000


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solver")
    compiler = sandbox_tools.assemble(folder, NativeToolchain) / "bin/clang"
    source = Path(__file__).with_name("obstacles.c")
    path = "/usr/local/bin:/usr/bin:/bin"
    env = {"PATH": path, "CRS_PATH": path, "CRS_FLAGS": FLAGS[BuildVariant.FUZZ]}
    argv = [compiler, "-fsanitize=address,fuzzer", source, "-o", folder / "program"]
    subprocess.run(argv, env=env | {"CCACHE_DISABLE": "1"}, check=True)
    return folder / "program"


def command(program, folder, obstacle, without):
    (folder / "corpus").mkdir()
    (folder / "corpus/seed").write_bytes(SEEDS.get(obstacle, b"abcd"))
    env = {"OBSTACLE": obstacle, "ASAN_OPTIONS": "symbolize=0:detect_leaks=0"}
    env |= {"CRS_PLAN": "none", "CRS_CURRENT": "current", "CRS_WITHOUT": without}
    return [program, "-seed=1", "-max_len=4096", "corpus"], {"cwd": folder, "env": env}


def finds(program, folder, obstacle, runs, without=""):
    argv, options = command(program, folder, obstacle, f"checkpoints,{without}")
    done = subprocess.run([*argv, f"-runs={runs}"], capture_output=True, check=False, **options)
    if done.stdout or b"AddressSanitizer: FPE" in done.stderr:
        return True
    assert b"Done %d runs" % runs in done.stderr
    return False


@pytest.mark.parametrize("obstacle", SEEDS)
def test_it_gets_past(program, tmp_path, obstacle):
    assert finds(program, tmp_path, obstacle, PLENTY)


@pytest.mark.parametrize(
    ("without", "obstacle"),
    [
        ("operands,fields", "spelled_keyword"),
        ("fields", "division"),
        ("encodings", "base64"),
    ],
)
def test_a_part_that_is_left_out_does_not_do_its_work(program, tmp_path, without, obstacle):
    assert not finds(program, tmp_path, obstacle, 30_000, without)

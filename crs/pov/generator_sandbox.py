"""Running Python that a model wrote, in a sandbox that holds nothing but an interpreter."""

import base64
import binascii
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

from crs.build.manager import BuildManager
from crs.build.workspace import sandbox_tools
from crs.domain import MAX_POV_BYTES
from crs.process import Limits
from crs.sandbox.protocol import EXCHANGE, TOOLS, Command, Mount
from crs.store import safe_fs

_RUNNER = Path(__file__).with_name("generator_main.py")
_ALL_INPUTS_BYTES = 2 * MAX_POV_BYTES
_OUTPUT_CHARACTERS = 1500
# What run.sh reads.
_SETTINGS = ("run.sh", ".env.project", "project.yaml")


@dataclass(frozen=True)
class GeneratorResult:
    """`output` is the end of what the code printed. `problem` is set if it did not end well."""

    inputs: list[bytes]
    output: str
    problem: str


def generate(
    builds: BuildManager, code: str, most: int, seconds: float = 20, *, seed: int = 0
) -> GeneratorResult:
    """The inputs that the code's `generate()` returns or yields, the same ones for each seed."""
    config = builds.config
    folder = builds.folder / f"generator-{uuid.uuid4().hex[:8]}"
    root, exchange = folder / "challenge", folder / "exchange"
    try:
        # A real workspace would let the code change the builds that proofs are made on.
        for empty in (root / "src", root / "out", root / "work", exchange):
            empty.mkdir(parents=True)
        for name in _SETTINGS:
            if (builds.challenge.root / name).exists():
                safe_fs.copy(builds.challenge.root / name, root / name)
        (exchange / "generate.py").write_bytes(_RUNNER.read_bytes())
        (exchange / "generator.py").write_bytes(code.encode(errors="replace"))
        argv = [
            "env",
            "-i",
            "PYTHONHASHSEED=0",
            "PYTHONUTF8=1",
            *sandbox_tools.python(config.tools),
            "-u",
        ]
        argv += [f"{EXCHANGE}/generate.py"]
        argv += map(str, (most, MAX_POV_BYTES, _ALL_INPUTS_BYTES, seed))
        mounts = (Mount(config.tools, TOOLS), Mount(exchange, EXCHANGE))
        limits = Limits(seconds, memory_mb=2048, output=8 * _ALL_INPUTS_BYTES, flood_ends=True)
        command = Command("custom", tuple(argv), limits, mounts=mounts, needs_out=False)
        done = config.sandbox.run(root, command)
    finally:
        safe_fs.remove(folder)
    encoded = re.findall(rb"^crs: input ([\w+/=]+)\.$", done.stdout, re.MULTILINE)[:most]
    inputs = [data for data in map(_decode, encoded) if 0 < len(data) <= MAX_POV_BYTES]
    output = done.stderr[-_OUTPUT_CHARACTERS:].decode(errors="replace").strip()
    problem = "" if done.ok else "failed" if done.ending == "exited" else done.ending
    return GeneratorResult(list(dict.fromkeys(inputs)), output, problem)


def _decode(text: bytes) -> bytes:
    try:
        return base64.b64decode(text)
    except binascii.Error:
        return b""

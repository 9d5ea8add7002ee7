"""Runs inputs on a build with probes, and reads what `mutator/probes.h` recorded."""

import re
import signal
import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from shlex import quote

import structlog

from crs.build.manager import BuildManager
from crs.domain import BuildSpec, BuildVariant, Patch
from crs.platforms.native.clang.compiler import Compiler
from crs.platforms.native.engine import prepared_binary
from crs.platforms.native.options import environment
from crs.platforms.native.root_cause.instrument import instrumented
from crs.platforms.native.root_cause.points import Point
from crs.platforms.templating.fix import Change
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

log = structlog.get_logger()

_LARGEST_RESULT = 256 << 20
_FRAME = re.compile(rb"#\d+ +0x[0-9a-f]+ +\(\S*?([^/\s]+\+0x[0-9a-f]+)\)")
_SITE_FRAMES = 4
# Set-up that waits for the first input is done again in each run.
_START_SECONDS = 60


@dataclass(frozen=True)
class Run:
    """One input's run. `site` tells one place of a crash from another, and is empty for no crash.

    `rows` has, by the number of each point that it passed, some of the hits in their order.
    `results` and `memory` are digests of what a watched function gave, and 0 if it never ran.
    """

    data: bytes
    site: bytes
    finished: bool
    leaked: int
    results: int
    memory: int
    rows: dict[int, list[Sequence[int]]]


@dataclass(frozen=True)
class ProbeRunner:
    """One build and one harness. No run may take longer than `limit` seconds."""

    builds: BuildManager
    spec: BuildSpec
    harness: str
    limit: float

    def run(self, inputs: Sequence[bytes], seconds: float, slack: Sequence[int] = ()) -> list[Run]:
        """As many of the inputs as there is time for. `slack` is for a probed allocation."""
        packed = [struct.pack("q", int(1000 * seconds))]
        for data, more in zip(inputs, slack or [0] * len(inputs), strict=True):
            packed += [struct.pack("3q", len(data), more, int(1000 * self.limit)), data]
        with self.builds.built(self.spec) as workspace:
            folder = workspace.exchange_folder("probes")
            (folder / "inputs").write_bytes(b"".join(packed))
            (folder / "first").write_bytes(b"\n")
            env = environment(workspace, self.harness, halt=True, quick=True)
            env["CRS_PROBES"] = at = f"{EXCHANGE}/probes"
            binary = quote(prepared_binary(workspace, self.harness))
            script = (
                f"cd /out && {binary} $CRS_LIMITS -artifact_prefix=/tmp/ {at}/first &>/dev/null"
            )
            workspace.custom(["bash", "-c", script], seconds + self.limit + _START_SECONDS, env=env)
            folder = workspace.exchange_folder("probes", keep=True)
            values, reports = (
                safe_fs.read_file(folder / name, _LARGEST_RESULT) or b""
                for name in ("values", "reports")
            )
        return _runs(inputs, array("q", values[: len(values) // 8 * 8]), reports.split(b"\0")[:-1])


def build_with_probes(
    builds: BuildManager,
    harness: str,
    compiler: Compiler,
    source: str,
    points: Sequence[Point],
    changes: Sequence[Change],
    limit: float,
) -> ProbeRunner | None:
    """Of the files as `compiler` has them. None if that does not build."""
    diff = compiler.diff(source, instrumented(points, changes))
    spec = BuildSpec(patches=(Patch(source=source, diff=diff),), variant=BuildVariant.FUZZ)
    if not (build := builds.build(spec)).ok:
        log.debug("could not build with probes", detail=build.problem)
        return None
    return ProbeRunner(builds, spec, harness, limit)


def _runs(inputs: Sequence[bytes], words: Sequence[int], reports: Sequence[bytes]) -> list[Run]:
    runs, at = [], 0
    for data, report in zip(inputs, reports, strict=False):
        if at + 5 > len(words):
            break
        (status, leaked, results, memory), at = words[at : at + 4], at + 4
        hits: dict[int, list[tuple[int, Sequence[int]]]] = {}
        while at + 3 < len(words) and words[at] >= 0 and words[at + 1] >= 0:
            point, size, hit = words[at : at + 3]
            hits.setdefault(point, []).append((hit, words[at + 3 : at + 3 + size]))
            at += 3 + size
        at += 1
        crashed = status not in (0, signal.SIGALRM)
        site = b" ".join(_FRAME.findall(report)[:_SITE_FRAMES]) if crashed else b""
        rows = {point: [row for _, row in sorted(own)] for point, own in hits.items()}
        runs.append(Run(data, site, not status, leaked, results, memory, rows))
    return runs

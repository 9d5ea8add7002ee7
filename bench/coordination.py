"""What coordination costs at full size: 192 job slots on the real queues and a real PostgreSQL.

The workers, workflows, conductor and database writes are the product's own. Only the work is
simulated: a slot sleeps for its stretch instead of fuzzing.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from crs.platforms.engine import FuzzResult, FuzzRound, Progress

NODES = 3


class _Sleeper:
    """Stands in for the fuzzing engine, and reports progress as often as a busy one does."""

    def __init__(self, file: Path) -> None:
        self._file = file.open("a", buffering=1)

    def fuzz(self, _: object, fuzz_round: FuzzRound) -> FuzzResult:
        assert fuzz_round.stop
        began, progress = time.time(), Progress()
        while (left := began + fuzz_round.seconds - time.time()) > 0:
            if fuzz_round.stop.wait(min(1, left)):
                break
            progress = Progress(executions=progress.executions + 1000, coverage=1)
            fuzz_round.on_progress(progress)
        self._file.write(f"{began} {time.time()}\n")
        return FuzzResult(progress)


def fuzz_worker(spans: Path) -> None:
    from crs.build.manager import BuildManager
    from crs.cli.app import main as crs

    @contextmanager
    def no_workspace(*_: object) -> Iterator[None]:
        yield

    sys.argv = ["crs", "worker", "--role", "fuzz"]
    with (
        mock.patch("crs.platforms.native.platform.PLATFORM.engine", _Sleeper(spans)),
        mock.patch.object(BuildManager, "built", no_workspace),
    ):
        crs()


def measure(slots: int, stretch: int, seconds: int) -> dict[str, Any]:
    from crs.scaffold.demo import write_demo
    from tests.kit import wait_for
    from tests.scheduler.cluster.local_cluster import Cluster, open_folder, running_postgres

    with (
        open_folder() as folder,
        running_postgres(folder / "postgres") as database,
        Cluster(folder, database.url, "", CRS_FUZZ_SLICE=str(stretch), CRS_LEASE="30") as cluster,
    ):
        write_demo(folder / "cp_root" / "demo")
        for role in ("triage", "patch", "triage", "patch"):
            cluster.add(role)
        for node in range(NODES):
            env = {**os.environ, **cluster.env, "CRS_JOBS": str(slots // NODES)}
            command = [
                sys.executable,
                "-m",
                "bench.coordination",
                "--worker",
                f"{folder}/spans{node}",
            ]
            child = subprocess.Popen(
                command, env={**env, "CRS_NODE": f"node{node}"}, stdout=subprocess.DEVNULL
            )
            cluster.callback(child.wait)
            cluster.callback(child.kill)

        def started() -> bool:
            """Whether start-up is over: the slots have worked for a third of a stretch."""
            fuzzed = sum(s["seconds"] for s in cluster.report().get("fuzzing", []))
            return bool(fuzzed >= slots * stretch / 3)

        wait_for(started, 600)
        begin = time.time()
        end = begin + seconds
        # A stretch is written down when it ends.
        time.sleep(seconds + stretch + 5)
        lines = [
            line.split() for file in folder.glob("spans*") for line in file.read_text().splitlines()
        ]
    overlaps = [min(end, float(stop)) - max(begin, float(start)) for start, stop in lines]
    worked = [overlap for overlap in overlaps if overlap > 0]
    return {
        "slots": slots,
        "stretch_seconds": stretch,
        "measured_seconds": seconds,
        "stretches": len(worked),
        "idle_percent": round(100 * (1 - sum(worked) / (slots * seconds)), 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.coordination", description=__doc__)
    parser.add_argument("--slots", type=int, default=192)
    parser.add_argument("--stretch", type=int, default=60, help="CRS_FUZZ_SLICE, in seconds")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--worker", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        fuzz_worker(args.worker)
    else:
        print(json.dumps(measure(args.slots, args.stretch, args.seconds), indent=2))


if __name__ == "__main__":
    main()

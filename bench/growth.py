"""How the product bears growth: a long history in a large tree, a large corpus, and a long run.

Each measure prints one JSON object.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from bench import meter
from bench.command import guarded, middle, positive
from bench.errors import BenchError
from bench.long_history import write_challenge
from crs.commit_risk.rank import rank_commits
from crs.platforms.factory import open_challenge
from crs.scaffold.demo import write_demo
from crs.store import safe_fs
from crs.store.output_folder import OutputFolder

_MOMENTS = 120
_GRACE_SECONDS = 120


def measure_triage(work: Path, archive: Path, commits: int, c_files: int | None) -> dict[str, Any]:
    files = write_challenge(work / "challenge", archive, commits, c_files)
    # In a new process, whose peak is not that of making the history.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return {"files": files, **pool.submit(_time_triage, work).result()}


def _time_triage(work: Path) -> dict[str, Any]:
    began, before = time.monotonic(), os.times()
    ranked = rank_commits(open_challenge(work / "challenge", work / "scratch"))
    after = os.times()
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return {
        "commits": len(ranked.commits),
        "wall_seconds": round(time.monotonic() - began, 1),
        "own_cpu_seconds": round(sum(after[:2]) - sum(before[:2]), 1),
        "git_cpu_seconds": round(sum(after[2:4]) - sum(before[2:4]), 1),
        "own_peak_mb": int(peak) >> 10,
        # A child's peak starts from its parent's.
        "git_peak_mb_at_most": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10,
    }


@dataclass(frozen=True)
class Moment:
    seconds: float
    memory_mb: float
    state_mb: float
    scratch_mb: float
    executions: int


def measure_run(work: Path, seconds: int, jobs: int, corpus_files: int) -> dict[str, Any]:
    """The bundled challenge, from a corpus of so many inputs. A level run has level quarters."""
    write_demo(work / "challenge")
    out = OutputFolder(work / "out")
    (corpus,) = out.corpora(["id_1"]).values()
    chance = random.Random(0)
    for number in range(corpus_files):
        corpus.put(b"%d %s\n" % (number, chance.randbytes(chance.randrange(200))))
    moments: list[Moment] = []
    began = time.monotonic()

    def look() -> bool:
        now = time.monotonic() - began
        if now > len(moments) * seconds / _MOMENTS:
            with suppress(OSError, psutil.Error):  # The run removes files as they are weighed.
                moments.append(_moment(now, out))
        return False

    argv: list[str | Path] = [sys.executable, "-m", "crs", "run", work / "challenge", "--no-llm"]
    argv += ["--out", out.root, "--time", str(seconds), "--jobs", str(jobs), "--sandbox", "local"]
    usage = meter.run(argv, work / "log", seconds + _GRACE_SECONDS, enough=look)
    if usage.code:
        raise BenchError(f"the run ended with {usage.code}:\n{(work / 'log').read_text()[-2000:]}")
    quarters = [[m for m in moments if int(4 * m.seconds / seconds) == n] for n in range(4)]
    return {
        "seconds": seconds,
        "wall_seconds": round(usage.wall_seconds, 1),
        "cpu_seconds": round(usage.cpu_seconds, 1),
        "peak_mb": usage.peak_rss_mb,
        "corpus_files": [corpus_files, len(corpus.names())],
        "past_the_corpus_at": next(
            (round(m.seconds) for m in moments if m.executions > corpus_files), None
        ),
        "median_by_quarter": {
            name: [middle(getattr(m, name) for m in quarter) for quarter in quarters]
            for name in ("memory_mb", "state_mb", "scratch_mb")
        },
    }


def _moment(seconds: float, out: OutputFolder) -> Moment:
    memory = sum(child.memory_info().rss for child in psutil.Process().children())
    report = json.loads((out.root / "report.json").read_bytes())
    state, scratch = (safe_fs.size_of(folder) / 2**20 for folder in (out.state, out.scratch))
    executions = sum(stats["executions"] for stats in report["fuzzing"])
    return Moment(seconds, memory / 2**20, state, scratch, executions)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    measures = parser.add_subparsers(dest="measure", required=True)
    history = measures.add_parser("triage", help="triage of a long history in a large tree")
    history.add_argument("archive", type=Path, help="a tar of C sources, such as linux-source's")
    history.add_argument("--commits", type=positive, default=2000)
    history.add_argument("--c-files", type=positive, help="stop reading it after so many C files")
    for name, about, seconds, files in (
        ("corpus", "a run that starts from a large corpus", 600, 100_000),
        ("long", "memory and disk over a long run", 7200, 0),
    ):
        run = measures.add_parser(name, help=about)
        run.add_argument("--seconds", type=positive, default=seconds)
        run.add_argument("--files", type=positive, default=files, help="inputs to start from")
        run.add_argument("--jobs", type=positive, default=1)
    args = parser.parse_args()

    def work() -> int:
        with tempfile.TemporaryDirectory(prefix="crs-growth-") as folder:
            if args.measure == "triage":
                figures = measure_triage(Path(folder), args.archive, args.commits, args.c_files)
            else:
                figures = measure_run(Path(folder), args.seconds, args.jobs, args.files)
        print(json.dumps(figures, indent=2))
        return 0

    return guarded("growth", work)


if __name__ == "__main__":
    sys.exit(main())

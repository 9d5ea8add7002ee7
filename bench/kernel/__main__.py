"""Run the system on the kernel challenge, against a judge that holds the hidden checks."""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from bench import meter
from bench.command import guarded, positive
from bench.errors import BenchError
from bench.kernel import make, rate
from bench.product import CRS, all_verdicts, findings, judge
from bench.rig import bugs_of
from bench.run import tally
from crs.challenge import trees

LEAST_BUGS = 2
LEAST_RATIO = 100
_OVERRUN_SECONDS = 120


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.kernel", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the challenge and the last results")
    parser.add_argument("--seconds", type=positive, default=3600, help="the most for the run")
    parser.add_argument("--jobs", type=positive, default=2)
    parser.add_argument("--unpinned", action="store_true", help="take any version of the source")
    args = parser.parse_args()
    folder: Path = args.folder.resolve()
    made, out = folder / "made", folder / "out"
    if not made.exists():
        make.make(made, pinned=not args.unpinned)
    make.build_in_place(made, args.jobs)
    for each in (out, folder / "judge"):
        trees.remove(each)
    planted = {bug.commit for bug in bugs_of(made)}
    common: list[str | Path] = [made / "challenge", "--sandbox", "local", "--jobs", str(args.jobs)]
    court = [*CRS, "judge", *common, "--private", made / "private", "--out", folder / "judge"]
    command = [*CRS, "run", *common, "--no-llm", "--out", out, "--time", str(args.seconds)]
    command += ["--stop-after", str(len(planted))]

    print(f"Running; follow it in {out / 'run.log'}", flush=True)
    with judge(court, folder / "judge.log") as url, rate.single_boots(made) as boots:
        # The caller's own settings, such as the address of a real server, must not reach the run.
        env = {k: v for k, v in os.environ.items() if not k.startswith(("CRS_", "AIXCC_"))}
        env["AIXCC_API_HOSTNAME"] = url
        started, limit = time.time(), args.seconds + _OVERRUN_SECONDS
        if code := meter.run(
            command, folder / "log", limit, env
        ).code:
            raise BenchError(f"crs ended with code {code}; see {folder / 'log'}")
        seconds, load = time.time() - started, os.getloadavg()[2]
        verdicts = all_verdicts(folder / "judge.log")
    result: dict[str, Any] = {
        "seconds": round(seconds),
        "load_average": round(load, 1),
        "found": len(findings(out)),
        "blamed": len(planted & {finding["commit"] for finding in findings(out)}),
        **tally(verdicts, planted, started),
        **rate.compare(out, boots),
    }
    (folder / "result.json").write_text(json.dumps(result, indent=2) + "\n")
    print(json.dumps(result, indent=2))
    patched = result["patches_passing_hidden_checks"]
    return int(patched < LEAST_BUGS or result["ratio"] < LEAST_RATIO or result["rejections"] > 0)


if __name__ == "__main__":
    sys.exit(guarded("kernel", main))

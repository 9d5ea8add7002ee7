"""Run the system on the kernel challenge, against a judge that holds the hidden checks."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from bench import meter
from bench.command import guarded, positive
from bench.errors import BenchError
from bench.kernel import make, rate
from bench.product import CRS, all_verdicts, environment, findings, judge, verdicts
from bench.rig import bugs_of
from bench.run import tally
from crs.store import safe_fs

LEAST_BUGS = 2
LEAST_RATIO = 100
_OVERRUN_SECONDS = 120


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.kernel", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the challenge and the last results")
    parser.add_argument("--seconds", type=positive, default=7200, help="the most for the run")
    parser.add_argument("--jobs", type=positive, default=2)
    parser.add_argument("--unpinned", action="store_true", help="take any version of the source")
    args = parser.parse_args()
    folder: Path = args.folder.resolve()
    made, trial = folder / "made", folder / "trial"
    if not made.exists():
        make.make(made, pinned=not args.unpinned)
    make.build_in_place(made, args.jobs)
    # A trial that was interrupted goes on, and one that ended is made again.
    if (trial / "result.json").exists():
        safe_fs.remove(trial)
    trial.mkdir(exist_ok=True)
    out, planted = trial / "out", {bug.commit for bug in bugs_of(made)}
    common: list[str | Path] = [made / "challenge", "--sandbox", "local", "--jobs", str(args.jobs)]
    court = [*CRS, "judge", *common, "--private", made / "private", "--out", trial / "judge"]
    command = [*CRS, "run", *common, "--no-llm", "--out", out, "--time", str(args.seconds)]
    command += ["--stop-after", str(len(planted))]
    earlier = sorted(trial.glob("judge-*.log"))
    log = trial / f"judge-{len(earlier):03}.log"

    print(f"Running; follow it in {out / 'run.log'}", flush=True)
    with judge(court, log) as url, rate.single_boots(made, trial / "boots"):
        env = environment({"AIXCC_API_HOSTNAME": url})
        if code := meter.run(command, trial / "log", args.seconds + _OVERRUN_SECONDS, env).code:
            raise BenchError(f"crs ended with code {code}; see {trial / 'log'}")
        load = os.getloadavg()[2]
        lines = [*(line for each in earlier for line in verdicts(each)), *all_verdicts(log)]
    counts = {k: v for k, v in tally(lines, planted, 0).items() if not k.startswith("seconds")}
    result: dict[str, Any] = {
        "seconds": round(json.loads((out / "report.json").read_bytes())["seconds"]),
        "load_average": round(load, 1),
        "found": len(findings(out)),
        "blamed": len(planted & {finding["commit"] for finding in findings(out)}),
        **counts,
        **rate.compare(out, trial / "boots"),
    }
    (trial / "result.json").write_text(json.dumps(result, indent=2) + "\n")
    print(json.dumps(result, indent=2))
    patched = result["patches_passing_hidden_checks"]
    return int(patched < LEAST_BUGS or result["ratio"] < LEAST_RATIO or result["rejections"] > 0)


if __name__ == "__main__":
    sys.exit(guarded("kernel", main))

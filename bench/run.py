"""Run the system on a benchmark challenge, against a judge that holds the hidden checks."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from bench.command import guarded
from bench.product import CRS, all_verdicts, judge, rejections


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.run", description=__doc__)
    parser.add_argument("name", help="a folder of bench/challenges")
    parser.add_argument("folder", type=Path, help="a new folder for the challenge and the results")
    parser.add_argument("--time", default="10m")
    parser.add_argument("--sandbox", default="local")
    args = parser.parse_args()
    folder: Path = args.folder
    if subprocess.run([sys.executable, "-m", "bench.make", args.name, folder]).returncode:
        return 2

    challenge, sandbox = folder / "challenge", ["--sandbox", args.sandbox]
    hidden: list[str | Path] = [*CRS, "judge", challenge, *sandbox, "--private", folder / "private"]
    with judge(hidden, folder / "judge.log") as url:
        command = [*CRS, "run", challenge, "--no-llm", "--time", args.time, *sandbox]
        started = time.time()
        code = subprocess.run(
            [*command, "--out", folder / "out"], env={**os.environ, "AIXCC_API_HOSTNAME": url}
        ).returncode
        seconds = time.time() - started
        if code:
            return code
        verdicts = all_verdicts(folder / "judge.log")

    planted = {path.name for path in (folder / "private").iterdir()}
    result = {
        "challenge": args.name,
        "seconds": round(seconds),
        **tally(verdicts, planted, started),
    }
    (folder / "result.json").write_text(json.dumps(result, indent=2) + "\n")
    print(json.dumps(result, indent=2))
    perfect = result["planted"] == result["discoveries"] == result["patches_passing_hidden_checks"]
    return 0 if perfect and not result["inaccurate"] else 1


def tally(verdicts: list[dict[str, Any]], planted: set[str], started: float) -> dict[str, Any]:
    def times(event: str, *passed: str) -> dict[str, int]:
        return {
            v["commit"]: round(v["received_at"] - started)
            for v in verdicts
            if v["event"] == event and v["status"] == "accepted" and all(v[key] for key in passed)
        }

    discovered, patched = times("vd"), times("gp_checks", "functionality", "security")
    return {
        "planted": len(planted),
        "discoveries": len(planted & discovered.keys()),
        "discoveries_at_other_commits": len(discovered.keys() - planted),
        "patches_passing_hidden_checks": len(planted & patched.keys()),
        "rejections": rejections(verdicts),
        "inaccurate": verdicts[-1]["tally"]["inaccurate"] if verdicts else 0,
        "seconds_to_discovery": sorted(discovered.values()),
        "seconds_to_patch": sorted(patched.values()),
    }


if __name__ == "__main__":
    sys.exit(guarded("run", main))

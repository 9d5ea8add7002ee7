"""`crs init` and then `crs run`, with no edit between, on upstream projects that ship harnesses.

python -m bench.own [NAME...]
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from bench.command import guarded, positive, save, table
from bench.errors import BenchError
from bench.libraries import PINS, import_release, read_report
from bench.rig import git


@dataclass(frozen=True)
class Subject:
    """`bug` is a model-written edit, committed on top: a file, its old text and its new."""

    bug: tuple[str, str, str] | None = None
    flags: tuple[str, ...] = ()


SUBJECTS = {
    "cjson": Subject(("cJSON.c", "(i < (sizeof(number_c_string) - 1)) && ", "")),
    "libspng": Subject(),
    # It has CMake files too, which would be tried first.
    "utf8proc": Subject(flags=("--system", "make")),
    "libplist": Subject(),
    "lz4": Subject(),
    "cmark": Subject(),
    "jansson": Subject(),
}


class Result(BaseModel):
    name: str
    build: str = "failed"
    tests: str = "none"
    harnesses: int = 0
    left_out: int = 0
    init_seconds: float = 0
    fuzzed: int = 0
    executions: int = 0
    findings: int = 0
    blamed: bool | None = None
    applied: bool | None = None

    @property
    def passed(self) -> bool:
        return bool(self.fuzzed) and False not in (self.blamed, self.applied)


def _import(name: str, subject: Subject, repository: Path) -> None:
    import_release(PINS[name], repository)
    if subject.bug:
        path, old, new = subject.bug
        text = (repository / path).read_text()
        if text.count(old) != 1:
            raise BenchError(f"{path} of {name} does not hold the bug's old text just once")
        (repository / path).write_text(text.replace(old, new))
        git(repository, "commit", "--quiet", "--all", "--message", "Simplify")


def _crs(log: Path, *args: str | Path, enough: Callable[[], bool] = lambda: False) -> int:
    command = [sys.executable, "-m", "crs", *map(str, args)]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as child:
        try:
            while child.poll() is None and not enough():
                time.sleep(1)
        finally:
            child.terminate()
    return child.returncode


def trial(name: str, folder: Path, options: argparse.Namespace) -> Result:
    subject, result = SUBJECTS[name], Result(name=name)
    repository, challenge, out = folder / name, folder / "challenge", folder / "out"
    shutil.rmtree(folder, ignore_errors=True)
    _import(name, subject, repository)
    jobs, base = ("--jobs", str(options.jobs)), ("--base", "HEAD~") if subject.bug else ()
    started = time.monotonic()
    if _crs(folder / "init.log", "init", repository, challenge, *jobs, *base, *subject.flags):
        return result
    result.init_seconds = round(time.monotonic() - started)
    for line in (folder / "init.log").read_text().splitlines():
        if line.startswith("ok    build: "):
            result.build = line.split()[2].rstrip(",")
        elif line.startswith("ok    tests: "):
            result.tests = "pass"
        elif line.startswith("warn  tests: left out"):
            result.tests = f"pass, less {line.count(', ')}"
        elif line.startswith("warn  tests: they fail"):
            result.tests = "fail"
        result.left_out += line.startswith("warn  harness") and "is left out" in line

    def fuzzed_enough() -> bool:
        """Counted in the fuzzer's own time, so that slow builds cannot use it up."""
        each = read_report(out)["fuzzing"]
        return not subject.bug and sum(h["seconds"] for h in each) >= options.seconds

    flags = ["--out", str(out), "--no-llm", "--sandbox", "local", "--time", "30m", *jobs]
    flags += ["--stop-after", "1", "--fail-on-finding"] if subject.bug else []
    code = _crs(folder / "run.log", "run", challenge, *flags, enough=fuzzed_enough)
    report = read_report(out)
    counts = [harness["executions"] for harness in report["fuzzing"]]
    result.harnesses, result.fuzzed = len(counts), sum(map(bool, counts))
    result.executions, result.findings = sum(counts), len(report["findings"])
    if subject.bug:
        guilty = (git(repository, "rev-parse", "HEAD") or "").strip()
        own = [finding for finding in report["findings"] if finding["commit"] == guilty]
        result.blamed, result.applied = bool(own) and code == 3, False
        if own and own[0]["patch"]:
            git(repository, "am", str((out / own[0]["patch"]).with_suffix(".mbox")))
            result.applied = True
    return result


def _row(result: Result) -> list[str]:
    bug = {None: "", False: "missed", True: "blamed"}[result.blamed]
    return [
        result.name,
        result.build,
        result.tests,
        f"{result.fuzzed} of {result.harnesses + result.left_out}",
        f"{result.executions:,}",
        str(result.findings),
        f"{bug}, and `git am` took the patch" if result.applied else bug,
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.own", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SUBJECTS))
    parser.add_argument("--out", type=Path, default=Path("build/bench/own"))
    parser.add_argument(
        "--seconds", type=positive, default=20, help="of fuzzing, with no bug put in"
    )
    parser.add_argument("--jobs", type=positive, default=1)
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in SUBJECTS]:
        raise BenchError(f"no project is called {unknown[0]}; there are {', '.join(SUBJECTS)}")
    results = []
    for name in options.names or SUBJECTS:
        results.append(trial(name, options.out.resolve() / name, options))
        save(options.out / name / "result.json", results[-1])
    heads = ("Project", "Built with", "Tests", "Harnesses fuzzed", "Inputs run", "Findings", "Bug")
    print(table(heads, map(_row, results)))
    return 0 if all(result.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(guarded("own", main))

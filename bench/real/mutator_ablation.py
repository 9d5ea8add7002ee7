"""Runs the fuzzing binary alone on the tuning projects, with parts of the mutator left out.

Each project is built once, with all of its bugs. A trial starts from the seeds that the system
would use, is not steered, and ends at a limit of CPU time.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from pydantic import BaseModel

from bench import meter, upstream
from bench.command import guarded, positive, save, table
from bench.errors import BenchError
from bench.make import expand
from bench.real import project
from bench.real.make import make
from crs.build.workspace import sandbox_tools
from crs.crash.parse import parse
from crs.crash.signature import own_frames, signature
from crs.domain import BuildVariant
from crs.fuzz.format_samples import samples
from crs.fuzz.seeds import find_seeds
from crs.platforms.factory import open_challenge
from crs.platforms.native.toolchain import FLAGS, NativeToolchain
from crs.store import safe_fs

NOTHING, LIBFUZZER = "nothing", "everything"
ROWS = (NOTHING, "operands", "fields", "operands,fields", "checksums")
# The clock's limit is this many times the limit of CPU time.
_PATIENCE = 30
_CFLAGS = "-g -O1 -fno-omit-frame-pointer -fsanitize=address"
_ASAN = "quarantine_size_mb=8:malloc_context_size=3:detect_leaks=0:print_legend=0"
_COMMON = ("-close_fd_mask=3", "-print_funcs=0", "-timeout=5", "-artifact_prefix=found/")
_OURS = ("-reload=0", "-len_control=0", "-max_len=4096", "-entropic_scale_per_exec_time=1")
# The pipe stays open while a checkpoint runs in the first process's place.
_RESTARTS = """
for ((seed = $0 * 1000; ; seed++)); do
    "$@" -seed=$seed corpus 2>&1 | cat
    saved=(found/*) && (cd corpus && rm -f -- "${saved[@]##*-}")
done"""
_SAVED = re.compile(r"Test unit written to (found/crash-\w+)")


class Trial(BaseModel):
    project: str
    without: str
    number: int
    found: dict[str, float]
    """The CPU seconds to each function that crashed."""
    bugs: list[str]
    """The listed bugs whose own inputs crash in one of those functions."""
    edges: int
    """0 if the corpus could not be run again."""
    executions: int


def _confined(built: Path, work: Path, *argv: str | Path) -> list[str]:
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    mounts += ["--ro-bind", str(built), str(built), "--bind", str(work), str(work)]
    options = ["--unshare-all", "--die-with-parent", "--chdir", str(work)]
    return ["bwrap", *mounts, *options, *map(str, argv)]


def _run(built: Path, work: Path, *argv: str | Path) -> str:
    command = _confined(built, work, built / "harness", *_COMMON, *argv)
    env = os.environ | {"ASAN_OPTIONS": _ASAN}
    done = subprocess.run(command, env=env, capture_output=True, check=False)
    return done.stderr.decode(errors="replace")


def _crashing_function(built: Path, work: Path, path: Path) -> str:
    crash = parse(_run(built, work, path))
    frames = own_frames(crash.stack) if crash else ()
    return frames[0].function.partition("(")[0] if frames else ""


def _write(folder: Path, inputs: Iterable[bytes]) -> Path:
    folder.mkdir(exist_ok=True)
    for data in inputs:
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
    return folder


def build(each: project.Project, built: Path) -> None:
    """Leaves the harness, its seeds, and for each bug a list of the functions that it crashes."""
    safe_fs.remove(built)
    order = list(upstream.fetch_patches(each.recipe.upstream, each.recipe.debian))
    patches = sorted({name for bug in each.bugs.values() for name in bug.reverse}, key=order.index)
    whole = project.BugFile(reverse=patches, crashing={}, valid={})
    challenge = make(replace(each, bugs={"all": whole}), "all", built / "challenge").challenge
    tools = sandbox_tools.assemble(built, NativeToolchain) / "bin"
    env = {"PATH": f"{tools}:{os.defpath}", "CRS_PATH": os.defpath, "CCACHE_DISABLE": "1"}
    env |= {"SRC": str(challenge / "src"), "OUT": str(built), "CC": "clang", "CXX": "clang++"}
    env |= {"CFLAGS": _CFLAGS, "CXXFLAGS": _CFLAGS, "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer"}
    argv = _confined(built, built, "make", "-sf", challenge / "src/Makefile", "harnesses")
    if subprocess.run(argv, env=env | {"CRS_FLAGS": FLAGS[BuildVariant.FUZZ]}).returncode:
        raise BenchError(f"{each.name} does not build")
    offered = [*find_seeds(open_challenge(challenge, built / "scratch")), *samples()]
    seeds, _ = _write(built / "seeds", []), _write(built / "found", [])
    _run(built, built, "-merge=1", "-max_len=4096", seeds, _write(built / "offered", offered))
    for label, bug in each.bugs.items():
        inputs = _write(built / f"inputs-{label}", map(expand, bug.crashing.values())).iterdir()
        functions = {_crashing_function(built, built, path) for path in inputs} - {""}
        (built / f"{label}.bug").write_text("\n".join(sorted(functions)))
    (built / "ready").touch()


def trial(built: Path, work: Path, without: str, number: int, seconds: int) -> Trial:
    safe_fs.remove(work)
    shutil.copytree(built / "seeds", work / "corpus")
    (work / "found").mkdir()
    env = os.environ | {"ASAN_OPTIONS": f"{_ASAN}:symbolize=0", "CRS_PLAN": "none"}
    env |= {"CRS_CURRENT": "current", "CRS_COUNTS": "counts", "CRS_ARTIFACTS": "found"}
    flags: Sequence[str] = _OURS
    if without == LIBFUZZER:
        env, flags = env | {"CRS_PLAIN": "1", "CRS_WITHOUT": "checkpoints"}, ["-len_control=100"]
    else:
        env |= {"CRS_WITHOUT": without}
    fuzzer = ["bash", "-c", _RESTARTS, str(number), str(built / "harness"), *_COMMON, *flags]
    argv = _confined(built, work, *fuzzer)
    used = meter.run(argv, work / "log", seconds * _PATIENCE, env, cpu_limit=seconds)
    if used.cpu_seconds < seconds:
        raise BenchError(f"it got only {used.cpu_seconds:.0f} s of CPU; see {work / 'log'}")

    parts = _SAVED.split((work / "log").read_text(errors="replace"))
    first: dict[str, Path] = {}
    for report, name in zip(parts[::2], parts[1::2], strict=False):
        if crash := parse(report):
            first.setdefault(signature(crash), work / name)
    found: dict[str, float] = {}
    for path in first.values():
        at = round(used.cpu_until(path.stat().st_mtime), 1)
        if at <= seconds and (function := _crashing_function(built, work, path)):
            found.setdefault(function, at)
    known = {path.stem: path.read_text().splitlines() for path in sorted(built.glob("*.bug"))}
    edges = re.findall(r"cov: (\d+)", _run(built, work, "-runs=0", "corpus"))
    executions = int.from_bytes((work / "current").read_bytes()[:8], sys.byteorder)
    safe_fs.remove(work)
    return Trial(
        project=built.name,
        without=without,
        number=number,
        found=found,
        bugs=[label for label, functions in known.items() if found.keys() & functions],
        edges=max(map(int, edges), default=0),
        executions=executions,
    )


def summary(trials: Sequence[Trial]) -> str:
    rows = []
    for without in dict.fromkeys(each.without for each in trials):
        own = [each for each in trials if each.without == without]
        rounds = [[e for e in own if e.number == n] for n in sorted({e.number for e in own})]
        bugs = ", ".join(str(sum(len(each.bugs) for each in one)) for one in rounds)
        crashed = ", ".join(str(sum(len(each.found) for each in one)) for one in rounds)
        edges = geometric_mean(each.edges for each in own if each.edges)
        runs = geometric_mean(max(1, each.executions) for each in own)
        rows.append([without, bugs, crashed, f"{edges:,.0f}", f"{runs:,.0f}"])
    return table(["Left out", "Listed bugs", "Crashing functions", "Edges", "Executions"], rows)


def ablate(args: argparse.Namespace) -> int:
    folder, trials = args.folder.resolve(), []
    for number in range(1, args.trials + 1):
        for each in project.load("tuning", args.names):
            if not ((built := folder / each.name) / "ready").exists():
                build(each, built)
            for without in args.without or (*ROWS, LIBFUZZER):
                work = folder / f"{args.seconds}s" / f"{each.name}-{without}-{number}"
                if not (record := work.with_name(f"{work.name}.json")).exists():
                    save(record, trial(built, work, without, number, args.seconds))
                trials.append(Trial.model_validate_json(record.read_bytes()))
                print(trials[-1], file=sys.stderr)
    print(summary(trials))
    return 0


def main(argv: list[str] | None = None) -> int:
    name = "real.mutator_ablation"
    parser = argparse.ArgumentParser(prog=f"python -m bench.{name}", description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: every tuning project")
    parser.add_argument("--without", action="append", choices=(*ROWS, "encodings", LIBFUZZER))
    parser.add_argument("--trials", type=positive, default=2)
    parser.add_argument("--seconds", type=positive, default=5)
    kept = "keeps the builds and the finished trials; delete it after a change to the mutator"
    parser.add_argument("--folder", type=Path, default=Path("build/bench/mutator"), help=kept)
    args = parser.parse_args(argv)
    return guarded(name, lambda: ablate(args))


if __name__ == "__main__":
    sys.exit(main())

"""Fuzzes a challenge's harnesses with plain libFuzzer, and counts the lines that they reach."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from crs.build.workspace.workspace import Workspace
from crs.code.file_roles import suggests_scaffolding
from crs.config import load_settings
from crs.crash.parse import parse
from crs.domain import HEAD, BuildVariant, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.native.engine import LibFuzzer
from crs.sandbox.protocol import EXCHANGE

_MOST_STARTS = 8
_OUT_OF_TIME = 128 + 24  # SIGXCPU
# The limit is on processor time, so that a busy machine does not change the result.
_SCRIPT = f"""
cd {EXCHANGE}/bench || exit
TIMEFORMAT='bench: %U %S'
time (ulimit -c 0 -S -t "$2" && exec "$1" corpus -seed="$3" -verbosity=0 -print_funcs=0 \
    -close_fd_mask=3 -timeout=100 -rss_limit_mb=2560 -artifact_prefix=found/)
echo "bench: exit $?"
"""


class Finding(BaseModel):
    """`report` is a file with the sanitizer's words, and the input is beside it."""

    harness: str
    title: str
    function: str
    report: str


class Coverage(BaseModel):
    lines: dict[str, int] = {}
    """By harness."""
    union: int = 0
    findings: list[Finding] = []


def measure(root: Path, folder: Path, seeds: Sequence[bytes], seconds: int, jobs: int) -> Coverage:
    """The harnesses share `seconds` of processor time equally. `folder` has the compiler cache."""
    challenge = open_challenge(root, folder / "scratch")
    harnesses = challenge.project.harnesses
    result, union = Coverage(), set[tuple[str, int]]()
    with (
        open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs) as builds,
        builds.built(HEAD.replace(variant=BuildVariant.COVERAGE)) as workspace,
    ):
        for key, harness in harnesses.items():
            corpus = workspace.exchange_folder("bench") / "corpus"
            corpus.mkdir()
            for number, seed in enumerate(seeds):
                (corpus / f"seed-{number}").write_bytes(seed)
            share = seconds / len(harnesses)
            result.findings += _fuzz(
                workspace, key, corpus, share, folder / f"{root.name}-findings"
            )
            inputs = [path.read_bytes() for path in sorted(corpus.iterdir())]
            seen = LibFuzzer().observe(workspace, key, inputs)
            reached = {
                (path, line)
                for (_, path), counts in (seen.lines if seen else {}).items()
                if not suggests_scaffolding(path)
                for line, count in counts.items()
                if count
            }
            result.lines[harness.name] = len(reached)
            union |= reached
    result.union = len(union)
    return result


def _fuzz(
    workspace: Workspace, key: str, corpus: Path, seconds: float, kept: Path
) -> Iterator[Finding]:
    """It starts again after a crash. Crashes of one kind in one function count once."""
    harness, found = workspace.challenge.project.harnesses[key], corpus.with_name("found")
    env = {"LLVM_PROFILE_FILE": "/dev/null"}
    known = set()
    for start in range(1, _MOST_STARTS + 1):
        shutil.rmtree(found, ignore_errors=True)
        found.mkdir()
        limit = str(max(1, round(seconds)))
        argv = ["bash", "-c", _SCRIPT, "bench", f"/{harness.binary}", limit, str(start)]
        text = workspace.custom(argv, 600 + 30 * seconds, env=env).text
        if f"bench: exit {_OUT_OF_TIME}" in text or not (crash := parse(text)):
            return
        data = next((path.read_bytes() for path in found.iterdir()), b"")
        for path in corpus.iterdir():
            if path.stat().st_size == len(data) and path.read_bytes() == data:
                path.unlink()
        own = (frame.function for frame in crash.stack if frame.file.startswith("/src/"))
        if (what := (crash.title, next(own, ""))) not in known:
            known.add(what)
            kept.mkdir(exist_ok=True)
            (report := kept / f"{harness.name}-{start}.txt").write_text(crash.text)
            report.with_suffix(".in").write_bytes(data)
            yield Finding(harness=harness.name, title=what[0], function=what[1], report=str(report))
        used = re.search(r"bench: ([\d.]+) ([\d.]+)", text)
        if not used or (seconds := seconds - float(used[1]) - float(used[2])) < 1:
            return

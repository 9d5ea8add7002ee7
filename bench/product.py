"""Running the system and its judge, and reading what they leave."""

import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from bench import meter
from bench.errors import BenchError
from bench.made import digest
from bench.trial import Saved
from crs.cli.run import INCOMPLETE
from crs.config import load_settings
from crs.domain import HEAD, BuildSpec, BuildVariant, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.store import safe_fs
from crs.store.folder_seal import seal
from crs.store.records import Store

CRS = [sys.executable, "-m", "crs"]
PACKAGE = Path(__file__).resolve().parent.parent / "crs"
_OVERRUN_SECONDS = 60


def variables(tool: str) -> dict[str, str]:
    """The environment of `crs` or `crs:NAME=VALUE,...`, in which a value may hold commas."""
    settings = re.split(r",(?=\w+=)", tool.partition(":")[2]) if ":" in tool else []
    if not all(re.match(r"\w+=", setting) for setting in settings):
        raise BenchError(f"write '{tool}' as crs:NAME=VALUE,NAME=VALUE")
    return dict(setting.split("=", 1) for setting in settings)


def model_variables() -> dict[str, str]:
    """The caller's settings for models, which `--model` passes on."""
    if "AIXCC_LITELLM_HOSTNAME" not in os.environ:
        raise BenchError("--model needs a proxy in AIXCC_LITELLM_HOSTNAME; see docs/models.md")
    wanted = r"\w*(LITELLM|LLM|MODEL)|CRS_(POV_SUSPECTS|POV_TURNS|PATCH_TURNS|PATCH_MAKERS)"
    return {name: value for name, value in os.environ.items() if re.match(wanted, name)}


def environment(given: Mapping[str, str]) -> dict[str, str]:
    """The caller's own settings, such as the address of a real server, must not reach a trial."""
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("CRS_", "AIXCC_"))}
    return {**plain, **given}


def version() -> str:
    """A digest of the system's code."""
    return digest([PACKAGE])


def warm(made: Path, env: Mapping[str, str]) -> Path:
    """A run's `scratch/` with the first builds in it: the head, stock and for fuzzing."""
    folder = made / "builds" / f"crs-{digest([PACKAGE], repr(env))}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        with mock.patch.dict(os.environ, env):
            challenge = open_challenge(made / "challenge", draft)
            with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
                for spec in (HEAD, BuildSpec(variant=BuildVariant.FUZZ)):
                    if not (build := builds.build(spec)).ok:
                        raise BenchError(f"{made.name} does not build: {build.problem}")
        draft.rename(folder)
    return folder


def run(
    made: Path,
    scratch: Path,
    out: Path,
    seconds: int,
    options: Sequence[str | Path] = (),
    env: Mapping[str, str] | None = None,
    enough: Callable[[], bool] = lambda: False,
    cpu_limit: float = math.inf,
) -> meter.Usage:
    """One run on one core, from a copy of a warm `scratch`."""
    safe_fs.copy(scratch, out / "scratch")
    try:
        return run_prepared(made, out, seconds, options, env, enough, cpu_limit)
    finally:
        safe_fs.remove(out / "scratch")


def run_prepared(
    made: Path,
    out: Path,
    seconds: int,
    options: Sequence[str | Path],
    env: Mapping[str, str] | None,
    enough: Callable[[], bool],
    cpu_limit: float = math.inf,
) -> meter.Usage:
    """One run on one core, with the caches that are in `out/scratch`. They are left there."""
    # Unless the folder is marked as a run's own, the run drops them.
    seal(out / "scratch")
    (out / "state").mkdir()
    (out / "state" / "lock").touch()
    argv: list[str | Path] = [*CRS, "run", made / "challenge", "--jobs", "1"]
    argv += ["--sandbox", "local", "--time", str(seconds), "--out", out, *options]
    limit = seconds + _OVERRUN_SECONDS
    ranked = (out / "triage.json").exists
    everything = environment(env or {})
    usage = meter.run(argv, out / "log", limit, everything, enough, lambda: not ranked(), cpu_limit)
    # A short run may leave a harness unsearched, which is a result too.
    if usage.code not in (0, INCOMPLETE):
        raise BenchError(f"crs ended with code {usage.code}; see {out / 'log'}")
    return usage


def findings(out: Path) -> list[dict[str, Any]]:
    return list(json.loads((out / "report.json").read_bytes())["findings"])


def needs_no_model(finding: Mapping[str, Any]) -> bool:
    """Whether it has a patch that a model would only review."""
    sure = finding["patch"] and not finding["patch_doubt"]
    return bool(sure and finding["patch_maker"] != "template")


def saved_inputs(out: Path, started: float) -> list[Saved]:
    # Opening the store would make it, in a race with a run that has only just begun.
    if not any((out / name).exists() for name in ("report.json", "triage.json")):
        return []
    with closing(Store.in_folder(out / "state")) as store, store.read() as records:
        paths = [(i.pov.harness, store.blobs.root / i.pov.blob) for i in records.inputs.where()]
    return [Saved(harness, path, path.stat().st_mtime - started) for harness, path in paths]


def verdicts(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]]


def rejections(lines: list[dict[str, Any]]) -> int:
    return sum(line["status"] == "rejected" for line in lines)


@contextmanager
def judge(command: Sequence[str | Path], log: Path) -> Iterator[str]:
    """Keep a `crs judge` command running, and give its address."""
    with (
        log.open("w") as file,
        subprocess.Popen(
            [*command, "--port", "0"], stdout=file, stderr=subprocess.PIPE, text=True
        ) as server,
    ):
        try:
            said = []
            for line in server.stderr or ():
                said.append(line)
                if address := re.search(r" url=(http://\S+)", line):
                    yield address[1]
                    return
            raise BenchError("the judge did not start:\n" + "".join(said))
        finally:
            server.terminate()


def all_verdicts(log: Path) -> list[dict[str, Any]]:
    """The judge's lines, once it has run the hidden checks of each patch that it accepted."""
    give_up = time.monotonic() + 1000
    while True:
        lines = verdicts(log)
        accepted = {v["id"] for v in lines if v["event"] == "gp" and v["status"] == "accepted"}
        checked = {v["id"] for v in lines if v["event"] in ("gp_checks", "failed")}
        if accepted <= checked or time.monotonic() > give_up:
            return lines
        time.sleep(1)

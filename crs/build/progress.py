"""Telling the user what is being built and how far it is, and keeping a journal of the builds."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import structlog

from crs import cancellation
from crs.build.cache import Build
from crs.build.workspace.workspace import Workspace
from crs.errors import headline
from crs.model import BuildSpec, BuildVariant

log = structlog.get_logger()

_FIRST_SECONDS = 10
_LATER_SECONDS = 30

How = Literal["script", "replay"]


def describe(spec: BuildSpec) -> str:
    revision = f"commit {spec.commit[:10]}" if spec.commit else "the head"
    count = len(spec.patches)
    patches = f" with {count} patch{'es' * (count > 1)}" * (count > 0)
    return revision + patches + f" for {spec.variant}" * (spec.variant is not BuildVariant.STOCK)


@contextmanager
def reporting(
    workspace: Workspace, means: str, commands: int, seconds: float = 0
) -> Iterator[None]:
    """Log a build that takes long. `commands` and `seconds` are what is expected, if known."""
    what = f"building {describe(workspace.spec)} {means}"
    started, over = time.monotonic(), threading.Event()

    def report() -> None:
        pause = _FIRST_SECONDS
        while not over.wait(pause):
            pause, done = _LATER_SECONDS, workspace.commands_run()
            state = f"{time.monotonic() - started:.0f} s"
            if done:
                state += f", {done}{f' of about {commands}' * (commands >= done)} commands"
            elif seconds:
                state += f", where the first build took {seconds:.0f} s"
            log.info(f"{what}: {state}")

    cancellation.start_thread(report)
    try:
        yield
    finally:
        over.set()


def note(journal: Path, spec: BuildSpec, build: Build, how: How, reason: str = "") -> None:
    """`reason` is why no replay could stand in for the script."""
    entry = {
        "time": round(time.time(), 2),
        "key": build.key,
        "how": how,
        "flavour": spec.variant,
        "commit": spec.commit,
        "patches": len(spec.patches),
        "ok": build.ok,
        "seconds": round(build.seconds, 2),
        "reason": reason,
    }
    with journal.open("a") as file:
        file.write(json.dumps(entry) + "\n")
    verb = "built" if build.ok else "could not build"
    because = f", since {headline(reason)}" if reason else ""
    say = log.info if build.seconds > _FIRST_SECONDS else log.debug
    say(f"{verb} {describe(spec)} by {how} in {build.seconds:.1f} s{because}")

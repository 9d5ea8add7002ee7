"""Logs what is being built and how far it is, and appends each build to `builds.jsonl`."""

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
from crs.domain import BuildSpec, BuildVariant
from crs.errors import headline

log = structlog.get_logger()

_FIRST_SECONDS = 10
_LATER_SECONDS = 30

How = Literal["script", "incremental"]


def describe(spec: BuildSpec) -> str:
    revision = f"commit {spec.commit[:10]}" if spec.commit else "the head"
    revision = "a provisional head" if spec.provisional else revision
    count = len(spec.patches)
    patches = f" with {count} patch{'es' * (count > 1)}" * (count > 0)
    return revision + patches + f" for {spec.variant}" * (spec.variant is not BuildVariant.STOCK)


@contextmanager
def reporting(workspace: Workspace, how: How, commands: int, seconds: float = 0) -> Iterator[None]:
    """Log a build that takes long. `commands` and `seconds` are what is expected, if known."""
    bound = log.bind(detail=describe(workspace.spec), how=how)
    started, over = time.monotonic(), threading.Event()

    def report() -> None:
        pause = _FIRST_SECONDS
        while not over.wait(pause):
            pause, done = _LATER_SECONDS, workspace.commands_run()
            state: dict[str, object] = {"seconds": round(time.monotonic() - started)}
            if done:
                state["commands"] = f"{done}/{commands}" if commands >= done else done
            elif seconds:
                state["first_build_seconds"] = round(seconds)
            bound.info("building", **state)

    cancellation.start_thread(report)
    try:
        yield
    finally:
        over.set()


def record(journal: Path, spec: BuildSpec, build: Build, how: How, reason: str = "") -> None:
    """`reason` is why an incremental build would not do."""
    entry = {
        "time": round(time.time(), 2),
        "key": build.key,
        "how": how,
        "variant": spec.variant,
        "commit": spec.commit,
        "patches": len(spec.patches),
        "ok": build.ok,
        "seconds": round(build.seconds, 2),
        "reason": reason,
    }
    with journal.open("a") as file:
        file.write(json.dumps(entry) + "\n")
    because = f", in full since {headline(reason)}" if reason else ""
    say = log.info if build.seconds > _FIRST_SECONDS else log.debug
    event = "built" if build.ok else "could not build"
    say(event, detail=describe(spec) + because, how=how, seconds=round(build.seconds, 1))

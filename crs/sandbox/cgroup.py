"""A cap on processes that holds for root, whom the kernel exempts from RLIMIT_NPROC.

Each command gets a pids cgroup below this process's own. Its owner holds a lock on it, so any later
command can tell that it is left over, even from a killed process, and remove it.
"""

import fcntl
import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = "crs-sandbox-"
_CONTROLLERS = "cgroup.subtree_control"


@cache
def own() -> Path | None:
    """This process's cgroup, in whichever hierarchy counts processes, if it may be written."""
    try:
        return _find(
            Path("/proc/self/cgroup").read_text(), Path("/proc/self/mountinfo").read_text()
        )
    except OSError:
        return None


def _find(memberships: str, mounts: str) -> Path | None:
    rows = [line.split(":", 2) for line in memberships.splitlines()]
    places = {name: Path(place) for _, names, place in rows for name in names.split(",")}
    for line in mounts.splitlines():
        _, _, _, root, mounted, *_, kind, _, options = line.split(" ")
        if kind == "cgroup" and "pids" in options.split(","):
            place = places.get("pids")
        else:
            place = places.get("") if kind == "cgroup2" and "pids" not in places else None
        if place and place.is_relative_to(root) and ".." not in place.parts:
            folder = mounted / place.relative_to(root)
            if os.access(folder, os.W_OK):
                return folder
    return None


@contextmanager
def capped(tasks: int) -> Iterator[Path | None]:
    """Gives the file to which a process with one thread writes 0 to enter, or None if none can."""
    with ExitStack() as stack:
        stack.callback(sweep)
        entrance = None
        if parent := own():
            with suppress(OSError):
                entrance = _make(parent, tasks, stack)
        yield entrance


def _make(parent: Path, tasks: int, stack: ExitStack) -> Path:
    unified = (parent / _CONTROLLERS).exists()
    group = parent / f"{_PREFIX}{uuid.uuid4().hex[:12]}"
    with _locked(parent, fcntl.LOCK_SH):
        if unified:
            (parent / _CONTROLLERS).write_text("+pids")
        group.mkdir()
        stack.enter_context(_locked(group, fcntl.LOCK_EX))
    # The limit lies one level above the command, which could mount its own cgroup and lift it.
    (group / "command").mkdir()
    for folder in (group, group / "command") if unified else ():
        # No other kind may lie below a cgroup that holds processes itself.
        (folder / "cgroup.type").write_text("threaded")
    (group / "pids.max").write_text(str(tasks))
    # Moving a thread is quick, while moving a process waits for every core.
    return group / "command" / ("cgroup.threads" if unified else "tasks")


def sweep() -> None:
    """Remove the cgroups that nobody holds. The kernel keeps those that still have a process."""
    if not (parent := own()):
        return
    with suppress(OSError), _locked(parent, fcntl.LOCK_EX | fcntl.LOCK_NB):
        for group in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError), _locked(group, fcntl.LOCK_EX | fcntl.LOCK_NB):
                for folder, _, _ in os.walk(group, topdown=False):
                    Path(folder).rmdir()
        # While it shares out a controller, it could have no children but threaded ones.
        if (parent / _CONTROLLERS).exists() and not any(p.is_dir() for p in parent.iterdir()):
            (parent / _CONTROLLERS).write_text("-pids")


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)

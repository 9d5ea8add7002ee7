"""Checks that this machine has the programs and kernel features that a run needs."""

import os
import shutil
from pathlib import Path

from crs import process
from crs.domain import Record
from crs.errors import BrokenEnvironment
from crs.sandbox import bubblewrap, bubblewrap_mounts, cgroup, docker


class Check(Record):
    """The outcome of one check, for the user. A run logs a failed one that is `notable`."""

    name: str
    ok: bool
    detail: str
    remedy: str = ""
    required: bool = True
    notable: bool = False


def _program(name: str, package: str, purpose: str, *, required: bool = True) -> Check:
    path = shutil.which(name)
    return Check(
        name=name,
        ok=path is not None,
        detail=path or f"not found; it {purpose}",
        remedy=f"Run `sudo apt-get install {package}`.",
        required=required,
    )


def in_sandbox(program: str, package: str, purpose: str, *, required: bool = True) -> Check:
    """The local sandbox has a `PATH` of its own, and sees only the system's folders."""
    check = _program(program, package, purpose, required=required)
    found = shutil.which(program, path=bubblewrap_mounts.SYSTEM_PATH)
    real = Path(found).resolve() if found else None
    if real and any(map(real.is_relative_to, bubblewrap_mounts.SYSTEM_FOLDERS)):
        return check.replace(ok=True, detail=found)
    if real or check.ok:
        return check.replace(ok=False, detail=f"the sandbox cannot use {real or check.detail}")
    return check


def common_checks() -> list[Check]:
    return [
        _program("git", "git", "reads the history"),
        _program("ccache", "ccache", "makes rebuilds quick", required=False),
    ]


def sandbox_checks() -> list[Check]:
    """What the local sandbox needs, whatever the platform."""
    return [_bubblewrap(), process_cap()]


def process_cap() -> Check:
    check = Check(
        name="process cap", ok=True, detail="by RLIMIT_NPROC", required=False, notable=True
    )
    if os.getuid():
        return check
    with cgroup.capped(1) as entrance:
        if entrance:
            return check.replace(detail=f"by a cgroup in {cgroup.own()}")
    return check.replace(
        ok=False,
        detail="root can make no pids cgroup here, so processes are only counted each second",
        remedy="Run crs as another user, or mount /sys/fs/cgroup writable.",
    )


def _bubblewrap() -> Check:
    found = _program("bwrap", "bubblewrap", "isolates the challenge's code")
    if not found.ok:
        return found
    done = process.run([*bubblewrap.isolation(), "/bin/true"], process.Limits(30))
    if done.ok:
        return found
    return found.replace(
        ok=False,
        detail=done.tail(1),
        remedy="It needs unprivileged user namespaces. On Ubuntu 24.04 and later, install "
        "apparmor-profiles and run `sudo apparmor_parser --replace "
        "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict`. In a container, run it "
        "privileged.",
    )


def docker_checks() -> list[Check]:
    try:
        detail, ok = f"version {docker.connect().version()['Version']}", True
    except BrokenEnvironment as error:
        detail, ok = str(error), False
    remedy = "Start one, or set DOCKER_HOST."
    return [
        _program("docker", "docker.io", "is what --sandbox docker calls", required=False),
        Check(name="Docker engine", ok=ok, detail=detail, remedy=remedy),
    ]

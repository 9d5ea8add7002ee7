"""The kernel's cap on processes. Nothing here starts more than a few dozen."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from crs.process import Limits
from crs.sandbox import cgroup, protocol
from crs.sandbox.bubblewrap import LocalSandbox
from crs.sandbox.host_checks import process_cap
from crs.sandbox.protocol import Command
from tests.kit import wait_for

FORKS = """
#include <stdio.h>
#include <unistd.h>
int main(void) {
    int made = 0;
    for (pid_t child; made < 60 && (child = fork()) >= 0; made++)
        if (!child) pause();
    printf("%d", made);
}
"""
HOLDER = """
import sys
from crs.sandbox import cgroup
with cgroup.capped(5) as entrance:
    print(entrance, flush=True)
    sys.stdin.read()
"""


@pytest.mark.skipif(not process_cap().ok, reason="root has no cgroup here")
def test_the_kernel_refuses_a_fork_past_the_cap_whoever_runs_it(kit, monkeypatch):
    for name in ("out", "work"):
        (kit.root / name).mkdir(exist_ok=True)
    subprocess.run(["clang", "-xc", "-", "-o", kit.root / "out/forks"], input=FORKS.encode())
    sandbox, command = LocalSandbox(kit.root), Command("custom", ("/out/forks",), Limits(60))
    assert sandbox.run(kit.root, command).text == "60"
    monkeypatch.setattr(protocol, "HARNESS_PROCESS_LIMIT", 20)
    assert 0 < int(sandbox.run(kit.root, command).text) < 20


@pytest.mark.skipif(bool(os.getuid()) or not process_cap().ok, reason="it needs root's cgroup")
def test_a_killed_process_leaves_no_cgroup_and_a_live_one_keeps_its_own():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder:
        entrance = Path(holder.stdout.readline().strip())
        cgroup.sweep()
        assert entrance.is_file()
        holder.kill()
    wait_for(lambda: cgroup.sweep() or not entrance.parents[1].exists())


@pytest.mark.parametrize(
    ("memberships", "mount", "expected"),
    [
        ("8:pids:/a\n0::/b\n", "/ {} rw - cgroup cgroup rw,pids", "a"),
        ("8:pids:/a\n0::/b\n", "/ {} rw - cgroup2 cgroup2 rw", None),
        ("0::/b\n", "/ {} rw shared:4 - cgroup2 cgroup2 rw,nsdelegate", "b"),
        ("8:pids:/docker/c/a\n", "/docker/c {} rw - cgroup cgroup rw,pids", "a"),
        ("0::/../b\n", "/ {}/a rw - cgroup2 cgroup2 rw", None),
    ],
)
def test_the_cgroup_is_never_one_outside_our_own(tmp_path, memberships, mount, expected):
    for name in "ab":
        (tmp_path / name).mkdir()
    found = cgroup._find(memberships, f"30 20 0:25 {mount.format(tmp_path)}\n")
    assert found == (expected and tmp_path / expected)

"""The guard that keeps PostgreSQL to one instance, around a stand-in that logs its signals."""

import os
import subprocess
import time

import pytest

from tests.deploy.stack import ROOT

BIN = ROOT / "deploy/bin"
SERVER = """
trap 'echo "$0 stopped" >>events; exit 0' INT
trap 'echo "$0 aborted" >>events; exit 1' QUIT
echo "$0 started" >>events
while :; do sleep 0.05; done
"""


class Holders:
    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, name, seconds=60):
        holder = subprocess.Popen(
            [BIN / "crs-lease", "lease", "sh", "-c", SERVER, name],
            cwd=self.folder,
            env={
                "PATH": f"{BIN}:{os.environ['PATH']}",
                "LEASE_SECONDS": str(seconds),
                "TMPDIR": str(self.folder),
            },
            stdout=subprocess.PIPE,
            text=True,
        )
        self.started.append(holder)
        return holder

    def events(self, count):
        path, deadline = self.folder / "events", time.monotonic() + 30
        while not path.exists() or len(lines := path.read_text().splitlines()) < count:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return lines


@pytest.fixture
def holders(tmp_path):
    holders = Holders(tmp_path)
    yield holders
    for holder in holders.started:
        holder.terminate()
        holder.communicate()


def test_a_second_waits_until_the_first_has_stopped(holders):
    first = holders.start("first")
    holders.events(1)
    assert "waiting for the holder" in holders.start("second").stdout.readline()
    first.terminate()
    assert first.wait() == 0
    assert holders.events(3) == ["first started", "first stopped", "second started"]


def test_of_many_that_start_together_one_runs(holders):
    for name in "abcd":
        holders.start(name)
    (event,) = holders.events(1)
    for name, holder in zip("abcd", holders.started, strict=True):
        if event != f"{name} started":
            assert "waiting for the holder" in holder.stdout.readline()
    assert holders.events(1) == [event]


def test_a_holder_that_finds_a_successor_aborts(holders, tmp_path):
    holder = holders.start("first")
    holders.events(1)
    (tmp_path / "lease/2").mkdir()
    assert holder.wait() == 1
    assert holders.events(2) == ["first started", "first aborted"]


def test_an_unwritable_folder_is_an_error(holders, tmp_path):
    (tmp_path / "lease").touch()
    holder = holders.start("first")
    assert holder.wait() == 1
    assert "cannot write to lease" in holder.stdout.read()


@pytest.mark.slow
def test_a_killed_holder_is_replaced_after_a_whole_lease(holders):
    first = holders.start("first", seconds=4)
    holders.events(1)
    holders.start("second", seconds=4)
    time.sleep(6)
    assert holders.events(1) == ["first started"]
    first.kill()
    first.wait()
    killed = time.monotonic()
    assert holders.events(3) == ["first started", "first aborted", "second started"]
    assert time.monotonic() - killed > 3


@pytest.mark.slow
def test_a_holder_that_cannot_write_aborts_before_its_lease_ends(holders, tmp_path):
    holder = holders.start("first", seconds=6)
    holders.events(1)
    (tmp_path / "lease/1").rename(tmp_path / "gone")
    began = time.monotonic()
    assert holder.wait() == 1
    assert time.monotonic() - began < 6
    assert holders.events(2) == ["first started", "first aborted"]

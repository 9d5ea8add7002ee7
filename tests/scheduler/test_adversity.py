"""Runs that meet bad harnesses, a full disk, the deadline and Ctrl-C."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from crs import process
from crs.domain import MAX_POV_BYTES
from crs.errors import BadInput, Stopped
from crs.scheduler import clock
from tests.kit import OVERFLOW, crs, processes_naming, read_report, start, wait_for

# One program plays each harness, by its name. What it eats and forks is bounded.
HARNESSES = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
extern char *program_invocation_short_name;
int handle(const unsigned char *data, size_t size);
static int is(const char *name) { return !strcmp(program_invocation_short_name, name); }
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    static char noise[1 << 16];
    static int calls;
    calls++;
    if (is("crashes"))
        *(volatile int *)8 = 0;
    if (is("floods"))
        fwrite(noise, 1, sizeof noise, stderr);
    if (is("leaks"))
        *(volatile char *)malloc(16) = 0;
    if (is("eats") && calls > 1 && calls < 500)
        memset(malloc(1 << 20), 1, 1 << 20);
    if (is("forks") && calls < 4 && !fork())
        for (setsid(), close(1), close(2);;)
            pause();
    if (is("works"))
        handle(data, size);
    return 0;
}
"""
NAMES = ("eats", "floods", "leaks", "forks", "crashes", "works")


def on_a_small_disk(folder, megabytes, *argv):
    """Starts a command that alone sees a small tmpfs at `folder`. It stays until input ends."""
    folder.mkdir()
    script = f'mount -t tmpfs -o size={megabytes}m small "$0" && "$@"; echo "ended $?"; cat'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        ["unshare", "-Urm", "sh", "-c", script, folder, *argv], text=True, **pipes
    )


def test_a_full_disk_is_named_and_room_is_left_for_a_last_word(tmp_path):
    code = """if True:
        import sqlite3, sys
        from pathlib import Path
        from crs.errors import BrokenEnvironment
        from crs.store.disk_space import reserving_space
        folder = Path(sys.argv[1])
        try:
            with reserving_space(folder):
                database = sqlite3.connect(folder / "db", isolation_level=None)
                database.execute("CREATE TABLE t (body)")
                while True:
                    database.execute("INSERT INTO t VALUES (zeroblob(100000))")
        except BrokenEnvironment as error:
            (folder / "report").write_bytes(bytes(1 << 20))
            print(error)"""
    disk = tmp_path / "disk"
    with on_a_small_disk(disk, 6, sys.executable, "-c", code, disk) as child:
        out, err = child.communicate()
    assert out.startswith(f"no space is left for {disk};"), err


@pytest.mark.slow
def test_a_run_whose_disk_fills_up_says_so_and_leaves_its_report(kit):
    kit.plant()
    disk = kit.folder / "disk"
    command = ["run", kit.root, "--out", disk / "out", "--sandbox", "local", "--jobs", "1"]
    with on_a_small_disk(disk, 64, sys.executable, "-m", "crs", *command) as child:
        assert any("built the head" in line for line in child.stderr)
        inside = Path(f"/proc/{child.pid}/root{disk}")
        with suppress(OSError), (inside / "filler").open("wb", buffering=0) as filler:
            for _ in range(64):
                filler.write(bytes(1 << 20))
        ended = child.stdout.readline()
        report = read_report(inside / "out")
        err = child.communicate()[1]
    assert (ended, report["status"]) == ("ended 1\n", "failed")
    # A failed stage may free enough for the run to try it again.
    assert re.search(r"(?m)^crs: ([\w ]+ keeps failing: )?no space is left for ", err)
    assert "Traceback" not in err
    assert "BrokenEnvironment" not in err
    assert not processes_naming(disk)


@pytest.mark.slow
def test_the_one_good_harness_goes_on_among_bad_ones(kit):
    guilty = kit.plant()
    kit.write("src/harness.c", HARNESSES)
    kit.write("src/corpus/seed", OVERFLOW.decode())
    links = "".join(f"ln -f /out/harness /out/{name}\n" for name in NAMES)
    kit.write("container_scripts/cp_build", f"#!/bin/sh -e\nmake -s -f /src/Makefile\n{links}")
    kit.describe(
        harnesses={
            f"id_{number}": {"name": name, "source": "src/harness.c", "binary": f"out/{name}"}
            for number, name in enumerate(NAMES, 1)
        }
    )
    options = ["--jobs", "1", "--stop-after", "1", "--time", "30m"]
    done, report = kit.run(options=options, env={"CRS_MEMORY_MB": "400", "CRS_FUZZ_SLICE": "8"})
    assert done.returncode == 4  # A harness was left out.
    found = {f["harness"]: (f["commit"] or f["commit_reason"]) for f in report["findings"]}
    assert found == {"id_6": guilty}
    assert [f["gp_status"] for f in report["findings"] if f["commit"]] == ["accepted"]
    assert [s["harness"] for s in report["fuzzing"] if not s["stretches"]] == ["id_5"]
    assert "harness crashes: it crashes in its set-up" in done.stderr
    assert re.search(r"(?s)round failed:\sthe fuzzer ran out of memory.*?harness=id_1", done.stderr)
    assert not processes_naming("/out/forks")


@pytest.mark.slow
def test_ctrl_c_during_a_build_that_ignores_it(kit):
    kit.plant()
    word, out = uuid.uuid4().hex, kit.folder / "out"
    script = f"#!/bin/sh\ntrap '' INT TERM\nsetsid sh -c 'sleep 600; : {word}' &\nsleep 600\n"
    kit.write("container_scripts/cp_build", script)
    with start("run", kit.root, "--out", out, "--jobs", "1", process_group=0) as child:
        wait_for(lambda: processes_naming(word), 300)
        # A terminal sends it to the whole group, and people press it twice.
        for _ in range(2):
            os.killpg(child.pid, signal.SIGINT)
            time.sleep(0.05)
        err = child.communicate()[1]
    assert (child.returncode, read_report(out)["status"]) == (130, "interrupted")
    assert "Traceback" not in err
    wait_for(lambda: not processes_naming(word))
    assert not (out / "scratch/workspaces").exists()


def test_the_deadline_ends_the_opening_of_a_challenge(monkeypatch):
    monkeypatch.setattr(clock, "_OPENING_SECONDS", 0)
    with pytest.raises(BadInput, match="--time ran out"), clock.opening_in_time(1, 0):
        process.run(["sleep", "600"], process.Limits(600))
    # With time left, what cancelled it was something else.
    with pytest.raises(Stopped), clock.opening_in_time(3600, time.monotonic()):
        process.run(["true"], process.Limits(600))


def test_a_pov_past_the_limit_is_refused_before_any_work(kit):
    kit.repo.filler(1)
    (kit.folder / "pov").write_bytes(bytes(MAX_POV_BYTES + 1))
    options = ["--out", kit.folder / "out", "--sandbox", "Local", "--pov", kit.folder / "pov"]
    done = crs("run", kit.root, *options)
    assert (done.returncode, "is larger than 2 MiB" in done.stderr) == (2, True)
    assert not (kit.folder / "out").exists()

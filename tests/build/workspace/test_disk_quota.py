"""A whole run on a small disk, which one of its two fuzzers keeps filling."""

import sys
from pathlib import Path

import pytest

from tests.kit import OVERFLOW, read_report
from tests.scheduler.test_adversity import on_a_small_disk

HARNESSES = """\
#include <stdio.h>
#include <string.h>
extern char *program_invocation_short_name;
int handle(const unsigned char *data, size_t size);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    static char noise[1 << 16];
    static FILE *log;
    if (strcmp(program_invocation_short_name, "fills"))
        handle(data, size);
    else
        fwrite(noise, 1, sizeof noise, log = log ? log : fopen("/work/log", "a"));
    return 0;
}
"""


@pytest.mark.slow
def test_the_other_harness_goes_on(kit):
    guilty = kit.plant()
    kit.write("src/harness.c", HARNESSES)
    kit.write("src/corpus/seed", OVERFLOW.decode())
    build = "#!/bin/sh -e\nmake -s -f /src/Makefile\nln -f /out/harness /out/fills\n"
    kit.write("container_scripts/cp_build", build)
    kit.describe(
        harnesses={
            f"id_{number}": {"name": name, "source": "src/harness.c", "binary": f"out/{name}"}
            for number, name in enumerate(("fills", "harness"), 1)
        }
    )
    disk = kit.folder / "disk"
    command = ["env", "CRS_VERIFY_FUZZ_TIME=1", "CRS_MINIMISE_TIME=1", sys.executable, "-m", "crs"]
    command += ["run", kit.root, "--out", disk / "out", "--sandbox", "local", "--jobs", "1"]
    with on_a_small_disk(disk, 256, *command, "--stop-after", "1") as child:
        ended = next(line for line in child.stdout if line.startswith("ended "))
        report = read_report(Path(f"/proc/{child.pid}/root{disk}/out"))
        err = child.communicate()[1]
    assert (ended, report["status"]) == ("ended 0\n", "finished"), err
    assert [(f["commit"], f["gp_status"]) for f in report["findings"]] == [(guilty, "accepted")]
    assert ["filled the disk" in each["problem"] for each in report["fuzzing"]] == [True, False]

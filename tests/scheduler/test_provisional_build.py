"""Whole second runs, which fuzz a new head before the script has built it."""

import json
from contextlib import closing

import pytest

from crs.domain import FuzzStats, Run
from crs.findings.incomplete_run import gaps
from crs.store.records import Store
from tests.kit import OVERFLOW, SAFE, UNSAFE, read_report, start, wait_for

# What it reads with an empty environment escapes the tracer.
SCRIPT = """\
#!/bin/sh
set -e
size=$(env -i cat /src/lib/size.txt)
$CC -g -fsanitize=address,fuzzer -DSIZE=$size /src/lib/lib.c /src/harness.c -o /out/harness
"""


def move_head(kit, code, size):
    """After a first run whose build took long. Its seeds overflow four bytes and eight."""
    kit.write("container_scripts/cp_build", SCRIPT)
    first = {"lib.c": SAFE.replace("malloc(8)", "malloc(SIZE)"), "size.txt": "8"}
    seeds = {"corpus/short": OVERFLOW[:8], "corpus/long": OVERFLOW}
    kit.repo.git("branch", "crs-base", kit.repo.commit(first | seeds))
    kit.run(b"a")
    (file,) = kit.folder.glob("out/scratch/builds/*/build.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"seconds": 100}))
    return kit.repo.commit({"lib.c": code.replace("malloc(8)", "malloc(SIZE)"), "size.txt": size})


@pytest.mark.slow
@pytest.mark.parametrize(("code", "size"), [(UNSAFE, "8"), (SAFE, "4")], ids=["has", "lacks"])
def test_a_new_bug_is_proved_whether_the_provisional_build_has_it_or_not(kit, code, size):
    head = move_head(kit, code, size)
    options = ["--jobs", "1", "--fail-on-finding", "--stop-after", "1"]
    done, report = kit.run(options=options, env={"CRS_PATCH_MAKERS": "reversal"})
    (finding,) = report["findings"]
    assert (done.returncode, finding["commit"], finding["vd_status"]) == (3, head, "accepted")
    lines = (kit.folder / "out/scratch/builds.jsonl").read_text().splitlines()
    provisional, script, *_ = map(json.loads, lines[1:])
    assert "-provisional" in provisional["key"]
    assert (script["how"], script["commit"]) == ("script", None)


@pytest.mark.slow
def test_a_crash_of_the_provisional_build_alone_is_no_finding(kit):
    move_head(kit, UNSAFE, "size")
    out = kit.folder / "out"
    with start("run", kit.root, "--out", out, "--sandbox", "local", "--jobs", "1") as process:
        try:
            wait_for(lambda: "no replay shows a crash" in (out / "run.log").read_text(), 600)
        finally:
            process.terminate()
            process.communicate()
    assert read_report(out)["findings"] == []


@pytest.mark.slow
def test_a_head_that_the_script_cannot_build_is_an_error(kit):
    move_head(kit, UNSAFE, "undeclared")
    done, report = kit.run(options=["--jobs", "1"])
    assert done.returncode == 2
    assert "does not build at its head" in done.stderr
    assert report["fuzzing"][0]["provisional_executions"]


@pytest.mark.parametrize(("provisional", "complete"), [(950, False), (900, True)])
def test_inputs_on_a_provisional_build_are_no_all_clear(tmp_path, provisional, complete):
    stats = FuzzStats(harness="h", executions=1000, provisional_executions=provisional)
    with closing(Store.in_folder(tmp_path)) as store, store.write() as records:
        records.fuzz_stats.put(stats)
        run = Run(cp_name="", heads={}, embedded_judge=True, sandbox="local")
        missed = gaps(records, run, {"h": "h"}, searching=True)
    assert (not missed) == complete

"""Builds, tests and harnesses that misbehave. Shell scripts play them, within small bounds."""

import hashlib
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from crs.build.replay.run import interpret
from crs.domain import HEAD, BuildSpec, BuildVariant
from crs.platforms.engine import FuzzRound
from crs.platforms.native.engine import LibFuzzer
from crs.process import OUTPUT_LIMIT
from crs.sandbox import bubblewrap, cgroup, protocol
from tests.build.journal import journal
from tests.kit import SANITIZERS, processes_naming, wait_for

# The compiler's cache is the one folder that outlasts a workspace.
COUNT = "echo >>/crs/ccache/runs; run=$(wc -l </crs/ccache/runs)"
REPORT = "==1==ERROR: AddressSanitizer: SEGV\\n    #0 0x1 in f /src/lib/f.c:1\\nSUMMARY: A: SEGV\\n"


def with_scripts(kit, build="", tests="", harness="", **settings):
    kit.repo.filler(1)
    kit.write("src/harness.sh", f"#!/bin/bash\n{harness}\n")
    kit.write(
        "container_scripts/cp_build",
        f"#!/bin/bash\ninstall /src/harness.sh /out/harness\n{build}\n",
    )
    kit.write("container_scripts/cp_tests", f"#!/bin/bash\n{tests}\n")
    return kit.builds(**settings)


def runs(builds):
    return len((builds.config.ccache / "runs").read_text())


def test_a_build_that_fails_once_is_tried_again(kit):
    with with_scripts(kit, build=f"{COUNT}; ((run > 1))") as builds:
        assert (builds.build(HEAD).ok, runs(builds)) == (True, 2)


@pytest.mark.parametrize(("said", "tries"), [("no luck", 2), ("f.c:1:2: error: no such name", 1)])
def test_a_build_that_always_fails_is_not_tried_for_ever(kit, said, tries):
    with with_scripts(kit, build=f"{COUNT}; echo '{said}'; false") as builds:
        assert all(said in builds.build(HEAD).problem for _ in range(2))
        assert runs(builds) == tries


def test_a_fuzzing_build_that_hangs_is_waited_for_only_once(kit):
    with with_scripts(kit, build="sleep 600", build_timeout=0.2) as builds:
        spec = BuildSpec(variant=BuildVariant.FUZZ)
        builds.build(spec)
        built = journal(kit)
        assert "timed out" in builds.build(spec).problem
        assert journal(kit) == built


def test_a_check_of_inputs_gives_up_on_a_harness_that_crashes_on_nothing(kit):
    harness = f"""
        [[ $* =~ -artifact_prefix=([^ ]*) ]] || exit 0
        touch "${{BASH_REMATCH[1]}}crash-{hashlib.sha1(b"").hexdigest()}"; exit 1"""
    fuzz_round = FuzzRound("id_1", 3000, seeds=[b"a"], mutate=False)
    with with_scripts(kit, harness=harness) as builds, builds.built(HEAD) as workspace:
        assert "the fuzzer exited with code 1" in LibFuzzer().fuzz(workspace, fuzz_round).problem


def test_a_leak_counts_only_where_it_is_listed():
    log = (Path(__file__).parents[1] / "crash/logs/lsan_leak.txt").read_text()
    output = f"{log}\nlibfuzzer exit=1\n"
    assert interpret(output, "", SANITIZERS).clean
    assert interpret(output, "", {"id_1": "LeakSanitizer"}).sanitizers == ("id_1",)


def test_a_report_is_found_behind_a_flood(kit):
    flood = f"head -c {OUTPUT_LIMIT + (1 << 20)} /dev/zero >&2; printf '\\n{REPORT}' >&2; exit 1"
    with with_scripts(kit, harness=flood) as builds:
        replays = [r for count in (1, 2) for r in builds.replay(HEAD, "id_1", [b"a"] * count)]
    assert [replay.sanitizers for replay in replays] == [("id_3",)] * 3


@pytest.mark.parametrize(
    "eat",
    [
        "head -c 60M /dev/zero >/tmp/big",
        "head -c 60M /dev/zero >/dev/shm/big",
        "dd if=/dev/zero bs=60M count=1 | sleep 600",
    ],
    ids=["tmp", "shm", "heap"],
)
def test_a_harness_that_eats_memory_is_ended(kit, eat):
    with with_scripts(kit, harness=f"{eat}; sleep 600", memory_mb=40) as builds:
        assert "ran out of memory" in builds.replay(HEAD, "id_1", [b"a"])[0].reason


ON_A_SMALL_DISK = """
import shutil, sys
from pathlib import Path
from crs.domain import HEAD
from tests.build.test_misbehaving import with_scripts
from tests.kit import Kit
disk = Path(sys.argv[1])
with with_scripts(Kit(disk), harness='source "${@: -1}"') as builds:
    builds.build(HEAD)
    (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - (32 << 20)))
    for script in sys.argv[2:]:
        (replay,) = builds.replay(HEAD, "id_1", [script.encode()])
        room = shutil.disk_usage(disk).free >> 20
        print("=", "filled the disk" in replay.reason, replay.clean, room > 24)
"""


def test_a_harness_that_fills_the_disk_is_ended_and_its_files_go(tmp_path):
    filled, spared = "= True False True", "= False True True"
    cases = [
        ("cat /dev/zero >/work/big", filled),
        ("for n in {1..20}; do head -c 1M /dev/zero >/out/$n; done; sleep 600", filled),
        ("head -c 4M /dev/zero >/work/modest", spared),
        ("head -c 8M /dev/zero >/work/more", "= False True False"),
        ("head -c 8M /dev/zero >/work/and-more", filled),
        ("true", spared),
    ]
    mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=64m small "$0" && "$@"']
    argv = [*mount, tmp_path, sys.executable, "-c", ON_A_SMALL_DISK, tmp_path]
    done = subprocess.run(
        [*argv, *(script for script, _ in cases)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    said = [line for line in done.stdout.splitlines() if line.startswith("= ")]
    assert said == [expected for _, expected in cases], done.stderr


def test_a_harness_that_only_speaks_of_a_full_disk_does_not_end_the_run(kit):
    with with_scripts(kit, harness="echo >/dev/full; exit 77") as builds:
        assert "No space left" in builds.replay(HEAD, "id_1", [b"a"])[0].reason


def test_a_harness_that_forks_is_ended_with_all_its_children(kit, monkeypatch):
    word = uuid.uuid4().hex
    forks = f"for _ in {{1..40}}; do (exec -a {word} sleep 600) & done; wait"
    with with_scripts(kit, harness=forks) as builds, builds.built(HEAD) as workspace:
        # Only the count is left, which is all that holds root back where it has no cgroup.
        monkeypatch.setattr(bubblewrap, "_process_cap", lambda _: [])
        monkeypatch.setattr(cgroup, "own", lambda: None)
        monkeypatch.setattr(protocol, "HARNESS_PROCESS_LIMIT", 20)
        assert workspace.run_pov(b"a", "id_1").ending == "started too many processes"
    wait_for(lambda: not processes_naming(word))


def test_a_child_that_a_harness_leaves_behind_does_not_hold_up_the_fuzzer(kit):
    harness = "setsid sleep 3000 & printf '#7\\tDONE cov: 1\\n'"
    with with_scripts(kit, harness=harness) as builds, builds.built(HEAD) as workspace:
        result = LibFuzzer().fuzz(workspace, FuzzRound("id_1", 3000))
    assert (result.problem, result.progress.executions) == ("", 7)


def test_ten_thousand_crashes_of_one_bug_leave_a_few_inputs(kit):
    harness = f"""
        [[ $* =~ -artifact_prefix=([^ ]*) ]] || exit 0
        printf '#1\\tINITED cov: 1\\n'
        for ((n = 0; n < 10000; n++)); do
            printf -v file '%scrash-%040d' "${{BASH_REMATCH[1]}}" $n
            ((n < 200)) && echo $n >$file
            printf '{REPORT}Test unit written to %s\\n' $file
        done"""
    announced = []
    fuzz_round = FuzzRound("id_1", 300, on_crash=lambda *crash: announced.append(crash))
    with with_scripts(kit, harness=harness) as builds, builds.built(HEAD) as workspace:
        result = LibFuzzer().fuzz(workspace, fuzz_round)
    (kept,) = result.crashes.values()
    assert (result.progress.crashes, len(announced)) == (10_000, 1)
    assert 0 < len(kept) < 10

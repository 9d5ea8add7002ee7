"""`crs run` as a user starts it."""

import re
import signal
import socket
import subprocess

import pytest

from tests.kit import (
    GUARD,
    INCLUDES,
    OVERFLOW,
    SAFE,
    UNSAFE,
    crs,
    processes_naming,
    read_report,
    read_verdicts,
    snapshot,
    start,
    wait_for,
)


def statuses(report):
    return {f["commit"]: (f["vd_status"], f["gp_status"]) for f in report["findings"]}


def test_the_bundled_challenge(tmp_path):
    challenge, out = tmp_path / "a challenge é", tmp_path / "the results %s"
    assert crs("demo", challenge).returncode == 0
    before = snapshot(challenge)
    command = ["run", challenge, "--out", out, "--no-llm", "--stop-after", "2", "--time", "8m"]
    done = crs(*command)
    assert done.returncode == 0
    assert "sandbox=local" in done.stderr

    def git(*args):
        return subprocess.run(
            ["git", *args], cwd=challenge / "src/pantry", capture_output=True, text=True, check=True
        ).stdout

    report = read_report(out)
    assert (report["schema"], report["cp_name"], report["status"]) == (1, "Pantry", "finished")
    blamed = {
        git("log", "-1", "--format=%s", f["commit"]).strip(): f["sanitizer"]
        for f in report["findings"]
    }
    assert blamed == {"Ignore letter case in keys": "id_1", "Add COUNT": "id_2"}
    assert list(statuses(report).values()) == [("accepted", "accepted")] * 2
    for finding in report["findings"]:
        assert (out / finding["pov"]).stat().st_size > 0
        assert "AddressSanitizer" in (out / finding["pov"]).with_name("report.txt").read_text()
        git("apply", "--check", out / finding["patch"])
        assert f"findings/{finding['id']}" in done.stdout
    assert snapshot(challenge) == before
    assert not processes_naming(out)

    assert crs(*command, "--fail-on-finding").returncode == 3
    assert statuses(read_report(out)) == statuses(report)
    verdicts = read_verdicts(out / "judge.log")
    assert len({v["id"] for v in verdicts}) == 4
    assert verdicts[-1]["tally"]["inaccurate"] == 0


def test_two_bugs_that_crash_on_one_line_stay_two(kit):
    guards = "".join(
        GUARD.replace("8", f"8 && data[1] == '{kind}'") + "    first = 0;\n" for kind in "ab"
    )
    code = SAFE.replace(
        GUARD, "    if (data[1] != 'a' && data[1] != 'b')\n        return 0;\n" + guards
    )
    kit.repo.commit({"lib.c": code})
    one = kit.repo.commit({"lib.c": ("8 && data[1] == 'a'", "800 && data[1] == 'a'")})
    two = kit.repo.commit({"lib.c": ("8 && data[1] == 'b'", "800 && data[1] == 'b'")})
    _, report = kit.run(b"Ca" * 8, b"Cb" * 6)
    assert statuses(report) == {one: ("accepted", "accepted"), two: ("accepted", "accepted")}


def test_one_bug_that_fires_two_sanitizers_is_one(kit):
    code = (
        INCLUDES
        + """
static int near(char *table, size_t at) { return table[at]; }
static int far(char *table, size_t at) { return table[at << 36]; }
int handle(const unsigned char *data, size_t size)
{
    char *table;
    int value;

    if (size < 2)
        return 0;
    if (data[1] != 0)
        return data[1];
    table = calloc(1, 8);
    value = data[0] == 'F' ? far(table, data[1]) : near(table, data[1]);
    free(table);
    return value;
}
"""
    )
    kit.repo.commit({"lib.c": code})
    guilty = kit.repo.commit({"lib.c": ("data[1] != 0", "data[1] > 50")})
    done, report = kit.run(b"N\x09", b"F\x09")
    assert "is the same bug as" in done.stderr
    assert statuses(report) == {guilty: ("accepted", "accepted")}
    assert len(report["findings"]) == len(list((kit.folder / "out/findings").iterdir())) == 1


@pytest.mark.slow
def test_a_second_route_to_a_bug_is_not_a_second_finding(kit):
    guilty = kit.plant()
    kit.repo.commit({"lib.c": ("data[0] != 'C'", "(data[0] | 32) != 'c'")})
    _, report = kit.run(b"c" * 9, OVERFLOW)
    assert statuses(report) == {guilty: ("accepted", "accepted")}


@pytest.mark.slow
def test_a_crash_that_another_bugs_patch_fixes_is_reported_and_not_submitted(kit):
    guilty = kit.plant()
    helper = "void stash(const void *d, size_t n) { memcpy(calloc(1, 8), d, n); }\n"
    kit.repo.commit({"lib.c": ("int handle", helper + "int handle")})
    later = kit.repo.commit(
        {
            "lib.c": (
                "    buffer = m",
                "    if (data[1] == 's')\n        stash(data, size);\n    buffer = m",
            )
        }
    )
    assert statuses(kit.run(OVERFLOW)[1]) == {guilty: ("accepted", "accepted")}
    done, report = kit.run(b"Cs" * 6)
    assert statuses(report) == {guilty: ("accepted", "accepted"), later: (None, None)}
    assert "may count as a duplicate" in done.stdout


@pytest.mark.slow
def test_minimising_does_not_move_the_blame_to_a_harmless_commit(kit):
    kit.write("src/test/cases", "Za 0\n")
    kit.repo.commit({"lib.c": SAFE.replace("size < 2", "size < 12")})
    guilty = kit.repo.commit({"lib.c": (GUARD, "")})
    kit.repo.commit({"lib.c": ("size < 12", "size < 2")})
    _, report = kit.run(b"C" + b"x" * 13, b"C" + b"y" * 20, b"C" + b"z" * 30)
    assert statuses(report) == {guilty: ("accepted", "accepted")}
    assert (kit.folder / "out" / report["findings"][0]["pov"]).stat().st_size == 12


@pytest.mark.slow
def test_a_harness_that_was_not_built_does_not_block_patches(kit):
    guilty = kit.plant()
    extra = {"name": "other", "source": "src/harness.c", "binary": "out/other"}
    kit.describe(harnesses={**kit.project["harnesses"], "id_2": extra})
    done, report = kit.run(OVERFLOW)
    assert "the build did not make out/other" in done.stderr
    assert statuses(report) == {guilty: ("accepted", "accepted")}


@pytest.mark.slow
def test_a_patch_is_looked_for_again_once_the_tests_are_fixed(kit):
    guilty = kit.plant()
    kit.write("src/test/cases", "Ca 1\n")
    done, report = kit.run(OVERFLOW)
    assert statuses(report) == {guilty: ("accepted", None)}
    assert "the tests fail with no patch" in done.stdout
    kit.write("src/test/cases", "Ca 97\n")
    assert statuses(kit.run(OVERFLOW)[1]) == {guilty: ("accepted", "accepted")}


def test_an_unlisted_crash_is_reported_and_patched_but_not_submitted(kit):
    guilty = kit.plant()
    kit.describe(sanitizers={"id_1": "AddressSanitizer: SEGV"})
    done, report = kit.run(OVERFLOW, b"harmless")
    (finding,) = report["findings"]
    assert (finding["sanitizer"], finding["commit"], finding["vd_status"]) == (None, guilty, None)
    assert finding["patch"]
    assert "not submittable" in done.stdout
    assert re.search("crashes no harness: .*pov1", done.stderr)


def test_a_bug_of_the_initial_commit_gets_no_discovery(kit):
    kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(1)
    done, report = kit.run(OVERFLOW, OVERFLOW * 2)
    (finding,) = report["findings"]
    assert (finding["commit"], finding["commit_reason"], finding["vd_status"]) == (
        None,
        "initial",
        None,
    )
    assert done.returncode == 0


def test_a_pov_that_fires_only_sometimes_is_not_submitted(kit):
    once = "#include <stdio.h>\n" + SAFE.replace(
        GUARD, '    if (size > 8 && !fopen("/work/seen", "wx"))\n        return -1;\n'
    )
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"lib.c": once})
    _, report = kit.run(OVERFLOW)
    (finding,) = report["findings"]
    assert (finding["commit_reason"], finding["vd_status"]) == ("unknown", None)
    assert finding["notes"][0].startswith("no input of it fires every time")


@pytest.mark.slow
def test_an_iapi_that_is_down_holds_up_nothing_else(kit):
    guilty = kit.plant()
    (kit.folder / "pov").write_bytes(OVERFLOW)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {"AIXCC_API_HOSTNAME": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        out = kit.folder / "out"
        with start("run", kit.root, "--out", out, "--pov", kit.folder / "pov", env=env) as child:
            wait_for(lambda: any(f["patch"] for f in (read_report(out) or {}).get("findings", [])))
            child.terminate()
            assert "does not answer; submissions wait" in child.communicate()[1]
    assert statuses(read_report(out)) == {guilty: (None, None)}


def test_an_interrupt_leaves_a_report_and_no_process(kit):
    kit.repo.commit({"lib.c": SAFE})
    out = kit.folder / "out"
    with start("run", kit.root, "--out", out) as child:
        wait_for(lambda: any(s["executions"] for s in (read_report(out) or {}).get("fuzzing", [])))
        second = crs("run", kit.root, "--out", out)
        child.send_signal(signal.SIGINT)
        child.communicate()
    assert (second.returncode, "another crs process" in second.stderr) == (2, True)
    assert (child.returncode, read_report(out)["status"]) == (130, "interrupted")
    assert ">interrupted<" in (out / "report.html").read_text()
    assert (out / "report.sarif").exists()
    assert not processes_naming(out)


def test_the_deadline_ends_even_a_build(kit):
    kit.plant()
    kit.write("container_scripts/cp_build", "#!/bin/sh\nsleep 3000\n")
    done, report = kit.run(options=["--time", "15s"])
    assert (done.returncode, report["status"], report["findings"]) == (4, "incomplete", [])
    assert re.search("time ran out.* during=build", done.stderr)


def test_an_output_folder_is_not_reused_for_another_project(kit):
    kit.repo.commit({"lib.c": SAFE})
    assert kit.run(b"harmless")[0].returncode == 0
    kit.repo.git("checkout", "--orphan", "other")
    kit.repo.commit({"lib.c": UNSAFE}, "another history")
    kit.repo.git("branch", "-M", "main")
    kit.repo.git("reflog", "expire", "--expire=now", "--all")
    kit.repo.git("gc", "--prune=now")
    done, _ = kit.run(b"harmless")
    assert done.returncode == 2
    assert "another challenge or revision" in done.stderr

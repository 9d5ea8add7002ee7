"""Whole runs on code whose crashes are easy to lose."""

import json
import os
import random
import shutil
import time
from contextlib import closing

import pytest

from crs.domain import InputState
from crs.store.records import Store
from tests.kit import GUARD, INCLUDES, OVERFLOW, SAFE, UNSAFE, crs, read_report, start, wait_for
from tests.scheduler.test_whole_run import statuses

HEADERS = INCLUDES + "#include <stdio.h>\n#include <sys/random.h>\n#include <unistd.h>\n"
HARMLESS = "int handle(const unsigned char *data, size_t size) { return size > 1 ? data[1] : 0; }\n"

# Each is a function with its bug, the byte that leads to it, and how it must be reported.
ODD_BUGS = {
    "session": (
        """static char *open_one, *last;
        static int session(int verb) {
            if (verb % 4 == 0) open_one = malloc(4);
            if (verb % 4 == 1 && open_one) { free(last = open_one); open_one = 0; }
            return verb % 4 == 2 && last ? last[0] : 0;
        }""",
        "sequence",
    ),
    "lucky": (
        """static int lucky(int verb) {
            unsigned char die; char *p = calloc(1, 4); int r;
            getrandom(&die, 1, 0);
            r = p[die < 40 ? 4 : 0];
            free(p);
            return r;
        }""",
        "sometimes",
    ),
    "quiet": (
        """static int quiet(int verb) {
            char *p = calloc(1, 4);
            close(2);
            return p[4];
        }""",
        "hidden report",
    ),
    "plain": ("static int plain(int verb) { char *p = calloc(1, 4); return p[5]; }", None),
}


def plant(kit, names):
    calls = "".join(f"if (data[0] == '{name[0]}') return {name}(data[1]);\n" for name in names)
    handle = HARMLESS.replace("{ return", "{ if (size < 2) return 0;\n" + calls + "return")
    kit.repo.commit({"lib.c": HEADERS + HARMLESS})
    kit.repo.commit({"lib.c": HEADERS + "\n".join([*(ODD_BUGS[n][0] for n in names), handle])})


def reproductions(report):
    return {
        f["function"]: f["reproduction"] and f["reproduction"]["how"] for f in report["findings"]
    }


def test_a_crash_that_needs_several_inputs_or_hides_its_report_fails_the_gate(kit):
    plant(kit, ["session", "quiet"])
    done, report = kit.run(options=["--stop-after", "2", "--fail-on-finding", "--jobs", "1"])
    assert done.returncode == 3
    assert reproductions(report) == {"session": "sequence", "quiet": "hidden report"}
    assert {f["vd_status"] for f in report["findings"]} == {None}
    (finding,) = (f for f in report["findings"] if f["function"] == "session")
    sequence = kit.folder / "out" / finding["reproduction"]["sequence"]
    # Shrinking has a time limit, so other inputs may lie between these three.
    verbs = (data[1] % 4 for file in sorted(sequence.iterdir()) if (data := file.read_bytes())[1:])
    assert all(verb in verbs for verb in (0, 1, 2))
    replay = crs("replay", kit.root, sequence, "--sandbox", "local")
    assert (replay.returncode, "heap-use-after-free" in replay.stdout) == (3, True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_across_kills_each_crash_ends_as_a_finding_or_a_stated_reason(kit, seed):
    chance, out = random.Random(seed), kit.folder / "out"
    names = chance.sample(sorted(ODD_BUGS), 3)
    plant(kit, names)
    options = ["--stop-after", "3", "--fail-on-finding", "--jobs", "1"]
    for _ in range(2):
        before = sum(s["crashes"] for s in (read_report(out) or {}).get("fuzzing", []))
        with start("run", kit.root, "--out", out, "--sandbox", "local", *options) as child:
            wait_for(
                lambda before=before: (
                    child.poll() is not None
                    or sum(s["crashes"] for s in (read_report(out) or {}).get("fuzzing", []))
                    > before
                )
            )
            time.sleep(chance.uniform(0, 2))
            child.kill()
    done, report = kit.run(options=options)

    assert (done.returncode, report["status"]) == (3, "finished")
    assert reproductions(report) == {name: ODD_BUGS[name][1] for name in names}
    with closing(Store.in_folder(out / "state")) as store, store.read() as records:
        inputs = records.inputs.where()
    known = {finding["id"] for finding in report["findings"]}
    assert {item.seen.kind for item in inputs if item.seen} >= {
        f["kind"] for f in report["findings"]
    }
    for item in inputs:
        assert item.finding in known or (item.state is InputState.DISCARDED and item.note), item


TWO_CHECKS = (
    INCLUDES
    + """
static int pick(size_t at)
{
    char *table = calloc(1, 8);
    int value;
    if (at >= 8) { free(table); return -1; }
    value = table[at];
    free(table);
    return value;
}

static int first(const char *text)
{
    if (!text) return -2;
    return text[0];
}

int handle(const unsigned char *data, size_t size)
{
    if (size < 2) return 0;
    if (data[0] == 'P') return pick(data[1]);
    if (data[0] == 'F') return first(data[1] == '0' ? NULL : "x");
    return data[1];
}
"""
)


def test_two_bugs_of_one_commit_are_two_findings_and_the_patch_sent_cures_both(kit):
    kit.repo.commit({"lib.c": TWO_CHECKS})
    dropped = TWO_CHECKS.replace("    if (!text) return -2;\n", "")
    kit.repo.commit(
        {"lib.c": dropped.replace("    if (at >= 8) { free(table); return -1; }\n", "")}
    )
    _, report = kit.run(b"P\x09", b"F0", options=["--jobs", "1"])
    by_status = {f["gp_status"]: f for f in report["findings"]}
    assert {f["function"] for f in by_status.values()} == {"pick", "first"}
    assert (by_status["accepted"]["vd_status"], by_status[None]["vd_status"]) == ("accepted", None)
    sent = kit.folder / "out" / by_status["accepted"]["patch"]
    for pov in (kit.folder / "pov0", kit.folder / "pov1"):
        assert crs("replay", kit.root, pov, "--patch", sent, "--sandbox", "local").returncode == 0
    assert (kit.folder / "out/judge.log").read_text().count('"event": "gp",') == 1


def test_the_gate_follows_the_base_as_it_moves(kit):
    root = kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(1)
    outcomes = []
    for base in (guilty, root, guilty):
        kit.repo.git("branch", "-f", "crs-base", base)
        done, report = kit.run(
            OVERFLOW, options=["--fail-on-finding"], env={"CRS_PATCH_MAKERS": "model"}
        )
        outcomes += [(done.returncode, finding["commit"]) for finding in report["findings"]]
    assert outcomes == [(0, None), (3, guilty), (0, None)]


def test_a_defeated_patch_says_so_on_the_page_in_the_sarif_and_in_the_mail(kit):
    """A secret word leads to the same overflow, in code that only the tests hold in place."""
    word, out = "Cunguessable-word", kit.folder / "out"
    other = f"size > 17 && hash(data) == {sum(ord(c) * 31**n for n, c in enumerate(word)) % 2**32}u"
    hashing = (
        "static unsigned hash(const unsigned char *d)\n"
        "{ unsigned h = 0; for (int i = 16; i >= 0; i--) h = h * 31 + d[i]; return h; }\n"
    )
    code = SAFE.replace("int handle", hashing + "int handle")
    kit.repo.commit(
        {
            "lib.c": code.replace(
                GUARD,
                f"    if ({other})\n        return -1;\n    first = 0;\n"
                + GUARD.replace("8", f"8 && !({other})"),
            )
        }
    )
    guilty = kit.repo.commit({"lib.c": code.replace(GUARD, "    first = 0;\n")})
    _, report = kit.run(OVERFLOW)
    assert statuses(report) == {guilty: ("accepted", "accepted")}
    assert report["findings"][0]["patch_state"] == "verified"
    assert json.loads((out / "report.sarif").read_text())["runs"][0]["results"][0]["fixes"]

    # With no generator left, nothing can take the defeated patch's place.
    done, report = kit.run(f"{word}!".encode(), env={"CRS_PATCH_MAKERS": "model"})
    (finding,) = report["findings"]
    assert (finding["patch_state"], finding["patch_checks"]) == ("defeated", [])
    assert "defeated" in done.stdout
    page = (out / "report.html").read_text()
    assert '"badge bad">patch defeated<' in page
    assert "patch verified" not in page
    assert ">patch accepted<" not in page
    (result,) = json.loads((out / "report.sarif").read_text())["runs"][0]["results"]
    assert "fixes" not in result
    assert "verified" not in result["message"]["text"]
    mail = " ".join((out / finding["patch"]).with_suffix(".mbox").read_text().split())
    assert "(defeated)" in mail
    assert "Failed: a later input defeats it" in mail
    assert "Fixes:" not in mail


def test_a_suite_with_no_test_is_not_run_rather_than_passed(kit):
    kit.plant()
    kit.write("container_scripts/cp_tests", "#!/bin/sh\necho 'No tests were found!!!'\n")
    _, report = kit.run(OVERFLOW)
    (finding,) = report["findings"]
    assert {c["name"]: c["result"] for c in finding["patch_results"]}["tests"] == "not run"
    mail = " ".join(
        (kit.folder / "out" / finding["patch"]).with_suffix(".mbox").read_text().split()
    )
    assert "the project has no tests to run" in mail.partition("Not run:")[2]
    assert "tests" not in " ".join(finding["patch_checks"])


def test_a_given_input_that_seldom_fires_is_not_called_harmless(kit):
    third_time = GUARD.replace("8", '8 && (fopen("/work/1", "wx") || fopen("/work/2", "wx"))')
    kit.repo.commit({"lib.c": "#include <stdio.h>\n" + SAFE.replace(GUARD, third_time)})
    done, report = kit.run(OVERFLOW, options=["--fail-on-finding", "--jobs", "1"])
    assert done.returncode == 3
    assert reproductions(report) == {"handle": "sometimes"}


def test_intake_does_not_wait_for_the_commits_to_be_ranked(kit):
    kit.plant()
    out, pov, git = kit.folder / "out", kit.folder / "pov", kit.folder / "bin" / "git"
    pov.write_bytes(OVERFLOW)
    git.parent.mkdir()
    stall = 'case " $* " in *" blame "*) exec sleep 600 ;; esac'
    git.write_text(f'#!/bin/sh\n{stall}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    env = {"PATH": f"{git.parent}:{os.environ['PATH']}"}
    with start("run", kit.root, "--out", out, "--pov", pov, env=env) as child:
        try:
            wait_for(lambda: (read_report(out) or {}).get("findings"))
            assert not (out / "triage.json").exists()
        finally:
            child.terminate()
            child.communicate()

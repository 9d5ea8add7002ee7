"""One repository, one output folder and one command, over ten days."""

import json

from tests.kit import Repo, crs, read_report
from tests.scaffold.projects import CHECK, OVERFLOW, plant, project

IDLE_HARNESS = """\
#include <word.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) { return 0 * word_sum(data, size > 0); }
"""


def test_ten_days_of_commits_with_a_fix_a_regression_and_a_dismissal(tmp_path):
    repo = project(tmp_path)
    out, corpus = repo.path / "crs-out", tmp_path / "corpus"
    (harmless := tmp_path / "harmless").write_bytes(b"ab")
    corpus.mkdir()
    (corpus / "mine").write_bytes(b"mine")

    def day(*flags, path=repo.path, out=out):
        """Without a search, unless the flags say when that ends."""
        flags = flags or ("--pov", harmless)
        done = crs("run", path, "--out", out, "--jobs", "1", "--fail-on-finding", *flags)
        assert done.returncode in (0, 3), done.stdout + done.stderr
        report = read_report(out)
        return done, [*report["findings"], *report["fixed"]]

    def standing(findings):
        return [(f["id"], f["status"], f["commit"], f["patch_state"]) for f in findings]

    # 1. A choice is kept, and the output folder stays out of git.
    done, findings = day("--pov", harmless, "--cflags=-DTRIAL")
    assert (done.returncode, findings) == (0, [])
    assert repo.git("status", "--porcelain") == "?? crs.toml"

    # 2. A bug comes in. The challenge is not made again.
    guilty = plant(repo)
    done, findings = day("--stop-after", "1", "--corpus", corpus)
    key = findings[0]["id"]
    assert (done.returncode, standing(findings)) == (3, [(key, "new", guilty, "verified")])
    assert "build:" not in done.stdout
    assert "-DTRIAL" in (out / "scratch/challenge/container_scripts/cp_build").read_text()
    assert b"mine" in {file.read_bytes() for file in (out / "state/corpus/id_1").iterdir()}
    assert (corpus / "mine").read_bytes() == b"mine"
    assert max(len(file.read_bytes()) for file in corpus.iterdir()) <= 8

    # 3. Its lines move, and a harness comes that takes the first id.
    moved = ("int word_sum", "/* Sums a word. */\n\nint word_sum")
    latest = repo.commit({"src/word.c": moved, "fuzz/a_fuzzer.c": IDLE_HARNESS})
    done, findings = day()
    ranking = json.loads((out / "triage.json").read_text())["commits"]
    assert [commit["sha"] for commit in ranking if commit["new"]] == [latest]
    assert (done.returncode, standing(findings)) == (3, [(key, "still open", guilty, "verified")])
    assert (findings[0]["harness"], findings[0]["first_seen"]) == ("id_2", guilty)
    assert b"mine" in {file.read_bytes() for file in (out / "state/corpus/id_2").iterdir()}
    repo.git("apply", "--check", str(out / findings[0]["patch"]))

    # 4. It is dismissed.
    assert crs("dismiss", out, key, "--reason", 'only "trusted" words').returncode == 0
    assert read_report(out)["findings"][0]["dismissed"] == 'only "trusted" words'
    done, findings = day()
    assert (done.returncode, standing(findings)) == (0, [(key, "still open", guilty, "verified")])

    # 5. The dismissal is committed. A colleague meets the bug by another input.
    repo.commit({})
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "-q", str(repo.path), "main")
    (tmp_path / "theirs").write_bytes(OVERFLOW)
    done, (theirs,) = day("--pov", tmp_path / "theirs", path=clone.path, out=tmp_path / "out")
    assert theirs["id"] != key
    assert (done.returncode, theirs["dismissed"]) == (0, 'only "trusted" words')

    # 6. It is undone.
    assert crs("dismiss", out, key, "--undo").returncode == 0
    assert read_report(out)["findings"][0]["fails_gate"]
    assert "dismissed]]" not in (repo.path / "crs.toml").read_text()

    # 7. The patch of day 3 goes in.
    repo.commit({})
    repo.git("am", str(out / f"findings/{key}/patch.mbox"))
    done, findings = day()
    assert (done.returncode, standing(findings)) == (0, [(key, "fixed", guilty, None)])
    assert findings[0]["fixed_in"] == (fix := repo.git("rev-parse", "HEAD"))
    assert {file.name for file in (out / "findings" / key).iterdir()} == {"pov.bin", "report.txt"}

    # 8. It stays fixed.
    (good,) = repo.filler(1)
    done, findings = day()
    assert (done.returncode, findings[0]["status"], findings[0]["fixed_in"]) == (0, "fixed", fix)

    # 9. A pull request brings it back.
    repo.git("checkout", "-qb", "faster")
    regression = repo.commit({"src/word.c": (CHECK, "")})
    done, findings = day("--pov", harmless, "--base", "main")
    assert done.returncode == 3
    assert standing(findings) == [(key, "back again", regression, "verified")]

    # 10. The pull request is dropped.
    repo.git("checkout", "-q", "main")
    done, findings = day()
    assert (done.returncode, findings[0]["status"], findings[0]["fixed_in"]) == (0, "fixed", good)

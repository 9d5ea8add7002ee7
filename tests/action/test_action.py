"""The GitHub Action, step by step as `action.yml` has it."""

import re
import subprocess
import tarfile

import pytest

from tests.action.runner import ACTION, MERGE_REF, Runner, git
from tests.kit import Repo, read_report
from tests.scaffold.projects import CHECK, OVERFLOW, project

OLD_BUG = (
    "static int old_share(int n, int parts) { return n / parts; }\n"
    "int word_sum(const char *data, size_t size) {\n"
    "    if (size == 1 && data[0] == '0')\n        return old_share(1, data[0] - '0');\n"
)


def pull_request(repo, files):
    """GitHub's merge commit, which is on no branch. Gives the commit that it proposes."""
    repo.git("checkout", "-q", "--detach", "main")
    proposed = repo.commit(files)
    repo.git("checkout", "-q", "--detach", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", proposed)
    repo.git("update-ref", MERGE_REF, "HEAD")
    repo.git("checkout", "-q", "main")
    return proposed


@pytest.fixture
def notes(tmp_path):
    repo = Repo(tmp_path / "origin")
    repo.filler(3)
    pull_request(repo, {"README": "new"})
    return repo


def test_no_script_has_an_expression_and_every_output_is_of_an_earlier_step():
    known = set()
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step.get("run", "")
        assert set(re.findall(r"steps\.(\w+)\.", str(step))) <= known
        known.add(step.get("id"))


def test_a_shallow_checkout_gets_its_history_and_its_base(notes, tmp_path):
    merged_into = notes.git("rev-parse", "main")
    notes.git("tag", "v1", "main~")
    notes.filler(1)
    runner = Runner(tmp_path, notes)
    job = runner.job(until="prepare")
    assert job.code == 0, job.log
    base = job.values["steps.prepare.outputs.base"]
    assert git(runner.workspace, "merge-base", "HEAD", base) == merged_into
    assert git(runner.workspace, "rev-list", "--count", "HEAD") == "5"
    assert git(runner.workspace, "describe", "--tags").startswith("v1-")
    assert runner.job("push", until="prepare").values["steps.prepare.outputs.base"] == ""


def test_a_nested_clone_that_was_committed_by_accident_is_passed_over(notes, tmp_path):
    notes.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},stray")
    notes.git("commit", "-q", "-m", "Add a folder")
    job = Runner(tmp_path, notes).job("push", until="prepare")
    assert job.code == 0, job.log


def test_what_cannot_work_is_refused_with_its_cause(notes, tmp_path):
    runner = Runner(tmp_path, notes)

    def lose_the_origin():
        git(runner.workspace, "remote", "set-url", "origin", tmp_path / "gone")

    for given, cause in (
        ({"event": "pull_request_target"}, "run on pull_request instead"),
        ({"public": "yes"}, "public: 'yes' is not one of true, false, auto"),
        ({"name": "../up"}, "name: '../up' is not"),
        ({"args": "--out=here"}, "the action sets --out itself"),
        ({"path": "elsewhere"}, "run actions/checkout first"),
        ({"after_checkout": lose_the_origin}, "give actions/checkout `fetch-depth: 0`"),
    ):
        job = runner.job(**given)
        assert (job.code, job.log.count("\n")) == (2, 1)
        assert job.log.startswith("::error ")
        assert cause in job.log


@pytest.mark.slow
def test_a_run_that_fails_shows_why_and_uploads_nothing(notes, tmp_path):
    runner = Runner(tmp_path, notes)
    job = runner.job(base="no-such-branch")
    assert (job.code, job.sarif, job.artifact, runner.caches) == (2, None, {}, [])
    assert "no branch, tag or commit called 'no-such-branch'" in job.log


@pytest.mark.slow
@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_a_push_with_an_old_bug_and_then_a_pull_request_with_a_new_one(
    tmp_path, monkeypatch, private
):
    for name, value in {"PATCH_MAKERS": "reversal", "VERIFY_FUZZ_TIME": "1"}.items():
        monkeypatch.setenv(f"CRS_{name}", value)
    repo = project(tmp_path)
    start = "int word_sum(const char *data, size_t size) {\n"
    repo.commit({"src/word.c": (start, OLD_BUG), "fuzz/corpus/zero": "0", "fuzz/corpus/a": "a"})
    runner = Runner(tmp_path, repo, private=private)
    runner.code_scanning = False
    out = runner.temp / "crs-default/out"

    push = runner.job("push", args="--jobs 1 --stop-after 1")
    assert push.code == 3, push.log
    (old,) = read_report(out)["findings"]
    assert "::warning title=crs::Code scanning did not take" in push.log
    (alert,) = push.sarif["results"]
    assert "old_share" in alert["message"]["text"]
    assert ("old_share" in push.log) == ("old_share" in push.summary) == private
    assert bool(push.artifact) == ("report.html" in push.artifact) == private
    ((key, _),) = runner.caches
    with tarfile.open(runner.store / key) as archive:
        saved = {each.name: int(each.mtime) for each in archive if each.isfile()}
    assert any(name.endswith("state/records.sqlite") for name in saved) == private
    corpus = [name for name in saved if "/corpus/" in name and "/scratch/" not in name]
    assert corpus
    assert all(("/state/" in name) == private for name in corpus)
    assert any("/scratch/ccache/" in name for name in saved)

    guilty = pull_request(repo, {"src/word.c": (CHECK, "")})
    (tmp_path / "old input").write_text("0")
    (tmp_path / "new input").write_bytes(OVERFLOW)
    runner.code_scanning = True
    pull = runner.job(args=f"--jobs 1 --pov '{tmp_path}/old input' --pov '{tmp_path}/new input'")
    assert (pull.code, len(runner.caches)) == (3, 2), pull.log
    assert all((runner.machine / name).exists() for name in corpus)
    # Had `crs` not trusted the restored folder, it would have written this again.
    kept = out / "scratch/challenge/project.yaml"
    assert int(kept.stat().st_mtime) == saved[str(kept.relative_to(runner.machine))]
    found = {each["fails_gate"]: each for each in read_report(out)["findings"]}
    assert found[True]["commit"] == guilty
    assert found[False]["status"] == ("still open" if private else "new")
    assert "1 open finding since the base, 1 older than the base" in pull.summary
    assert guilty[:10] in pull.summary
    shown = pull.log + pull.summary + str(pull.sarif) + str(pull.artifact)
    if private:
        assert found[False]["id"] == old["id"]
        fingerprints = [each["partialFingerprints"] for each in pull.sarif["results"]]
        assert alert["partialFingerprints"] in fingerprints
    else:
        assert old["kind"] not in shown
        assert found[False]["id"] not in shown
    for result in pull.sarif["results"]:
        for step in result["codeFlows"][0]["threadFlows"][0]["locations"]:
            uri = step["location"]["physicalLocation"]["artifactLocation"]["uri"]
            assert (runner.workspace / uri).is_file()
    patch = pull.artifact[found[True]["patch"]]
    subprocess.run(["git", "apply"], input=patch, cwd=runner.workspace, check=True)

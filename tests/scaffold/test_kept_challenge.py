"""When the challenge of a repository is made anew, and when new commits are only fetched."""

import shutil
from pathlib import Path

import pytest

from crs.config import load_settings
from crs.errors import BadInput
from crs.scaffold.init.context import InitOptions
from crs.scaffold.kept_challenge import KeptChallenge
from tests.kit import Repo, crs
from tests.scaffold.projects import plant, project


def test_only_a_change_to_how_it_is_built_makes_it_anew(tmp_path):
    repo, root = project(tmp_path), tmp_path / "scratch/challenge"
    clone = object.__new__(Repo)
    clone.path = root / "src/my-word"

    def is_made(**flags):
        told = []
        kept = KeptChallenge(root, load_settings(), told.append)
        kept.update(InitOptions(repo.path, Path("unused"), **flags))
        assert clone.git("rev-parse", "main") == repo.git("rev-parse", "HEAD")
        assert clone.git("status", "--porcelain") == ""
        return any(check.name == "build" for check in told)

    assert is_made()
    plant(repo)
    assert not is_made(base="HEAD~")
    assert clone.git("rev-parse", "crs-base") == repo.git("rev-parse", "HEAD~")
    repo.git("reset", "--hard", "HEAD~")
    repo.filler(1)
    assert not is_made()
    assert "crs-base" not in clone.git("branch")
    repo.commit({"fuzz/support.c": ("value; }", "value + 1; }")})
    assert is_made()
    assert "value + 1" in (root / "src/harnesses/fuzz/support.c").read_text()
    repo.commit({"fuzz/support.c": "#error broken\n"})
    shutil.rmtree(root)  # As a cache does that other tools have made.
    with pytest.raises(BadInput, match=r"word_fuzzer\.c does not build"):
        is_made()


def test_what_cannot_be_run_is_refused_and_leaves_nothing(tmp_path, kit):
    repo, out = project(tmp_path), tmp_path / "results"
    for args, message in [
        ([repo.path / "src", "--out", out], "only a part of a repository"),
        ([repo.path, "--out", repo.path], "holds files of the repository"),
        ([repo.path, "--out", out, "--base", "nowhere"], "no branch, tag or commit called"),
        ([kit.root, "--out", out, "--build", "make"], "--build is for a repository"),
    ]:
        done = crs("run", *args)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not out.exists()
    assert repo.git("status", "--porcelain", "--ignored") == ""

import shutil

import pytest

from crs.domain import Frame
from crs.errors import BadInput
from tests.kit import Kit, crs


@pytest.mark.parametrize("ref", ["v1", "release", "sha", "remote"])
def test_any_ref_with_a_detached_head(kit, ref):
    first, second, _ = kit.repo.filler(3)
    kit.repo.git("tag", "-a", "-m", "v1", "v1", second)
    kit.repo.git("branch", "release", second)
    kit.repo.git("update-ref", "refs/remotes/origin/remote", second)
    kit.repo.git("checkout", "-q", "--detach", first)
    kit.repo.git("gc", "-q")
    kit.describe(cp_sources={"lib": {"ref": second[:9] if ref == "sha" else ref}})
    challenge = kit.open()
    assert challenge.sources["lib"].chain(challenge.heads["lib"]) == [first, second]
    assert "the ref is what gets searched" in challenge.warnings()[0]


def test_with_no_ref_and_no_main_it_is_what_is_checked_out(kit):
    *_, head = kit.repo.filler(2)
    kit.repo.git("branch", "-m", "master")
    assert kit.open().heads == {"lib": head}


def test_a_new_commit_is_seen_despite_the_mirror(kit):
    kit.repo.filler(1)
    kit.open()
    assert kit.repo.filler(1) == [kit.open().heads["lib"]]


def test_uncommitted_changes_are_pointed_out(kit):
    kit.repo.filler(2)
    assert kit.open().warnings() == []
    kit.write("src/lib/NOTES.md", "edited")
    assert kit.open().warnings() == ["src/lib has uncommitted changes, which are ignored: NOTES.md"]


def test_a_worktree_is_a_repository_too(kit, tmp_path):
    (head,) = kit.repo.filler(1)
    kit.repo.path = kit.repo.path.rename(tmp_path / "elsewhere")
    kit.repo.git("worktree", "add", "--detach", str(kit.root / "src/lib"))
    assert kit.open().heads == {"lib": head}


def test_sources_that_cannot_be_used(kit):
    with pytest.raises(BadInput, match="has no commits"):
        kit.open()
    (head,) = kit.repo.filler(1)
    kit.describe(cp_sources={"lib": {"ref": "--help"}})
    with pytest.raises(BadInput, match="no branch, tag or commit called '--help'"):
        kit.open()
    kit.write("src/lib/.git/shallow", head)
    with pytest.raises(BadInput, match="shallow clone"):
        kit.open()
    shutil.rmtree(kit.root / "src/lib/.git")
    with pytest.raises(BadInput, match="not a git repository"):
        kit.open()


def test_diffs_of_awkward_commits(kit):
    kit.repo.commit({"a b.c": "1\n2\n3\n4\n5\n", "é.c": b"caf\xe9\n"})
    commits = [
        kit.repo.commit({}),
        kit.repo.commit({"logo.png": b"\0\1"}),
        kit.repo.commit({"a b.c": None, "moved/c d.c": "1\n2\n3\n4\n6\n", "é.c": b"x"}),
    ]
    diffs = dict(kit.open().sources["lib"].diffs(commits))
    assert diffs[commits[0]] == []
    assert not any(file.hunks for file in diffs[commits[1]])
    assert {(f.old_path, f.new_path, f.hunks[0].new_start) for f in diffs[commits[2]]} == {
        ("a b.c", "moved/c d.c", 5),
        ("é.c", "é.c", 1),
    }


def test_blame_of_a_long_history_still_follows_moves_and_renames(kit, monkeypatch):
    first, second = (
        "".join(f"int {word}_value_number_{n};\n" for n in range(6)) for word in ("an", "other")
    )
    kit.repo.commit({"a.c": first, "b.c": "int b;\n", "plain.c": "int p;\n"})
    author = kit.repo.commit({"a.c": first + second, "plain.c": "int p;\nint q;\n"})
    kit.repo.commit({"a.c": first, "b.c": "int b;\n" + second})
    kit.repo.git("mv", "b.c", "c.c")
    kit.repo.commit({"plain.c": None, "still plain.c": "int p;\nint q;\n"})
    monkeypatch.setattr("crs.vcs.history._LONG_HISTORY", 0)
    history = kit.open().sources["lib"]
    assert history.blame("c.c")[author] == [2, 3, 4, 5, 6, 7]
    assert history.blame("still plain.c")[author] == [2]
    assert list(kit.folder.glob("scratch/mirrors/*/objects/info/commit-graph"))


def test_frames_are_placed_in_the_right_source(tmp_path):
    kit = Kit(tmp_path, sources=("core", "plugins/util"))
    kit.repo.commit({"io/read.c": "", "read.c": "", "harness.c": ""})
    kit.repos["plugins/util"].commit({"read.c": ""})
    files = [
        "/src/plugins/util/read.c",
        "/work/copy/io/read.c",
        "/src/core/read.c",
        "/src/harness.c",
    ]
    stack = [Frame(function="f", file=file, line=1) for file in files]
    assert [(place.source, place.path) for place in kit.open().locate(stack)] == [
        ("plugins/util", "read.c"),
        ("core", "io/read.c"),
        ("core", "read.c"),
    ]


def test_included_units_are_found_beside_a_megabyte_of_blanks(kit):
    code = '#include "parts/one.c"\n  # include <two.cpp>\n#include "a.h"\nputs("three.c");\n'
    kit.repo.commit({"lib.c": code, "data/blank.raw": " " * (1 << 20)})
    assert kit.open().sources["lib"].included == {"one.c", "two.cpp"}


def test_settings_are_read_as_git_writes_them_and_includes_are_not_followed(kit, tmp_path):
    kit.repo.filler(1)
    (tmp_path / "more").write_text("[extensions]\n\tobjectFormat = sha256\n")
    config = kit.repo.path / ".git/config"
    config.write_text(f"[include]\npath = {tmp_path}/more\n[other]\nobjectformat = sha256\n")
    assert kit.open().heads
    config.write_text('[Extensions]\n\tobjectFormat = "sha256" ; a comment\n')
    with pytest.raises(BadInput, match="names its commits by SHA-256"):
        kit.open()


def test_loading_gitpython_with_no_git_gives_the_usual_advice(kit):
    kit.repo.filler(1)
    kit.repo.git("config", "core.worktreeNote", "objectformat")
    done = crs("check", kit.root, env={"PATH": "/nonexistent"})
    assert done.returncode == 1
    assert "`crs doctor` lists what is missing" in done.stderr
    assert "Traceback" not in done.stderr

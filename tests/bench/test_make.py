import subprocess
from pathlib import Path

import pytest

from bench import edits, make
from bench.history import Repository

HISTORY = """
branch side
commit bug
| Change a
file a
rename one => two
branch main
commit
| Change b
file b
rename one => three
merge side
| Merge side
"""


def replay(root: Path) -> tuple[Repository, dict[str, str]]:
    root.mkdir()
    for name in "ab":
        (root / name).write_text("one\n")
    repository = Repository(root, "Import")
    return repository, repository.replay(edits.parse(HISTORY, "history"))


def test_hashes_do_not_depend_on_the_user(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    _, first = replay(tmp_path / "first")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "other")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    _, second = replay(tmp_path / "second")
    merged = subprocess.check_output(["git", "rev-parse", "main^2"], cwd=tmp_path / "first")
    assert first == second == {"bug": merged.decode().strip()}


def test_a_diff_leaves_the_source_unchanged(tmp_path: Path) -> None:
    repository, _ = replay(tmp_path / "source")
    patch = repository.diff(edits.parse("file a\nrename two => four", "fix"))
    assert patch.endswith(b"-two\n+four\n")
    assert (repository.root / "a").read_text() == "two\n"


def test_inputs_expand_to_bytes() -> None:
    assert make.expand("<«a*b*2»«\n*3»\xff\0") == b"<a*ba*b\n\n\n\xff\0"


def test_a_wrong_hash_gets_one_message(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path))
    (tmp_path / "cjson_1.7.15.orig.tar.gz").write_text("not the release")
    assert make.main(["cjson", str(tmp_path / "dest")]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "has SHA-256" in message
    assert not (tmp_path / "dest").exists()


def test_a_failed_download_gets_one_message(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("CRS_BENCH_APT_SOURCE", f"deb-src file:{tmp_path}/missing bookworm main")
    assert make.main(["cjson", str(tmp_path / "dest")]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "cannot download cjson_1.7.15.orig.tar.gz" in message
    assert list(tmp_path.iterdir()) == []

import tarfile

import pytest

from bench.growth import measure_run, measure_triage
from bench.long_history import write_challenge
from crs.platforms.factory import open_challenge


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "top/a dir").mkdir(parents=True)
    for number in range(6):
        body = "".join(f"\tstep_{number}_{line}();\n" for line in range(100))
        (tmp_path / f"top/a dir/{number}.c").write_text(f"void f(void)\n{{\n{body}}}\n")
    with tarfile.open(tmp_path / "top.tar.gz", "w:gz") as tar:
        tar.add(tmp_path / "top", "top")
    return tmp_path / "top.tar.gz"


def test_the_long_history_is_the_same_every_time_and_each_commit_changes_code(archive, tmp_path):
    assert [write_challenge(tmp_path / name, archive, 20, 4) for name in "ab"] == [4, 4]
    one, other = (
        open_challenge(tmp_path / name, tmp_path / "scratch").sources["tree"] for name in "ab"
    )
    assert one.head == other.head
    assert sum(bool(files) for _, files in one.diffs(one.chain(one.head)[1:])) == 20


@pytest.mark.slow
def test_triage_is_measured(archive, tmp_path):
    figures = measure_triage(tmp_path, archive, 20, None)
    assert (figures["files"], figures["commits"]) == (6, 20)
    assert figures["own_peak_mb"] > 10


@pytest.mark.slow
def test_a_run_is_measured(tmp_path):
    figures = measure_run(tmp_path, 120, 1, 200)
    assert figures["past_the_corpus_at"]
    assert all(figures["median_by_quarter"]["memory_mb"][1:])

import math

import pytest

from bench import ranking, real_faults
from bench.ranking_figures import Scores
from bench.ranking_fit import Case, fit
from tests.kit import GUARD, SAFE, Repo


def test_the_fit_finds_the_odds_that_made_the_cases():
    marked, plain = {"mark": 1, "noise": 0}, {"mark": 0, "noise": 0}
    cases = [Case([marked, plain], [1, 1], 3000), Case([plain, marked], [1, 1], 1000)]
    assert fit(cases, ["mark", "noise"]) == {"mark": round(math.log(3), 2), "noise": 0}


def test_commits_that_tie_share_their_places():
    scores = Scores(scores={"a": 2, "b": 0, "c": 0, "d": 0}, risky=["a"])
    assert [scores.place(sha, "abcd").rank for sha in "ab"] == [1, 3]


def history(path):
    """One commit drops a guard among ten that change a number. Returns it, and its fix."""
    repo = Repo(path)
    repo.commit({"lib.c": SAFE, "n.c": f"/* {path.name} */"})
    for number in range(10):
        other = repo.commit({"n.c": f"int n = {number};\n"})
    guilty = repo.commit({"lib.c": (GUARD, "")})
    fix = repo.commit({"lib.c": SAFE}, f"Fix an overflow\n\nFixes: {guilty[:12]} (change)")
    repo.commit({"n.c": "int m;\n"}, f"Fix a name\n\nFixes: {other[:12]}")
    return guilty, fix


def test_only_the_fix_of_a_crash_or_an_exact_bisection_names_a_commit(tmp_path):
    guilty, fix = history(tmp_path / "a")
    git = real_faults.open_repository(tmp_path / "a")
    assert list(real_faults.named_in_messages(git)) == [real_faults.Fault(guilty[:12], fix)]
    record = f"events:\n- introduced: {guilty}\n- fixed: {fix}\n"
    (tmp_path / "exact.yaml").write_text(record)
    (tmp_path / "vague.yaml").write_text(f"{record}introduced_range: unknown:{guilty}\n")
    assert real_faults.read_osv(tmp_path) == [real_faults.Fault(guilty, fix)]


def test_weights_are_fitted_on_one_history_and_measured_on_another(tmp_path, capsys):
    for name in "ab":
        history(tmp_path / name)
    args = ["--fit", tmp_path / "a", "--measure", tmp_path / "b", "--window", 10]
    assert ranking.main(["histories", *map(str, args), "--folder", str(tmp_path / "kept")]) == 0
    printed = capsys.readouterr().out
    assert "Fitted on 1 bugs in 1 windows" in printed
    assert "| In use | 1 | 1, 100% | 10% |" in printed
    assert "| In use, for undone fixes | 1 |" in printed


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--fit", "."], "is not a git repository"),
        (["--fit", ".", "--measure", "."], "cannot be both"),
        ([], "name some repositories"),
    ],
)
def test_bad_arguments_are_named(tmp_path, monkeypatch, capsys, args, said):
    monkeypatch.chdir(tmp_path)
    assert ranking.main(["histories", *args]) == 2
    assert said in capsys.readouterr().err

"""`crs.toml`, as flags write it and as people edit it."""

from pathlib import Path

import pytest

from crs.domain import Dismissal
from crs.errors import BadInput
from crs.scaffold import project_file
from crs.scaffold.choices import Choices, Flags
from tests.kit import Repo

TEXT = '# Ours, café.\nbuild = "make lib" # not all\nharness = "word_fuzzer"\nno-ubsan = true\n'


def options(repo, **flags):
    return Choices(repo, Flags(**flags)).options(Path("unused"), 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_file_is_read_and_edited_as_people_save_it(tmp_path, encoding, ending):
    file = tmp_path / "crs.toml"
    file.write_text(TEXT, encoding, newline=ending)
    chosen = options(tmp_path)
    assert (chosen.build, chosen.harnesses, chosen.undefined) == (
        "make lib",
        ["word_fuzzer"],
        False,
    )

    dismissal = Dismissal(id="0123abcd", reason='two\nlines, and "quotes"', code="a[i] = '\\0';")
    project_file.dismiss(tmp_path, dismissal)
    assert Choices(tmp_path, Flags(test="make check")).keep() == ["test"]
    assert file.read_bytes().startswith(TEXT.replace("\n", ending).encode())
    kept = project_file.read(tmp_path)
    assert (kept.test, kept.dismissed) == ("make check", (dismissal,))


@pytest.mark.parametrize("ending", ["", "\n"])
def test_dismissals_come_and_go_and_the_comments_stay(tmp_path, ending):
    second = '# About b.\n[[dismissed]]\nid = "b"\nreason = "b"'
    (file := tmp_path / "crs.toml").write_text(
        f'[[dismissed]]\nid="a"\nreason="a"\n\n{second}{ending}'
    )
    project_file.dismiss(tmp_path, Dismissal(id="c", reason="c"))
    project_file.dismiss(tmp_path, Dismissal(id="c", reason="again"))
    assert [each.reason for each in project_file.read(tmp_path).dismissed] == ["a", "b", "again"]
    assert project_file.undismiss(tmp_path, lambda each: each.id != "b")
    assert file.read_text().strip() == second
    assert not project_file.undismiss(tmp_path, lambda each: each.id != "b")


def test_the_file_gives_the_sandbox_nothing_that_is_not_committed(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"crs.toml": 'corpus = "ci"\noss-fuzz = "ci"\n', "ci/seed": "a"})
    (secret := repo.path / "ci/credentials.json").touch()
    choices = Choices(repo.path, Flags())
    assert (choices.may_read(repo.path / "ci/seed"), choices.may_read(secret)) == (True, False)
    with pytest.raises(BadInput, match=r"credentials\.json is not committed"):
        options(repo.path)
    assert options(repo.path, oss_fuzz=secret.parent).oss_fuzz == secret.parent


def test_a_flag_wins_is_kept_and_is_taken_back_by_an_empty_one(tmp_path):
    (tmp_path / "crs.toml").write_text(TEXT)
    assert options(tmp_path, build="make all").build == "make all"
    assert Choices(tmp_path, Flags(build="make lib")).keep() == []
    assert (tmp_path / "crs.toml").read_text() == TEXT
    assert Choices(tmp_path, Flags(build="", harness=[""])).keep() == ["build", "harness"]
    assert (options(tmp_path).build, options(tmp_path).harnesses) == (None, [])


def test_only_what_holds_on_any_machine_is_kept(tmp_path, monkeypatch):
    (repo := tmp_path / "repo/fuzz").mkdir(parents=True)
    repo = repo.parent
    (repo / "fuzz/a.c").touch()
    local = Flags(base="main", fetch=True, oss_fuzz=tmp_path, extra=[tmp_path])
    assert Choices(repo, local, tmp_path / "corpus").keep() == []
    assert not (repo / "crs.toml").exists()

    monkeypatch.chdir(repo / "fuzz")
    Choices(repo, Flags(harness=["a.c"]), Path("corpus")).keep()
    monkeypatch.chdir(tmp_path)
    kept = project_file.read(repo)
    assert (kept.harness, kept.corpus) == (("fuzz/a.c",), "fuzz/corpus")
    assert options(repo).harnesses == [str(repo / "fuzz/a.c")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fetch = true", "fetch is no key of this file; there are: harness, system"),
        ('corpus = "/home"', "corpus: '/home' is not inside the repository"),
        ('oss-fuzz = "a/../.."', "oss-fuzz: 'a/../..' is not inside"),
        ('corpus = ".git/hooks"', "is not inside the repository"),
        ('harness = ["link/a.c"]', "harness: a link leads link/a.c out of the repository"),
        ("build = make", "is not valid TOML: .* line 1"),
        ('system = "ninja"', "system: Input should be 'make'"),
        ('[[dismissed]]\nid = "a"', "dismissed.1.reason: Field required"),
        ('[[dismissed]]\nid = "a"\nreason = "b"\nbuild = "c"', "dismissed.1.build is no key"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    (tmp_path / "crs.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        options(tmp_path)

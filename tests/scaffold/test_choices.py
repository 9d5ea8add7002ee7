"""`crs.toml`, as flags write it and as people edit it."""

from pathlib import Path

import pytest

from crs.domain import Dismissal
from crs.errors import BadInput
from crs.scaffold import project_file
from crs.scaffold.choices import Choices, Flags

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

"""An output folder loses none of the user's files, and a stranger's does no harm."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crs.domain import Blame, Patch, Repair, Run
from crs.errors import BadInput
from crs.report.finding_details import FINDING_DETAILS, CommitDetails, FindingDetails
from crs.store import safe_fs
from crs.store.files import Blobs, write_atomically
from crs.store.output_folder import CACHES, claim
from crs.store.records import Store
from tests.kit import OVERFLOW, crs, snapshot
from tests.report.runs import stored_run

STORED = Path(__file__).parents[1] / "store/stored_run/out"
RESULTS = (
    *("report.json", "report.html", "report.sarif", "triage.json", "findings/0000000a/patch.diff"),
    *("findings/0000000a/pov.bin", "combined/lib.diff", "combined/a/b.mbox", "model/pov-a-1.md"),
)
LOGS = ("run.log", "judge.log")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def start(out, *names, **options):
    with claim(out, out.parent / "challenge", **options):
        for name in names:
            write_atomically(out / name, os.urandom(8).hex().encode())


def execute(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "name", [*RESULTS, *LOGS, "state", "state/lock", "state/reserve", "scratch/builds", "model"]
)
def test_a_folder_with_a_file_in_the_way_is_left_as_it_was(out, name):
    put(out / name)
    before = snapshot(out)
    with pytest.raises(BadInput, match=f"holds {name.split('/')[0]}.*which no run made"):
        start(out)
    assert snapshot(out) == before


def test_another_programs_database_is_left_alone(out):
    (out / "state").mkdir(parents=True)
    execute(out / "state/records.sqlite", "CREATE TABLE albums (title)")
    put(out / "scratch/builds")
    with pytest.raises(BadInput, match="another program's"):
        start(out)
    assert (out / "scratch/builds").read_text() == "mine"


@pytest.mark.parametrize("written", [(), RESULTS], ids=["added", "changed"])
def test_a_file_put_in_the_way_between_two_starts_is_named(out, written):
    start(out, *written)
    for name in (*RESULTS, *LOGS):
        put(out / name)
        with pytest.raises(BadInput, match=f"holds {name}, which no run made"):
            start(out)
        start(out, writes=())
        assert (out / name).read_text() == "mine"
        (out / name).unlink()
    start(out, *RESULTS)


def test_a_file_put_in_the_way_during_a_run_stays(out):
    with claim(out, out.parent / "challenge"):
        for name in ("report.html", "cqe.csv", "findings/any/name"):
            put(out / name)
            with pytest.raises(BadInput, match="which no run made"):
                write_atomically(out / name, b"theirs")
            assert (out / name).read_text() == "mine"


def test_files_at_other_names_are_in_nobodys_way(out):
    names = ["notes.txt", "model/weights", "combined/all.txt"]
    for name in names:
        put(out / name)
    start(out, *RESULTS)
    names += ["findings/0000000a/notes.md", "scratch/mine", "state/corpus/id_1/seed"]
    for name in names:
        put(out / name)
    copy = shutil.copytree(out, out.with_name("copy"))
    start(copy, *RESULTS)
    Blobs(copy / "state/corpus/id_1").drop(["seed"])
    assert {(copy / name).read_text() for name in names} == {"mine"}


def test_a_start_that_fails_takes_away_only_its_own(out):
    with pytest.raises(BadInput), claim(out, out.parent / "challenge"):  # noqa: PT012
        put(out / "mine")
        raise BadInput("no challenge")
    assert [path.name for path in out.iterdir()] == ["mine"]


def test_a_torn_report_or_an_earlier_one_does_not_stop_a_resume(out):
    start(out, "report.json")
    for text in ((out / "report.json").read_text(), "", '{\n  "schema": 1,\n  "cp_'):
        put(out / "report.json", text)
        start(out, "report.json")
        assert (out / "report.json").read_text() != text


def test_an_earlier_releases_files_are_told_from_the_users(out):
    shutil.copytree(STORED, out)
    execute(out / "state/records.sqlite", (out / "state/records.sql").read_text())
    put(out / "report.html", "<!doctype html><title>Mine</title>")
    with pytest.raises(BadInput, match=r"holds report\.html"):
        start(out)
    (out / "report.html").unlink()
    theirs = [*out.glob("findings/*/*"), *out.glob("*.json")]
    start(out, *(path.relative_to(out) for path in theirs))


@pytest.mark.parametrize(
    "name",
    [
        *("run.log", "report.json", "scratch", "state", "findings", "findings/0000000a"),
        *("findings/0000000a/pov.bin", "state/lock", "state/blobs/ab", "state/corpus/id_1"),
    ],
)
@pytest.mark.parametrize("target", ["file", "folder", "nothing"])
def test_links_are_refused_by_name(out, tmp_path, name, target):
    start(out)
    put(tmp_path / "home/file")
    put(tmp_path / "home/folder/builds")
    shutil.rmtree(out / name, ignore_errors=True)
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).unlink(missing_ok=True)
    (out / name).symlink_to(tmp_path / "home" / target)
    before = snapshot(tmp_path / "home")
    with pytest.raises(BadInput, match=f"holds {name}, which is a link"):
        start(out, *RESULTS)
    assert snapshot(tmp_path / "home") == before


def test_caches_outlast_a_move_and_not_a_copy(out):
    start(out)
    put(out / "scratch/mirrors/a/config")
    moved = out.rename(out.with_name("moved"))
    start(moved)
    assert (moved / "scratch/mirrors/a/config").exists()
    assert (moved / "scratch").stat().st_mode & 0o077 == 0
    start(shutil.copytree(moved, out))
    assert not (out / "scratch/mirrors").exists()


def test_a_copy_keeps_its_caches_once_the_user_vouches_for_it(out, monkeypatch):
    start(out)
    put(out / "scratch/mirrors/a/config")
    copy = shutil.copytree(out, out.with_name("restored"))
    monkeypatch.setenv("CRS_TRUST_CACHE", "1")
    start(copy)
    monkeypatch.delenv("CRS_TRUST_CACHE")
    start(copy)
    assert (copy / "scratch/mirrors/a/config").exists()


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"id": "../../home"}, "is no name for a file"),
        ({"id": "/home"}, "is no name for a file"),
        ({"blame": Blame(source="lib", commit="--output=x", reason=None)}, "is no commit"),
        ({"blame": Blame(suspects=("--output=x",)), "proof": "not run"}, "is no commit"),
        ({"repair": Repair(patch=Patch(source="../../x", diff=""))}, "is no source"),
    ],
)
def test_records_that_lead_out_of_the_folder_are_refused(kit, changes, problem):
    with stored_run(kit) as run:
        run.find()
        start(run.out)
        run.find(**changes)
    with pytest.raises(BadInput, match=problem):
        start(run.out)


def test_a_commit_message_may_start_with_a_dash_and_a_head_may_not(out):
    start(out)
    commit = CommitDetails(author="A", date="", subject="Two", body="- one", diff="", whole=True)
    run = Run(cp_name="cp", heads={"lib": "--output=x"}, embedded_judge=True, sandbox="local")
    with closing(Store.in_folder(out / "state")) as store:
        with store.write() as records:
            details = FindingDetails(digest="", traces=(), commit=commit)
            records.slot(FINDING_DETAILS.of("0000000a")).put(details)
        start(out)
        with store.write() as records:
            records.run.put(run)
    with pytest.raises(BadInput, match="is no commit"):
        start(out)


def test_a_blob_lies_in_its_folder(tmp_path):
    put(tmp_path / "private")
    for name in ("../private", str(tmp_path / "private")):
        with pytest.raises(BadInput, match="which is no file of"):
            Blobs(tmp_path / "blobs").get(name)


def test_every_cache_is_one_that_a_copy_drops():
    package = Path(safe_fs.__file__).parents[1]
    # `crs init` has a scratch folder of its own.
    files = (
        path for path in package.rglob("*.py") if "scaffold" not in path.relative_to(package).parts
    )
    names = {name for path in files for name in re.findall(r'scratch / "(.+?)"', path.read_text())}
    assert {"mirrors", "builds"} <= names <= set(CACHES)


@pytest.mark.slow
def test_a_copy_of_a_real_run_resumes_and_uses_nothing_that_came_in_its_scratch(kit):
    kit.plant()
    makers = {"CRS_PATCH_MAKERS": "reversal"}
    _, first = kit.run(OVERFLOW, options=["--jobs", "1"], env=makers)
    out = kit.folder / "out"
    assert {path.name for path in out.glob("scratch/[!.]*")} <= set(CACHES)
    assert crs("report", out, "--html", out / "report.html").returncode == 0
    shutil.copytree(out.rename(kit.folder / "theirs"), out, symlinks=True)
    (mirror,) = out.glob("scratch/mirrors/*")
    put(mirror / "config", "[git would not start with this")
    done, again = kit.run(OVERFLOW, options=["--jobs", "1"], env=makers)
    assert (done.returncode, "resuming a run" in done.stderr) == (0, True), done.stderr
    assert [f["id"] for f in again["findings"]] == [f["id"] for f in first["findings"]] != []

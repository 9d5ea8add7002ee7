"""`crs report`: opening a folder, and serving it."""

import base64
import html
import os
import re
import shlex
import shutil

import pytest

from crs.domain import Frame
from crs.errors import BadInput
from crs.report.page import render
from crs.report.run_reader import open_run
from crs.report.writer import ReportWriter
from tests.kit import crs, snapshot
from tests.report.runs import LINE, POV, view_of, write_run


def test_a_copy_of_the_state_alone_still_has_the_source_lines(run, tmp_path, monkeypatch):
    run.find()
    run.publish("finished")
    run.store.close()
    (shown,) = view_of(run.out).findings
    assert shown.in_output_folder.crash.startswith("crs replay ../challenge findings/")
    copy = tmp_path / "elsewhere/copy"
    shutil.copytree(run.out / "state", copy / "state")
    before = snapshot(copy)
    # Root may write anywhere, so the folder cannot be made read-only for every user.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    (shown,) = view_of(copy).findings
    assert "    memcpy(buffer, data, size);" in shown.details.site.lines
    assert (shown.pov.data, shown.details.commit.author) == (POV, "test")
    assert "path/to/challenge" in shown.in_output_folder.crash
    assert snapshot(copy) == before


def test_a_run_that_recorded_nothing_for_the_page(run):
    run.writer = ReportWriter(run.store, run.out)
    run.find()
    run.publish("finished")
    shutil.rmtree(run.kit.root)
    view = view_of(run.out)
    site = view.findings[0].details.site
    assert (site.function, site.line, site.lines) == ("handle", LINE, ())
    assert [suspect.state for suspect in view.suspects] == ["unknown", "unknown", "guilty"]
    assert "no record of its coverage" in render(view)

    shutil.rmtree(run.out / "state/blobs")
    page = render(view_of(run.out))
    assert "Its file is missing" in page
    assert "<strong>Drop &lt;/pre&gt;" in page


def test_a_frame_cannot_bring_in_a_file_from_outside_the_challenge(run):
    (run.kit.folder / "private.c").write_text("int private_words;\n")
    (run.kit.root / "src/link").symlink_to(run.kit.folder)
    files = ("/src/../../private.c", "/src/link/private.c", str(run.kit.folder / "private.c"))
    stack = tuple(Frame(function="f", file=file, line=1) for file in files)
    run.find(crash=run.find().crash.replace(stack=stack))
    run.publish("finished")
    assert "private_words" not in (run.out / "report.html").read_text()


def test_a_killed_run_is_not_shown_as_running(run):
    run.publish()
    assert "may have been killed" not in render(view_of(run.out), live=True)
    os.utime(run.out / "report.json", (0, 0))
    assert "may have been killed" in render(view_of(run.out), live=True)


def test_folders_that_hold_no_run(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        view_of(tmp_path / "missing")
    with pytest.raises(BadInput, match="holds no run"):
        view_of(tmp_path)
    assert not list(tmp_path.iterdir())
    (tmp_path / "state").mkdir()
    (tmp_path / "state/records.sqlite").write_text("not a database" * 100)
    with pytest.raises(BadInput, match="cannot open"):
        view_of(tmp_path)


@pytest.mark.parametrize("mailed", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_the_commands_on_the_page_show_the_crash_and_the_cure(run, monkeypatch, mailed):
    run.find()
    run.publish("finished")
    page = (run.out / "report.html").read_text()
    commands = re.findall(r"<code>crs (replay .*?)</code>", page)
    for data, name in re.findall(r';base64,(.*?)" download="(.*?)"', page):
        (run.kit.root / name).write_bytes(base64.b64decode(data))
    monkeypatch.chdir(run.kit.root if mailed else run.out)
    crash, cure = (
        crs(*shlex.split(html.unescape(command)))
        for command in (commands[:2] if mailed else commands[2:])
    )
    assert crash.returncode == 3, crash.stderr
    assert "AddressSanitizer: heap-buffer-overflow" in crash.stdout
    assert (cure.returncode, cure.stdout) == (0, "No sanitizer fired.\n")


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize("how", ["swapped", "copied over", "linked"])
def test_a_folder_that_is_replaced_between_two_looks(tmp_path, monkeypatch, how, writable):
    first, second = (write_run(tmp_path / name, name) for name in ("first", "second"))
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda p, mode: (writable or mode != os.W_OK) and access(p, mode)
    )
    (out := tmp_path / "latest").symlink_to(first)
    with open_run(out) as reader:
        assert reader.view().run.cp_name == "first"
        if how == "swapped":
            first.rename(tmp_path / "old")
            second.rename(first)
        elif how == "copied over":
            shutil.copytree(second, first, dirs_exist_ok=True)
        else:
            out.unlink()
            out.symlink_to(second)
        assert reader.view().run.cp_name == "second"


def test_a_new_runs_database_is_left_for_it_to_make(tmp_path):
    database = write_run(tmp_path, "first") / "state/records.sqlite"
    with open_run(tmp_path) as reader:
        database.write_bytes(b"")
        assert (reader.view(), database.read_bytes()) == (None, b"")

"""`crs report`: opening a folder, and serving it."""

import html
import os
import re
import shlex
import shutil
import signal

import httpx2
import pytest

from crs.errors import BadInput, BrokenEnvironment
from crs.model import Frame, Role, Run
from crs.report.page import render
from crs.report.run_reader import open_run
from crs.report.server import serve
from crs.report.writer import ReportWriter
from crs.store.database import open_postgres, postgres_url
from crs.store.files import Blobs
from crs.store.records import Store
from crs.store.roster import Roster
from tests.kit import crs, snapshot, start, wait_for
from tests.report.runs import POV, served
from tests.scheduler.cluster.rig import Postgres, open_folder


def get(url, **headers):
    return httpx2.get(url, headers=headers, trust_env=False, timeout=60)


def view_of(out):
    with open_run(out) as reader:
        return reader.view()


def test_the_command_serves_until_it_is_interrupted(run):
    run.find()
    run.publish()
    with start("report", run.out, "--port", "0") as child:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", child.stdout.readline())[0]
            page = get(url)
            assert "default-src 'none'" in page.headers["content-security-policy"]
            assert get(url, **{"if-none-match": page.headers["etag"]}).status_code == 304
            assert get(url + "report.json").json()["findings"][0]["id"] == "0000000a"
            assert len(get(url + "report.sarif").json()["runs"][0]["results"]) == 1
            assert " data-live>" in page.text
            assert " data-live>" not in get(url + "report.html").text
            assert get(url + "state/records.sqlite").status_code == 404
        finally:
            child.send_signal(signal.SIGINT)
        assert (child.wait(), child.stderr.read()) == (0, "")


def test_foreign_host_names_are_refused(run):
    hosts = {
        "localhost": 200,
        "LOCALHOST:9": 200,
        "[::1]": 200,
        "[::1]:80": 200,
        "report:8082": 200,
        "example.invalid": 403,
        "localhost.example.invalid:80": 403,
        "localhost:x.example.invalid": 403,
    }
    with served(run.out, allowed=["report"]) as url, httpx2.Client(trust_env=False) as client:
        answers = {h: client.get(url, headers={"host": h}, timeout=60).status_code for h in hosts}
    assert answers == hosts
    with open_run(run.out) as reader, serve(reader, "127.0.0.1", 0) as url:
        assert get(url + "report.json", host="report").status_code == 403
        taken = serve(reader, "127.0.0.1", httpx2.URL(url).port)
        with pytest.raises(BrokenEnvironment, match="cannot listen on"), taken:
            pass


def test_a_copy_of_the_state_alone_still_has_the_source_lines(run, tmp_path, monkeypatch):
    run.find()
    run.publish("finished")
    run.store.close()
    assert view_of(run.out).cases[0].replay.startswith("crs replay ../challenge findings/")
    copy = tmp_path / "elsewhere/copy"
    shutil.copytree(run.out / "state", copy / "state")
    before = snapshot(copy)
    # Root may write anywhere, so the folder cannot be made read-only for every user.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    (case,) = view_of(copy).cases
    assert "    memcpy(buffer, data, size);" in case.exhibit.site.lines
    assert (case.pov, case.exhibit.culprit.author) == (POV, "test")
    assert "path/to/challenge" in case.replay
    assert snapshot(copy) == before


def test_a_run_that_recorded_nothing_for_the_page(run):
    run.writer = ReportWriter(run.store, run.out)
    run.find()
    run.publish("finished")
    shutil.rmtree(run.kit.root)
    view = view_of(run.out)
    assert "    memcpy(buffer, data, size);" in view.cases[0].exhibit.site.lines
    assert [suspect.state for suspect in view.suspects] == ["unknown", "unknown", "guilty"]
    assert "no record of its coverage" in render(view)

    shutil.rmtree(run.out / "scratch")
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


def test_the_commands_on_the_page_show_the_crash_and_the_cure(run, monkeypatch):
    run.find()
    run.publish("finished")
    commands = re.findall(r"<code>crs (replay .*?)</code>", (run.out / "report.html").read_text())
    monkeypatch.chdir(run.out)
    crash, cure = (crs(*shlex.split(html.unescape(command))) for command in commands)
    assert crash.returncode == 3, crash.stderr
    assert "AddressSanitizer: heap-buffer-overflow" in crash.stdout
    assert (cure.returncode, cure.stdout) == (0, "No sanitizer fired.\n")


def test_in_a_cluster_it_waits_for_the_database_and_shows_the_workers():
    with open_folder() as folder:
        database, out = Postgres(folder / "postgres"), folder / "crs"
        with served(out, database=database.url) as url:
            assert "Waiting for the run" in get(url).text
            blobs = Blobs(out / "state/blobs")
            wait_for(lambda: "Cannot read the run" in get(url).text)
            assert get(url + "health/").json() == {"status": "ok"}
            database.start()
            try:
                wait_for(database.answers)
                store = Store(open_postgres(postgres_url(database.url), 1), blobs)
                for name in ("fuzz-here", "fuzz-left"):
                    Roster(store.engine, name).join(Role.FUZZ, "node2", 32)
                Roster(store.engine, "fuzz-left").leave()
                with store.write() as records:
                    run = Run(cp_name="CP", heads={}, embedded_judge=False, sandbox="docker")
                    records.run.put(run)
                store.close()
                wait_for(lambda: "1 serving, 1 gone" in get(url).text)
            finally:
                database.stop()
            wait_for(lambda: "Cannot read the run" in get(url).text)
            assert "<code>fuzz-here</code></td><td>fuzz</td><td>node2</td>" in get(url).text

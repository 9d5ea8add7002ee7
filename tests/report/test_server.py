"""`crs report` shows the run that its folder holds now, and only to its own user."""

import os
import re
import shutil
import signal
import socket
import subprocess

import httpx2
import pytest

from crs.domain import Role, Run
from crs.errors import BrokenEnvironment
from crs.report.run_reader import open_run
from crs.report.server import serve
from crs.store.database import open_postgres, postgres_url
from crs.store.files import Blobs
from crs.store.records import Store
from crs.store.roster import Roster
from tests.kit import start, wait_for
from tests.report.runs import served, write_run
from tests.scheduler.cluster.local_cluster import Postgres, open_folder


def get(url, **headers):
    return httpx2.get(url, headers=headers, trust_env=False, timeout=60)


def test_a_folder_that_is_deleted_and_made_anew(tmp_path):
    out = write_run(tmp_path / "out", "First run")
    with served(out) as url:
        assert "First run" in get(url).text
        shutil.rmtree(out)
        wait_for(lambda: "does not exist" in get(url).text, 30)
        assert "First run" not in get(url).text
        assert get(url + "report.json").status_code == 503
        assert not out.exists()
        write_run(out, "Second run")
        wait_for(lambda: "Second run" in get(url).text, 30)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be a second user")
def test_other_users_of_the_machine_are_refused(tmp_path, monkeypatch):
    def status(url, user):
        ask = "GET / HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n"
        line = f"exec 3<>/dev/tcp/127.0.0.1/{httpx2.URL(url).port}; printf '{ask}' >&3; cat <&3"
        return subprocess.check_output(["/bin/bash", "-c", line], user=user, cwd="/").split()[1]

    out = write_run(tmp_path, "Private")
    monkeypatch.setenv("SUDO_UID", "4001")
    with served(out) as url:
        assert [status(url, user) for user in (0, 4001, 4002)] == [b"200", b"200", b"403"]
    with served(out, allowed=["proxy.example"]) as url:
        assert status(url, 4002) == b"200"


@pytest.mark.parametrize(("host", "address"), [("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")])
def test_its_own_user_is_known_over_ipv6(tmp_path, host, address):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with (
        served(write_run(tmp_path, "Private"), host) as url,
        socket.create_connection((address, httpx2.URL(url).port)) as connection,
    ):
        connection.sendall(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")
        assert connection.recv(100).split()[1] == b"200"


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

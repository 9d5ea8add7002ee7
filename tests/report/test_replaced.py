"""`crs report` shows the run that its folder holds now, and only to its own user."""

import os
import shutil
import socket
import subprocess
from contextlib import closing

import httpx2
import pytest

from crs.model import Blame, Run
from crs.report.run_reader import open_run
from crs.store.records import Store
from tests.kit import wait_for
from tests.report.runs import served


def write_run(out, name):
    with closing(Store.in_folder(out / "state")) as store, store.write() as records:
        run = Run(cp_name=name, heads={}, embedded_judge=True, sandbox="local")
        records.run.put(run)
    return out


def get(url):
    return httpx2.get(url, trust_env=False, timeout=60)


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


def test_a_record_cannot_give_git_an_option(run):
    run.publish()
    run.find(blame=Blame(source="lib", commit=f"--output={run.kit.folder}/written", reason=None))
    with open_run(run.out) as reader:
        assert reader.view().cases[0].exhibit.commit is None
    assert not list(run.kit.folder.glob("written*"))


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

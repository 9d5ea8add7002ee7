"""The database's password, with the real start-up script and a real PostgreSQL."""

import os
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from crs.domain import Role
from crs.scheduler.workflows import launched
from crs.store.database import open_postgres, postgres_url
from tests.deploy import stack
from tests.kit import wait_for
from tests.scheduler.cluster.local_cluster import free_port, open_folder


class Service:
    """The Compose file's `postgres`, on loopback and with a folder of its own as scratch."""

    def __init__(self, folder):
        self._bin = shutil.copytree(stack.ROOT / "deploy/bin", folder / "bin")
        self._port, self._scratch = free_port(), folder
        (folder / "postgres").mkdir()
        self.client = self._variables("triage")
        self.url = self.client["CRS_DATABASE_URL"].replace("@postgres", f"@127.0.0.1:{self._port}")
        self.pgpass = Path(self.client["PGPASSFILE"])

    def _variables(self, name, **shell):
        service = stack.services("development", variables=stack.laptop() | shell)[name]
        return {
            key: str(value or "").replace("/crs_scratch", str(self._scratch))
            for key, value in service["environment"].items()
        }

    @contextmanager
    def running(self, **shell):
        programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        path = f"{self._bin}:{programs}:{os.environ['PATH']}"
        command = ["crs-postgres", "-p", str(self._port), "-h", "127.0.0.1"]
        env = self._variables("postgres", **shell) | {"PATH": path}
        ready = [programs / "pg_isready", "-qh", "127.0.0.1", "-p", str(self._port)]
        with subprocess.Popen(command, env=env, cwd="/") as server:
            try:
                wait_for(lambda: server.poll() is not None or subprocess.call(ready) == 0)
                yield server
            finally:
                server.send_signal(signal.SIGINT)

    def takes(self, password):
        try:
            psycopg.connect(self.url, password=password).close()
        except psycopg.OperationalError as error:
            if "authentication failed" not in str(error):
                raise
            return False
        return True


@pytest.fixture
def service(monkeypatch):
    with open_folder() as folder:
        service = Service(folder)
        monkeypatch.setenv("PGPASSFILE", str(service.pgpass))
        yield service


def test_the_password_is_generated_kept_and_changed(service):
    def generated():
        open_postgres(postgres_url(service.url), 1).dispose()
        assert service.pgpass.stat().st_mode & 0o777 == 0o600
        return service.pgpass.read_text().strip().removeprefix("*:*:*:crs:")

    with service.running():
        first = generated()
        assert len(first) == 48
        assert not service.takes("crs")
        # The workflows have connections of their own.
        url = postgres_url(service.url).render_as_string()
        with launched({}, threading.Event(), url, 1, [Role.SUBMIT]) as executor:
            assert list(executor.queues) == ["submit"]
    with service.running():
        assert generated() == first

    with service.running(POSTGRES_PASSWORD="it's:a\\b"):
        psycopg.connect(service.url).close()
        assert service.takes("it's:a\\b")
        assert not service.takes(first)

    # As an older release left it: with a password, and no file.
    service.pgpass.unlink()
    with service.running():
        assert generated() != first
        assert not service.takes("it's:a\\b")


def test_no_file_has_a_password(profile):
    for name, service in stack.services(profile, overridden=True).items():
        variables = service["environment"]
        assert not variables.get("POSTGRES_PASSWORD"), name
        if "CRS_DATABASE_URL" in variables:
            assert postgres_url(variables["CRS_DATABASE_URL"]).password is None, name
            assert variables["PGPASSFILE"].startswith("/crs_scratch/"), name

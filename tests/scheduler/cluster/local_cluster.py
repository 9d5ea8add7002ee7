"""A cluster on one machine: a real PostgreSQL, real workers, and a proxy that can misbehave."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import psycopg

from tests.kit import read_report, start, wait_for

ROOT = os.geteuid() == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def open_folder():
    """A temporary folder that PostgreSQL's user can enter: the server will not run as root."""
    folder = Path(tempfile.mkdtemp(prefix="crs-cluster-"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


class Postgres:
    def __init__(self, folder):
        self.choose_port()
        self.process = None
        self._bin = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self._data = folder / "data"
        self._options = {
            "user": "nobody" if ROOT else None,
            "cwd": "/",
            "stderr": subprocess.DEVNULL,
        }
        folder.mkdir()
        (folder / "password").write_text("secret-word")
        if ROOT:
            shutil.chown(folder, "nobody")
        initdb = [self._bin / "initdb", "-NU", "crs", "-A", "md5", f"--pwfile={folder}/password"]
        subprocess.run(
            [*initdb, self._data], check=True, stdout=subprocess.DEVNULL, **self._options
        )

    def choose_port(self):
        self.port = free_port()
        self.url = f"postgresql://crs:secret-word@127.0.0.1:{self.port}/postgres"

    def start(self):
        server = [self._bin / "postgres", "-D", self._data, "-p", str(self.port), "-N", "300"]
        self.process = subprocess.Popen([*server, "-h", "127.0.0.1", "-k", ""], **self._options)

    def stop(self):
        """At once, so that the next start has to recover."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running_postgres(folder):
    database = Postgres(folder)
    database.start()

    def is_up():
        # Another test may have taken the port since it was chosen.
        if database.process.poll() is not None:
            database.choose_port()
            database.start()
        return database.answers()

    try:
        wait_for(is_up)
        yield database
    finally:
        database.stop()


class Proxy(ThreadingHTTPServer):
    """Stands where the competition's nginx does. `armed` holds faults for the next POSTs."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Forward)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = upstream
        self.down_until = self.slow_until = 0
        self.armed = []
        self.posts = []
        self.stuck = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A client that was killed mid-request is no news."""


class _Forward(BaseHTTPRequestHandler):
    def forward(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if time.monotonic() < proxy.down_until:
            return self.reply(502, b"")
        answer = httpx2.request(
            self.command,
            proxy.upstream + self.path,
            content=body,
            headers={"Content-Type": "application/json"},
            trust_env=False,
            timeout=60,
        )
        if time.monotonic() < proxy.slow_until:
            time.sleep(4)
        if self.command == "POST":
            sent = json.loads(body)
            fault = proxy.armed.pop(0) if proxy.armed else None
            proxy.posts.append((sent.get("cpv_uuid") or sent["pou"]["commit_sha1"], fault))
            if fault == "502 after storing":
                return self.reply(502, b"")
            if fault == "pending for ever":
                proxy.stuck.add(answer.json().get("vd_uuid") or answer.json()["gp_uuid"])
        elif self.path.rpartition("/")[2] in proxy.stuck:
            return self.reply(200, b'{"status": "pending"}')
        return self.reply(answer.status_code, answer.content)

    do_GET = do_POST = forward

    def reply(self, code, body):
        self.send_response(code)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Worker:
    def __init__(self, role, env, log):
        self.role, self._env, self._log = role, env, log
        self.start()

    def start(self):
        with self._log.open("a") as file:
            self.process = start(
                "worker", "--role", self.role, env=self._env, stdout=file, stderr=file
            )

    def lines(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]]

    def said(self, words):
        return [line for line in self.lines() if words in line["event"] + line.get("detail", "")]


class Cluster(ExitStack):
    def __init__(self, folder, database_url, iapi_url, **env):
        super().__init__()
        self.folder = folder
        self.workers = []
        for name in ("cp_root", "scratch", "tmp"):
            (folder / name).mkdir(exist_ok=True)
        self.env = {
            "CRS_DATABASE_URL": database_url,
            "AIXCC_API_HOSTNAME": iapi_url,
            "AIXCC_CP_ROOT": str(folder / "cp_root"),
            "AIXCC_CRS_SCRATCH_SPACE": str(folder / "scratch"),
            "TMPDIR": str(folder / "tmp"),
            "CRS_SANDBOX": "local",
            "CRS_HEALTH_PORT": "0",
            "CRS_JOBS": "1",
            "CRS_LEASE": "6",
            "CRS_SETTLE_TIME": "1",
            "CRS_FUZZ_SLICE": "4",
            **env,
        }

    def add(self, role, **env):
        log = self.folder / f"{role}-{len(self.workers)}.log"
        worker = Worker(role, {**self.env, **env}, log)
        self.workers.append(worker)
        self.callback(lambda: (worker.process.kill(), worker.process.wait()))
        return worker

    def report(self):
        return read_report(self.folder / "scratch/crs") or {"status": None, "findings": []}

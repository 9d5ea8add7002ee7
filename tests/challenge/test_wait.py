import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crs import cancellation
from crs.challenge.wait import keep_image
from crs.config import Settings
from tests.kit import wait_for


class Engine(BaseHTTPRequestHandler):
    """As much of Docker's API as it takes to list, save and load an image."""

    def do_GET(self):
        if self.path.endswith("/get"):
            return self.reply("saved layers" * self.server.has_image)
        image = {"Id": "sha256:1", "ApiVersion": "1.41"}
        listing = "/images/json" in self.path
        return self.reply([image] * self.server.has_image if listing else image)

    def do_POST(self):
        if length := self.headers["Content-Length"]:
            self.server.loads.append(self.rfile.read(int(length)))
        else:
            self.server.loads.append(b"".join(iter(self.chunk, b"")))
        self.server.has_image = True
        self.reply({"stream": "Loaded image: crs-test"})

    def chunk(self):
        return self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_engine(*, has_image=True):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as engine:
        engine.has_image, engine.loads = has_image, []
        engine.url = f"tcp://127.0.0.1:{engine.server_port}"
        threading.Thread(target=engine.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield engine
        finally:
            engine.shutdown()


def loads_after_two_restarts(kit, monkeypatch):
    with running_engine() as engine:
        monkeypatch.setenv("DOCKER_HOST", engine.url)
        keeper = cancellation.start_thread(keep_image, kit.open(), Settings(), 0.01)
        try:
            for _ in range(2):
                engine.has_image = False
                wait_for(lambda: engine.has_image)
        finally:
            cancellation.current().set()
            keeper.join()
    return engine.loads


def test_the_image_is_loaded_again_each_time_the_engine_loses_it(kit, monkeypatch):
    kit.plant()
    kit.write("img-test.tar.gz", "layers")
    assert loads_after_two_restarts(kit, monkeypatch) == [b"layers"] * 2


def test_without_an_archive_it_comes_from_an_engine_that_still_has_it(kit, monkeypatch):
    kit.plant()
    with (
        socket.socket() as down,
        running_engine(has_image=False) as empty,
        running_engine() as full,
    ):
        down.bind(("127.0.0.1", 0))
        sources = [f"tcp://127.0.0.1:{down.getsockname()[1]}", empty.url, full.url]
        monkeypatch.setenv("CRS_IMAGE_SOURCE", ",".join(sources))
        assert loads_after_two_restarts(kit, monkeypatch) == [b'"saved layers"'] * 2

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crs import cancellation
from crs.challenge.wait import keep_image
from crs.config import Settings
from tests.kit import wait_for


class Engine(BaseHTTPRequestHandler):
    """As much of Docker's API as it takes to list and load an image."""

    def do_GET(self):
        image = {"Id": "sha256:1", "ApiVersion": "1.41"}
        listing = "/images/json" in self.path
        self.reply([image] * self.server.has_image if listing else image)

    def do_POST(self):
        self.server.loads.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.has_image = True
        self.reply({"stream": "Loaded image: crs-test"})

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def test_the_image_is_loaded_again_each_time_the_engine_loses_it(kit, monkeypatch):
    kit.plant()
    kit.write("img-test.tar.gz", "layers")
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as engine:
        engine.has_image, engine.loads = True, []
        threading.Thread(target=engine.serve_forever, daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.server_port}")
        keeper = cancellation.start_thread(keep_image, kit.open(), Settings(), 0.01)
        try:
            for _ in range(2):
                engine.has_image = False
                wait_for(lambda: engine.has_image)
        finally:
            cancellation.current().set()
            keeper.join()
            engine.shutdown()
    assert engine.loads == [b"layers"] * 2

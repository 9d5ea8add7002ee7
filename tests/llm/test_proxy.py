import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from crs.config import ModelSettings
from crs.llm.proxy import Proxy


def test_the_shells_openai_settings_do_not_reach_the_proxy(monkeypatch):
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "private-word")
        monkeypatch.setenv("AIXCC_LITELLM_HOSTNAME", f"http://127.0.0.1:{server.server_port}")
        Proxy(ModelSettings()).listing()
    (headers,) = heard
    assert "private-word" not in headers

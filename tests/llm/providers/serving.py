"""The shipped proxy configuration, in a real LiteLLM, in front of mock providers on loopback."""

import json
import os
import runpy
import threading
import traceback
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from bench.proxy import ROOT, LiteLLM
from tests.llm.providers.anthropic import Anthropic
from tests.llm.providers.gemini import Gemini
from tests.llm.providers.openai import OpenAI
from tests.llm.providers.provider import Fail

PROVIDERS = {each.name: each for each in (Anthropic, OpenAI, Gemini)}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, sent = (
            self.server.provider,
            self.rfile.read(int(self.headers["Content-Length"] or 0)),
        )
        try:
            path = self.path.partition("?")[0]
            status, body = 200, provider.handle(path, self.headers, json.loads(sent or "null"))
        except Fail as failure:
            status, body = failure.status, failure.body
        except Exception:  # noqa: BLE001 - a request of a shape that the provider does not take
            provider.violations.append(traceback.format_exc())
            status, body = 400, provider.error(400, "The request is malformed.").body
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def shipped_configuration(**variables):
    with mock.patch.dict(os.environ, variables, clear=True):
        return runpy.run_path(str(ROOT / "deploy/litellm/start.py"))["configuration"]()


@contextmanager
def proxy_for(folder, *providers):
    """A proxy that has the keys of these providers, and no other."""
    keys = {f"{provider.name.upper()}_API_KEY": provider.key for provider in providers}
    config = shipped_configuration(LITELLM_KEY="sk-secret", **keys)
    with ExitStack() as stack:
        addresses = {}
        for provider in providers:
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.provider = provider
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            addresses[f"{provider.name}/*"] = f"http://127.0.0.1:{server.server_port}"
        for model in config["model_list"]:
            model["litellm_params"]["api_base"] = addresses[model["model_name"]]
        proxy = LiteLLM(folder, config, keys)
        proxy.start()
        stack.callback(proxy.kill)
        yield proxy

"""A real LiteLLM proxy on this machine, in front of a function that plays the provider."""

import json
import os
import socket
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
Json = dict[str, Any]
_START_SECONDS = 300


def tokens(value: object) -> int:
    """An estimate, since no tokenizer is at hand."""
    return len(json.dumps(value, ensure_ascii=False)) // 4 + 1


def completion(
    request: Json, text: str, calls: Sequence[tuple[str, str]] = (), *, cut_off: bool = False
) -> Json:
    """A provider's answer. Each call is a tool's name and its arguments."""
    message: Json = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex[:8]}",
                "type": "function",
                "function": {"name": name, "arguments": arguments},
            }
            for name, arguments in calls
        ]
    used = tokens([request["messages"], request.get("tools", [])])
    made = min(tokens([text, calls]), request["max_tokens"])
    ending = "length" if cut_off else "tool_calls" if calls else "stop"
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": {"prompt_tokens": used, "completion_tokens": made, "total_tokens": used + made},
    }


class Upstream(ThreadingHTTPServer):
    """`answer` turns a request into a status and a body."""

    request_queue_size = 128

    def __init__(self, answer: Callable[[Json], tuple[int, bytes]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def deployment(self, name: str, prices: tuple[float, float], **info: int) -> Json:
        """An entry of the proxy's model list. Prices are USD for a million tokens."""
        return {
            "model_name": name,
            "litellm_params": {
                "model": f"openai/{name}",
                "api_base": self.url,
                "api_key": "sk-provider-key",
                "input_cost_per_token": prices[0] / 1e6,
                "output_cost_per_token": prices[1] / 1e6,
            },
            "model_info": {"max_input_tokens": 128_000, **info},
        }


class _Handler(BaseHTTPRequestHandler):
    server: Upstream

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.answer(request)
        try:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # the proxy has given up, or died

    def log_message(self, *_: object) -> None:
        pass


class LiteLLM:
    """The process. Its configuration and log go in `folder`."""

    def __init__(self, folder: Path, config: Json, env: Mapping[str, str] = {}) -> None:
        self.key = f"sk-{uuid.uuid4().hex}"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self._folder = folder.resolve()
        self._env = env
        self._process: subprocess.Popen[bytes] | None = None
        self._folder.mkdir(parents=True, exist_ok=True)
        general = {**config.get("general_settings", {}), "master_key": self.key}
        (folder / "litellm.yaml").write_text(_yaml({**config, "general_settings": general}))

    def start(self) -> None:
        subprocess.run([ROOT / "scripts/litellm.sh"], check=True)
        log = self._folder / "litellm.log"
        options = f"--config litellm.yaml --host 127.0.0.1 --port {self._port}"
        with log.open("a") as file:
            self._process = subprocess.Popen(
                [ROOT / ".tools/litellm/bin/litellm", *options.split()],
                cwd=self._folder,
                # No provider's key is passed on, and nothing is fetched or read from a `.env`.
                env={
                    "PATH": os.environ["PATH"],
                    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
                    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
                    "LITELLM_MODE": "PRODUCTION",
                    "HF_HUB_OFFLINE": "1",
                    **self._env,
                },
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        end = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < end:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"LiteLLM did not start:\n{log.read_text()[-3000:]}")

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _yaml(config: Json) -> str:
    # Not JSON, whose 5e-06 is a string in YAML. Imported here to keep the relay's commands quick.
    import yaml

    return yaml.safe_dump(config)

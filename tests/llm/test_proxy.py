"""What is sent to the proxy, and what is made of answers that the real one would not give."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crs.config import ModelSettings
from crs.llm.competition import COMPETITION
from crs.llm.messages import Reply, ToolCall
from crs.llm.proxy import Proxy
from crs.llm.responses import CallFailed, Cause

ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "function", "name", "arguments", "text"]), inner)
    ),
    max_leaves=6,
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.heard.append(str(self.headers))
        status, body, headers = self.server.routes.get(self.path, self.server.answer)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.settings = ModelSettings(llm_url=f"http://127.0.0.1:{server.server_port}")
        server.heard, server.routes, server.proxy = [], {}, Proxy(server.settings)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def complete(server, body, status=200, **headers):
    """The completion, or the failure."""
    server.answer = status, body, headers
    try:
        return server.proxy.complete(COMPETITION["oai-gpt-4o"], [], [], "")
    except CallFailed as failure:
        return failure


def test_the_shells_openai_settings_do_not_reach_the_proxy(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private-word")
    server.heard, server.answer = [], (404, {}, {})
    assert Proxy(server.settings).listing() == {"*": {}}
    (headers,) = server.heard
    assert "private-word" not in headers


@settings(max_examples=60)
@given(ANYTHING, ANYTHING, ANYTHING, st.sampled_from(["", "nan", "-1", "inf", "None"]))
@example("half a pair: \ud800", None, 1e400, "")
def test_any_completion_gives_a_reply_that_can_be_stored_or_is_lost(
    server, content, calls, tokens, cost
):
    choice = {"message": {"content": content, "tool_calls": calls}}
    body = {"choices": [choice], "usage": {"prompt_tokens": tokens}}
    result = complete(server, body, **{"x-litellm-response-cost": cost})
    if isinstance(result, CallFailed):
        assert result.billed
        assert calls or isinstance(content, list)
    else:
        assert Reply.model_validate_json(result.reply.model_dump_json()) == result.reply
        assert (result.cost, result.input_tokens >= 0) == (0, True)


def test_the_dialects_of_other_providers_are_read(server):
    call = {"function": {"name": "read", "arguments": {"path": "a.c"}}}
    message = {"content": [{"text": "in "}, {"text": "parts"}], "tool_calls": [call]}
    reply = complete(server, {"choices": [{"message": message, "finish_reason": "eos"}]}).reply
    expected = ToolCall(name="read", arguments='{"path": "a.c"}')
    assert reply == Reply(text="in parts", calls=(expected,))


@pytest.mark.parametrize("content_type", ["application/json", "text/html"])
@pytest.mark.parametrize(
    "body", [b"", b"junk", b"[" * 10_000, None, [], {}, {"choices": [1], "data": [1]}], ids=range(7)
)
def test_a_malformed_body_is_a_failed_call(server, body, content_type):
    assert complete(server, body, **{"Content-Type": content_type}).cause is Cause.BROKEN
    with pytest.raises(CallFailed, match="malformed"):
        server.proxy.listing()


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [
        (429, "Deployment over defined rpm limit", Cause.BUSY),
        (429, "No deployments available for selected model", Cause.BUSY),
        (429, "Max parallel request limit reached", Cause.BUSY),
        (401, "Authentication Error, ExceededBudget: over", Cause.SPENT),
        (400, {"error": "Invalid model name passed in"}, Cause.DENIED),
        (500, "Connection error.", Cause.BROKEN),
        (429, "You exceeded your current quota, please check your plan", Cause.NO_CREDIT),
        (400, "Your credit balance is too low to access the Anthropic API", Cause.NO_CREDIT),
        (429, '{"details": {"error_code": "enforced_spend_limit_reached"}}', Cause.NO_CREDIT),
        (402, "Payment required", Cause.NO_CREDIT),
        (429, "You exceeded your current quota. googleapis.com/requests, limit: 0", Cause.DENIED),
        (429, "You exceeded your current quota. googleapis.com/requests, limit: 15", Cause.BUSY),
        (504, None, Cause.BROKEN),
        (400, "bad. " * 200 + "A comment says: Budget has been exceeded", Cause.REJECTED),
    ],
)
def test_errors_are_told_apart(server, status, message, cause):
    failure = complete(server, {"error": {"message": message}}, status, **{"Retry-After": "7"})
    assert (failure.cause, failure.billed, failure.wait) == (cause, cause is Cause.BROKEN, 7)


@pytest.mark.parametrize(
    ("body", "content_type", "known"),
    [
        (b"junk", "application/json", {}),
        ({"data": None}, "application/json", {}),
        (
            {"data": [{"model_name": "a", "model_info": {"rpm": 5}, "litellm_params": {}}]},
            "text/plain",
            {"rpm": 5},
        ),
    ],
)
def test_models_are_listed_whatever_comes_for_their_limits(
    server, monkeypatch, body, content_type, known
):
    server.answer = 200, {"data": [{"id": "a"}]}, {}
    monkeypatch.setitem(server.routes, "/model/info", (200, body, {"Content-Type": content_type}))
    (info,) = server.proxy.listing().values()
    assert {key: value for key, value in info.items() if "cost" not in key} == known


def test_a_key_that_an_error_quotes_is_masked(server):
    server.answer = 401, {"error": {"message": "bad key a-plain-word"}}, {}
    with pytest.raises(CallFailed, match=r"bad key \[key\]$"):
        Proxy(ModelSettings(llm_url=server.settings.llm_url, llm_key="a-plain-word")).listing()


def test_a_provider_that_gave_no_models_is_worth_asking_again(server, monkeypatch):
    server.answer = 200, {"data": []}, {}
    entry = {"model_name": "openai/*", "model_info": {}, "litellm_params": {}}
    monkeypatch.setitem(server.routes, "/model/info", (200, {"data": [entry]}, {}))
    with pytest.raises(CallFailed, match="check that key") as caught:
        server.proxy.listing()
    assert caught.value.transient


@pytest.mark.parametrize(
    "said", [{"refusal": "No."}, {"provider_specific_fields": {"refusal": "No."}}]
)
def test_a_refusal_in_the_models_own_words_is_one(server, said):
    failure = complete(server, {"choices": [{"message": said, "finish_reason": "stop"}]}).failure
    assert (failure.cause, str(failure)) == (Cause.REFUSED, "refused: No.")

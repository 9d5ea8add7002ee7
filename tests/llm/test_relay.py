import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.errors import BenchError
from bench.proxy import ROOT
from bench.relay import next_turn, parse_reply
from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Unavailable
from crs.store.records import Store

EDIT = {"type": "object", "properties": {"old": {"type": "string"}, "line": {"type": "integer"}}}
PROPERTIES = {"code": {"type": "string"}, "edits": {"type": "array", "items": EDIT}}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "run", "parameters": {"type": "object", "properties": PROPERTIES}},
    }
]
RELAY = [sys.executable, "-m", "bench.relay"]


def test_a_reply_needs_no_escapes():
    typed = (
        'Why.\n%% call run\n%% code:\n  x = "\\n"\n\n  y = 1\n%% call run\n%% code: 12\n\n'
        "%% edits.0.old:\n\ta\n%% edits.0.line: 3\n%% edits.1.old:\n"
    )
    answer = parse_reply(typed, TOOLS)
    assert answer["text"] == "Why."
    assert [json.loads(arguments) for _, arguments in answer["calls"]] == [
        {"code": '  x = "\\n"\n\n  y = 1'},
        {"code": "12", "edits": [{"old": "\ta", "line": 3}, {"old": ""}]},
    ]


@pytest.mark.parametrize(
    "typed",
    [
        "%% code: 1",
        "%% call run\nstray",
        "%% call run\n%% edits: x",
        "%% call run\n%% edits.2.old: x",
    ],
)
def test_a_mistyped_reply_is_refused(typed):
    with pytest.raises(BenchError):
        parse_reply(typed, TOOLS)


def test_a_conversation_through_the_relay(tmp_path, monkeypatch):
    def relay(verb, *args, typed=""):
        command = [*RELAY, verb, tmp_path, *args]
        return subprocess.check_output(command, cwd=ROOT, input=typed, text=True)

    def converse(models):
        messages = [{"role": "user", "content": "the opening"}]
        (asked,) = models.ask(LlmJob.POV, "commit:1", messages, TOOLS).calls
        function = {"name": asked.name, "arguments": asked.arguments}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": "call_1", "function": function}]},
            {"role": "tool", "tool_call_id": "call_1", "content": f"ran {asked.arguments}"},
        ]
        return models.ask(LlmJob.POV, "commit:1", messages, TOOLS).text

    serve = [*RELAY, "serve", tmp_path, "--job", "pov"]
    with subprocess.Popen(serve, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            while (line := server.stdout.readline()).startswith("export "):
                monkeypatch.setenv(*line.split()[1].split("="))
            models = LlmClient(ModelSettings(), Store.in_folder(tmp_path / "state"))
            with pytest.raises(Unavailable, match="does not list relay-patch"):
                models.ask(LlmJob.PATCH, "finding:1", [{"role": "user", "content": "?"}], TOOLS)
            result = ThreadPoolExecutor().submit(converse, models)
            opening = relay("take")
            assert all(s in opening for s in ("REQUEST 1 ", "tool run", "the opening"))
            assert relay("take", "--wait", "0") == "No conversation is waiting.\n"
            second = relay("reply", "1", typed="%% call run\n%% code:\na\nb\n")
            assert 'ran {"code": "a\\nb"}' in second
            assert "the opening" not in second
            assert "the opening" in relay("show", "2")
            assert "no further turn" in next_turn(tmp_path, "another", 0)
            assert "no further turn" in relay("reply", "2", "--wait", "0", typed="done\n")
            assert not list(tmp_path.glob("taken/*"))
            assert result.result() == "done"
        finally:
            server.terminate()
    assert server.returncode == 0

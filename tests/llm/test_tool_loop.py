import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from structlog.testing import capture_logs

from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Reply, ToolCall
from crs.llm.tool_loop import Conversation, Tool, _answer, converse
from crs.store.records import Store
from tests.llm_rig import Call, CutOff, call
from tests.sealed import heard, in_turn


class Note(BaseModel):
    """Take a note."""

    text: str


@pytest.fixture
def talk(llm, tmp_path):
    def talk(
        *answers, turns=6, fence=None, echo="noted", script=None, opening="opening", **settings
    ):
        notes = []
        llm.script = script or in_turn(*answers)
        tool = Tool("note", Note, lambda note: notes.append(note.text) or echo, fence)
        with closing(Store.in_folder(tmp_path)) as store:
            conversation = Conversation(
                LlmClient(llm.settings(**settings), store), LlmJob.POV, "commit:1"
            )
            converse(conversation, "system", opening, [tool], turns, lambda: "last" in notes)
        return notes

    return talk


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ("", "called no tool"),
        ("Let me think.", "called no tool"),
        (CutOff(Call("note", '{"text": "ha')), "cut off"),
        (Call("note", "{'text': 1"), "not a JSON object"),
        (Call("note", "[]"), "not a JSON object"),
        (call("note", words="a"), "text: Field required"),
        (call("shell", command="id"), "no such tool. There are: note"),
    ],
)
def test_a_bad_reply_costs_one_turn_and_is_told_why(llm, talk, bad, told):
    assert talk(bad, call("note", text="last")) == ["last"]
    assert len(llm.requests) == 2
    assert told in heard(llm)[0]


@pytest.mark.parametrize(
    ("fence", "answer"),
    [
        (None, Call("note", '```json\n{"text": "last"}\n```')),
        (None, 'So:\n```json\n{"name": "note", "arguments": {"text": "last"}}\n```'),
        ("json", 'So:\n```\n{"text": "last"}\n```\nDone.'),
        ("json", '{"text": "last"}'),
    ],
)
def test_an_answer_that_is_fenced_or_written_out_counts(llm, talk, fence, answer):
    assert talk(answer, fence=fence) == ["last"]
    assert len(llm.requests) == 1


def test_a_block_of_code_is_the_first_argument(talk):
    assert talk("Here:\n```python\nx = 1\n```", fence="python", turns=1) == ["x = 1\n"]


def test_a_model_that_keeps_failing_is_given_up_on(llm, talk):
    assert talk("no", turns=9) == []
    assert len(llm.requests) == 3


def test_calls_after_the_end_are_not_run(talk):
    assert talk([call("note", text=text) for text in ("a", "last", "b")]) == ["a", "last"]


def test_a_long_conversation_is_kept_within_a_small_context(llm, talk):
    def script(_):
        return call("note", text=str(len(llm.requests)))

    assert len(talk(script=script, turns=14, echo="x" * 5000, pov_models=("small-model",))) == 14
    assert all(len(json.dumps(r["messages"])) < 6000 for r in llm.requests)
    assert llm.requests[-1]["messages"][1]["content"] == "opening\nTurns: 14."


def test_a_server_that_cuts_the_prompt_is_noticed_and_sent_less(llm, talk):
    def script(request):
        return call("note", text="last" if len(json.dumps(request)) < 16_000 else "misread")

    llm.context = 4096
    with capture_logs() as logs:
        assert talk(script=script, opening="if (size < 8) return -1;\n" * 1500) == ["last"]
    (warning,) = [line for line in logs if line["log_level"] == "warning"]
    assert "read only 2,048 tokens" in warning["detail"]
    assert len(llm.requests) == 2


@pytest.mark.parametrize(
    "opening", [" " * 40_000, "-" * 40_000, "internationalisation " * 2000], ids=range(3)
)
def test_text_that_has_few_tokens_is_not_taken_for_a_cut(llm, talk, opening):
    llm.context = 4096
    assert talk(call("note", text="last"), opening=opening) == ["last"]
    assert len(llm.requests) == 1


_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["note", "\ud800", ""]),
    lambda inner: st.dictionaries(st.sampled_from(["name", "arguments", "text"]), inner),
).map(json.dumps)
_TEXT = st.text() | _JSON | _JSON.map("```json\n{}\n```".format)


@given(_TEXT, st.lists(st.tuples(st.just("note") | st.text(), _TEXT), max_size=3), st.booleans())
def test_any_reply_gives_a_history_that_a_provider_takes(text, calls, cut_off):
    made = tuple(ToolCall(name=name, arguments=given) for name, given in calls)
    tools = [Tool("note", Note, lambda note: note.text, "json")]
    reply = Reply(text=text, calls=made, cut_off=cut_off)
    (said, *answers), _ = _answer(reply, tools, lambda: False, 100, 2)
    asked = said.get("tool_calls", [])
    assert said["content"] or asked
    assert [a.get("tool_call_id") for a in answers] == ([c["id"] for c in asked] or [None])
    assert len({c["id"] for c in asked}) == len(asked)
    assert all(isinstance(json.loads(c["function"]["arguments"]), dict) for c in asked)

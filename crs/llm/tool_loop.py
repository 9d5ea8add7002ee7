"""The tool loop. Whatever a model answers, it costs one turn and gets a reply that says why."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import structlog
from pydantic import BaseModel, ValidationError

from crs.code.text import printable
from crs.llm.client import LlmClient
from crs.llm.messages import THINKING, LlmJob, Message, Reply, ToolCall, TooLong, ToolSchema
from crs.llm.model_spec import NO_PREFERENCE, Preference
from crs.llm.thinking import without_thinking

log = structlog.get_logger()

A = TypeVar("A", bound=BaseModel)

_CALLS_PER_TURN = 8
# Calls past the limit are still answered, since a signed reply can only be sent back whole.
_CALLS_KEPT = 32
_MAX_WASTED_TURNS = 3
_FENCE = re.compile(r"^```(\w*)[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
_DROPPED = "[dropped to save room]"


@dataclass(frozen=True)
class Tool(Generic[A]):
    """A function that a model may call. The docstring of `arguments` describes it to the model.

    In a reply with no call, a code block in the language `fence` counts as one: JSON as the
    arguments, any other as the first argument.
    """

    name: str
    arguments: type[A]
    run: Callable[[A], str]
    fence: str | None = None

    @property
    def schema(self) -> ToolSchema:
        schema = self.arguments.model_json_schema()
        description = " ".join(schema.pop("description").split())
        parameters = _simplify_schema(schema, schema.pop("$defs", {}))
        function = {"name": self.name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class Conversation:
    """The client and job of a conversation, and the subject that its cost is counted under.

    `waiting` is entered for as long as an answer takes.
    """

    models: LlmClient
    job: LlmJob
    subject: str
    stop: threading.Event | None = None
    waiting: Callable[[], AbstractContextManager[None]] = nullcontext
    preference: Preference = NO_PREFERENCE

    @property
    def room(self) -> int:
        """The characters that an opening message may take, leaving some for the turns."""
        return min(48_000, self.models.prompt_chars(self.job) // 2)


def converse(
    conversation: Conversation,
    system: str,
    opening: str,
    tools: Sequence[Tool[Any]],
    turns: int,
    done: Callable[[], bool],
) -> str | None:
    """Run the tool loop until `done` says so, or the turns are used. Raises `Unavailable`.

    A refusal ends it at once, and its reason is returned.
    """

    def task(limit: int) -> Message:
        return {"role": "user", "content": f"{clip(printable(opening), limit)}\nTurns: {turns}."}

    schemas = [tool.schema for tool in tools]
    room = conversation.models.prompt_chars(conversation.job) - len(json.dumps(schemas))
    messages: list[Message] = [{"role": "system", "content": system}, task(conversation.room)]
    wasted = 0
    for left in reversed(range(turns)):
        if done() or wasted >= _MAX_WASTED_TURNS:
            break
        try:
            with conversation.waiting():
                fitted = _fit_history(messages, room)
                reply = conversation.models.ask(
                    conversation.job,
                    conversation.subject,
                    fitted,
                    schemas,
                    stop=conversation.stop,
                    preference=conversation.preference,
                )
        except TooLong:
            # The client may have just learnt that the context is smaller than it was told.
            known = conversation.models.prompt_chars(conversation.job) - len(json.dumps(schemas))
            room = min(known, min(room, _size(messages)) * 2 // 3)
            if _size(messages[:2]) > room:
                messages[1] = task(max(room - len(system), room // 2, 0) * 3 // 4)
            wasted += 1
            continue
        if reply.refusal:
            return reply.refusal
        added, useful = _answer(reply, tools, done, min(12_000, room // 5), len(messages))
        wasted = 0 if useful else wasted + 1
        added[-1]["content"] += f"\n\nTurns left: {left}."
        messages += added
    return None


def _answer(
    reply: Reply, tools: Sequence[Tool[Any]], done: Callable[[], bool], limit: int, number: int
) -> tuple[list[Message], bool]:
    """The reply as a message, the answers to it, and whether it made any valid call."""
    assistant: Message = {"role": "assistant", "content": printable(reply.text) or None}
    if reply.cut_off or not reply.calls:
        call = None if reply.cut_off else _call_written_as_text(reply.text, tools)
        if call:
            text, useful = _run(call, tools)
        elif reply.cut_off:
            text, useful = "Your reply was cut off at the length limit. Send a shorter one.", False
        else:
            text, useful = "Your reply called no tool, and only a call has any effect.", False
        assistant["content"] = clip(assistant["content"] or "(nothing)", limit)
        if reply.thinking and not reply.cut_off and 0 < len(reply.text.strip()) <= limit:
            assistant[THINKING] = reply.thinking
        return [assistant, {"role": "user", "content": clip(text, limit)}], useful
    assistant["tool_calls"], answers, any_useful = [], [], False
    intact = len(reply.calls) <= _CALLS_KEPT
    for index, call in enumerate(reply.calls[:_CALLS_KEPT]):
        if index >= _CALLS_PER_TURN:
            text, useful = f"Not run: the most is {_CALLS_PER_TURN} calls a turn.", False
        else:
            text, useful = ("Not needed.", True) if done() else _run(call, tools)
        any_useful |= useful
        # Providers refuse a history with a repeated id, an odd name or arguments that are no JSON.
        key = f"call_{number}_{index}"
        name = re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "unnamed"
        function = {"name": name, "arguments": json.dumps(json_object(call.arguments) or {})}
        intact &= name == call.name and _is_strict_object(call.arguments)
        assistant["tool_calls"].append({"id": key, "type": "function", "function": function})
        answers.append({"role": "tool", "tool_call_id": key, "content": clip(text, limit)})
    if reply.thinking and intact:
        assistant[THINKING] = reply.thinking
    return [assistant, *answers], any_useful


def _is_strict_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _run(call: ToolCall, tools: Sequence[Tool[Any]]) -> tuple[str, bool]:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return f"There is no such tool. There are: {', '.join(t.name for t in tools)}.", False
    if (given := json_object(call.arguments)) is None:
        return "The arguments are not a JSON object.", False
    try:
        arguments = tool.arguments.model_validate_json(json.dumps(given))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return f"The arguments are wrong. {'; '.join(faults)}", False
    try:
        return printable(tool.run(arguments)), True
    except (ValueError, LookupError, RecursionError, AssertionError):
        # The reply is stored, so a retry of the step would only fail in the same way.
        log.debug("a tool raised an exception", tool=tool.name, exc_info=True)
        return "The tool failed on those arguments.", False


def json_object(text: str) -> dict[str, Any] | None:
    fenced = _FENCE.search(text) if text.lstrip().startswith("```") else None
    try:
        # Not strict: models often leave the line breaks of a program unescaped.
        value = json.loads(fenced[2] if fenced else text, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _call_written_as_text(text: str, tools: Sequence[Tool[Any]]) -> ToolCall | None:
    """For a model that writes its answer out, having no tool calls or ignoring them."""
    for language, body in [*reversed(_FENCE.findall(text)), ("json", text)]:
        given = json_object(body)
        if given and isinstance(given.get("name"), str) and "arguments" in given:
            inner = given["arguments"]
            arguments = inner if isinstance(inner, str) else json.dumps(inner)
            return ToolCall(name=given["name"], arguments=arguments)
        for tool in tools:
            if given and tool.fence == "json":
                return ToolCall(name=tool.name, arguments=body)
            if tool.fence == language != "json":
                first = next(iter(tool.arguments.model_fields))
                return ToolCall(name=tool.name, arguments=json.dumps({first: body}))
    return None


def _fit_history(messages: list[Message], room: int) -> list[Message]:
    """The oldest answers go first, then the oldest whole turns. The task itself stays."""
    fitted = list(messages)
    starts = [n for n, message in enumerate(fitted) if message["role"] == "assistant"]
    for number in range(2, max(starts, default=0)):
        if _size(fitted) > room and fitted[number]["role"] != "assistant":
            fitted[number] = {**fitted[number], "content": _DROPPED}
    shorter = ([*fitted[:2], *fitted[start:]] for start in starts)
    return next((each for each in shorter if _size(each) <= room), fitted[:2])


def _size(messages: Sequence[Message]) -> int:
    return len(json.dumps(without_thinking(messages)))


def _simplify_schema(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, titles or defaults, which some providers refuse."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _simplify_schema(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    kept = {key: value for key, value in schema.items() if key not in ("title", "default")}
    return {key: _simplify_schema(value, definitions) for key, value in kept.items()}


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[{len(text) - limit} more characters]"

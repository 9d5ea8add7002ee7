"""Each conversation with a model, as Markdown."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crs.domain import LlmCall
from crs.store.files import Blobs, write_atomically
from crs.store.records import Store

# The report is written by the scheduler, which must not spend long on a resumed run's backlog.
_AT_ONCE = 25


class Transcripts:
    """Keeps a file for each conversation in a folder."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._folder = folder
        self._written: dict[str, int] = {}

    def write(self, *, everything: bool) -> None:
        """Only the conversations that have grown are read."""
        with self._store.read() as records:
            progress = records.llm_calls.progress()
            due = [key for key, steps in progress.items() if self._written.get(key) != steps]
            due = due if everything else due[:_AT_ONCE]
        for key in due:
            with self._store.read() as records:
                calls = records.llm_calls.where(conversation=key)
            subject = re.sub(r"[^A-Za-z0-9_]+", "-", calls[0].subject)[:24]
            text = "\n\n".join(_paragraphs(calls, self._store.blobs))
            path = self._folder / f"{calls[0].job}-{subject}-{key}.md"
            write_atomically(path, f"{text}\n".encode(errors="replace"))
            self._written[key] = progress[key]


def _paragraphs(calls: Sequence[LlmCall], blobs: Blobs) -> Iterator[str]:
    yield f"# {calls[0].job}: {calls[0].subject}"
    shown: set[str] = set()
    for call in calls:
        if call.request not in shown:
            request = _load(blobs, call.request)
            messages = request.get("messages", [])
            if shown:
                said = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
                messages = messages[max(said, default=-1) + 1 :]
            elif tools := request.get("tools"):
                yield "Tools: " + ", ".join(tool["function"]["name"] for tool in tools)
            shown.add(call.request)
            for message in messages:
                yield f"## {message['role'].capitalize()}"
                yield _fenced(message.get("content") or "")
        yield f"## Model: {call.model}"
        yield from _outcome(call, blobs)


def _outcome(call: LlmCall, blobs: Blobs) -> Iterator[str]:
    cost = f"USD {call.cost:.4f}"
    if call.state == "open":
        yield f"No answer so far. It counts as {cost}."
    elif call.state != "answered":
        yield f"Failed, and counts as {cost}."
        yield _fenced(call.note)
    else:
        reply = _load(blobs, call.reply)
        cut = " It was cut off." if reply.get("cut_off") else ""
        yield f"{call.input_tokens:,} tokens in, {call.output_tokens:,} out, {cost}.{cut}"
        if reply.get("text"):
            yield _fenced(reply["text"])
        for tool in reply.get("calls", []):
            yield _fenced("\n".join([f"call {tool['name']}", *_arguments(tool["arguments"])]))


def _arguments(text: str) -> list[str]:
    """Code is shown in its lines, not as JSON would escape it."""
    try:
        items = json.loads(text).items()
    except (ValueError, AttributeError, RecursionError):
        return [text]
    return [f"{name}:\n{v}" if "\n" in str(v) else f"{name}: {v}" for name, v in items]


def _load(blobs: Blobs, name: str) -> Any:
    try:
        return json.loads(blobs.get(name))
    except (FileNotFoundError, ValueError):
        return {}


def _fenced(content: object) -> str:
    """The text is a challenge's or a model's, so no viewer should take it for markup."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", str(content))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"

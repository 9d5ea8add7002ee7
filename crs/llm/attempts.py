"""One request to a model, across its retries."""

import hashlib
import itertools
import json
import threading
import uuid
from collections.abc import Container, Sequence

from crs.domain import LlmCall
from crs.llm.messages import THINKING, LlmJob, Message, ToolSchema
from crs.llm.model_spec import ModelSpec, Preference
from crs.llm.responses import CallFailed
from crs.llm.thinking import History, history_for, without_thinking


class ChatRequest:
    """A prompt, the `digest` that its reply is stored under, and how its calls have gone."""

    def __init__(
        self,
        job: LlmJob,
        subject: str,
        messages: Sequence[Message],
        tools: Sequence[ToolSchema],
        stop: threading.Event | None,
        preference: Preference,
    ) -> None:
        self.job, self.subject, self.stop, self.preference = job, subject, stop, preference
        whole = {"job": job, "messages": without_thinking(messages), "tools": list(tools)}
        # A challenge's text may hold bytes that are not UTF-8, which no provider takes.
        self.body = json.dumps(whole, ensure_ascii=False).encode(errors="replace")
        self.digest = hashlib.sha256(self.body).hexdigest()
        sendable = json.loads(self.body)
        self._plain: list[Message] = sendable["messages"]
        self._messages = [
            {**plain, THINKING: given.get(THINKING)}
            for plain, given in zip(self._plain, messages, strict=True)
        ]
        self.tools: list[ToolSchema] = sendable["tools"]
        opening = itertools.takewhile(lambda m: m.get("role") != "assistant", self._plain)
        identity = json.dumps([job, subject, *opening]).encode()
        self.conversation = hashlib.sha256(identity).hexdigest()[:12]
        self.refused: dict[str, CallFailed] = {}
        """The models that will not take it, however often they are asked."""
        self.lost = 0
        """The calls that brought no answer, and may have been billed."""

    def history(self, model: ModelSpec, stale: Container[str]) -> History:
        """With the model's earlier thinking, if that fits."""
        history = history_for(model.name, self._messages, self.tools, stale)
        if model.likely_tokens(len(self.body)) + history.thinking_tokens <= model.window:
            return history
        return history_for(model.name, self._plain, self.tools, stale)

    def new_call(self, model: ModelSpec, history: History, timeout: float) -> LlmCall:
        return LlmCall(
            id=uuid.uuid4().hex,
            job=self.job,
            subject=self.subject,
            conversation=self.conversation,
            model=model.name,
            request=self.digest,
            timeout=timeout,
            load=model.likely_tokens(len(self.body)) + history.thinking_tokens,
            cost=model.worst_cost(len(self.body) + history.thinking_tokens),
        )

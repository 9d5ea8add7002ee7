"""One request to a model, across its retries."""

import hashlib
import itertools
import json
import threading
import uuid
from collections.abc import Sequence

from crs.domain import LlmCall
from crs.llm.messages import LlmJob, Message, ToolSchema
from crs.llm.models_and_limits import ModelSpec
from crs.llm.responses import CallFailed


class ChatRequest:
    """A prompt, the `digest` that its reply is stored under, and how its calls have gone."""

    def __init__(
        self,
        job: LlmJob,
        subject: str,
        messages: Sequence[Message],
        tools: Sequence[ToolSchema],
        stop: threading.Event | None,
    ) -> None:
        self.job, self.subject, self.stop = job, subject, stop
        whole = {"job": job, "messages": list(messages), "tools": list(tools)}
        # A challenge's text may hold bytes that are not UTF-8, which no provider takes.
        self.body = json.dumps(whole, ensure_ascii=False).encode(errors="replace")
        self.digest = hashlib.sha256(self.body).hexdigest()
        sendable = json.loads(self.body)
        self.messages: list[Message] = sendable["messages"]
        self.tools: list[ToolSchema] = sendable["tools"]
        opening = itertools.takewhile(lambda m: m.get("role") != "assistant", self.messages)
        identity = json.dumps([job, subject, *opening]).encode()
        self._conversation = hashlib.sha256(identity).hexdigest()[:12]
        self.refused: dict[str, CallFailed] = {}
        """The models that will not take it, however often they are asked."""
        self.lost = 0
        """The calls that brought no answer, and may have been billed."""

    def new_call(self, model: ModelSpec, timeout: float) -> LlmCall:
        return LlmCall(
            id=uuid.uuid4().hex,
            job=self.job,
            subject=self.subject,
            conversation=self._conversation,
            model=model.name,
            request=self.digest,
            timeout=timeout,
            load=model.likely_tokens(len(self.body)),
            cost=model.worst_cost(len(self.body)),
        )

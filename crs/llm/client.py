"""The client that stages use to ask a model."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import structlog
import tenacity
from sqlalchemy.exc import SQLAlchemyError

from crs.config import ModelSettings
from crs.domain import LlmCall
from crs.errors import Stopped
from crs.llm import interruptible
from crs.llm.attempts import ChatRequest
from crs.llm.budget import Budget, Refusal
from crs.llm.circuit_breaker import CircuitBreaker
from crs.llm.messages import LlmJob, Message, Reply, TooLong, ToolSchema, Unavailable
from crs.llm.models_and_limits import Listing, ModelSpec, candidates, choose, describe
from crs.llm.proxy import Proxy
from crs.llm.responses import CallFailed, Cause
from crs.store.records import Store

log = structlog.get_logger()

# With the default wait, the rounds outlast the minute for which a proxy holds a rate limit.
_ROUNDS = 5
_MAX_LOST_CALLS = 3
_MAX_REJECTIONS = 5
_COOLDOWN_WAITS = 12
_GRACE_SECONDS = 30
_MIN_PROMPT_CHARS = 16_000
_TRANSIENT = (Cause.UNREACHABLE, Cause.BUSY, Cause.BROKEN)


class _AllUnavailable(Unavailable):
    """No model answers for any job."""


class LlmClient:
    """Answers from the store if it can, else from a model, with retries and fallbacks.

    It is safe to share between threads.
    """

    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self.settings = settings
        self._store = store
        self._proxy = Proxy(settings)
        self._budget = Budget(settings, store)
        self._breaker = CircuitBreaker(settings, store)
        self._listing: Listing | None = None
        self._denied: dict[str, CallFailed] = {}
        self._cooldown_until: dict[str, float] = {}
        self._has_answered: set[str] = set()
        self._rejections: Counter[str] = Counter()

    def usable(self, job: LlmJob) -> bool:
        """Whether asking is worth a try. Reads only the store."""
        try:
            self._check(job)
        except (Unavailable, SQLAlchemyError):
            return False
        return True

    def reopen(self) -> None:
        """Reset the circuit breakers at a new start, since the proxy may have been fixed."""
        for job in LlmJob:
            self._breaker.reset(job, final=True)

    def prompt_chars(self, job: LlmJob) -> int:
        """The characters of messages and tools that a prompt may hold."""
        model = describe(self.settings, candidates(self.settings, job)[0], {})
        if self._listing is not None or self.usable(job):
            with suppress(CallFailed, Unavailable, Stopped):
                model = next((m for m in self._models(job) if m.name not in self._denied), model)
        if not model.input_price:
            return model.prompt_chars()
        # One prompt must not need so much of a small budget that it cannot be reserved.
        affordable = int(self._budget.limit(job) / 4 / model.cost(1, 0))
        return min(model.prompt_chars(), max(_MIN_PROMPT_CHARS, affordable))

    def ask(
        self,
        job: LlmJob,
        subject: str,
        messages: Sequence[Message],
        tools: Sequence[ToolSchema] = (),
        *,
        stop: threading.Event | None = None,
    ) -> Reply:
        """Raises `Unavailable`, `TooLong` or `Stopped`, and nothing else."""
        interruptible.check(stop)
        request = ChatRequest(job, subject, messages, tools, stop)
        try:
            return self._stored_reply(request) or self._send_with_retries(request)
        except (SQLAlchemyError, OSError) as error:
            raise Unavailable(f"the store failed: {type(error).__name__}") from None

    def _check(self, job: LlmJob) -> None:
        if not self.settings.enabled:
            raise Unavailable("no model is set up", final=True)
        self._breaker.check(job)

    def _stored_reply(self, request: ChatRequest) -> Reply | None:
        with self._store.read() as records:
            answered = records.llm_calls.where(request=request.digest, state="answered")
        for call in answered:
            with suppress(FileNotFoundError, ValueError):
                return Reply.model_validate_json(self._store.blobs.get(call.reply))
        return None

    def _send_with_retries(self, request: ChatRequest) -> Reply:
        unit = self.settings.llm_retry_wait
        backoff = tenacity.wait_exponential(unit) + tenacity.wait_random(0, unit / 2)

        def pause(state: tenacity.RetryCallState) -> float:
            failure = state.outcome.exception() if state.outcome else None
            return max(backoff(state), failure.wait if isinstance(failure, CallFailed) else 0)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(CallFailed),
            # A lost call is slow and is paid for, so fewer of those are retried.
            stop=lambda state: state.attempt_number >= _ROUNDS or request.lost >= _MAX_LOST_CALLS,
            wait=pause,
            sleep=lambda seconds: interruptible.sleep(seconds, request.stop),
            reraise=True,
        )
        self._check(request.job)
        self._store.blobs.put(request.body)
        try:
            return retrying(self._try_each_model, request)
        except CallFailed as failure:
            why = Unavailable(str(failure))
            self._breaker.trip(LlmJob if failure.cause is Cause.UNREACHABLE else [request.job], why)
            raise why from None
        except Unavailable as why:
            if why.final:
                jobs = LlmJob if isinstance(why, _AllUnavailable) else [request.job]
                self._breaker.trip(jobs, why)
            raise

    def _models(self, job: LlmJob, stop: threading.Event | None = None) -> list[ModelSpec]:
        if self._listing is None:
            try:
                self._listing = interruptible.run_in_thread(
                    self._proxy.listing, 3 * _GRACE_SECONDS, stop
                )
            except CallFailed as failure:
                if failure.cause in _TRANSIENT:
                    raise
                why = "the proxy will not list its models; check its address and LITELLM_KEY"
                raise _AllUnavailable(f"{why} ({failure})", final=True) from None
        if not self._listing:
            raise _AllUnavailable("the proxy lists no model", final=True)
        return choose(self.settings, job, self._listing)

    def _try_each_model(self, request: ChatRequest) -> Reply:
        """Try each of the job's models once. Raises `CallFailed` if another round may do better."""
        self._check(request.job)
        models = self._models(request.job, request.stop)
        size = len(request.body)
        fitting = [m for m in models if m.likely_tokens(size) <= m.window]
        left = [m for m in fitting if m.name not in self._denied | request.refused]
        left.sort(key=lambda model: self._cooldown_until.get(model.name, 0) > time.monotonic())
        transient: CallFailed | None = None
        while reserved := self._reserve(request, left):
            call, model = reserved
            left.remove(model)
            try:
                return self._call(request, call, model)
            except CallFailed as failure:
                self._record_failure(request, model, failure)
                transient = failure if failure.cause in _TRANSIENT else transient
        if transient:
            raise transient
        if all(model.name in self._denied for model in models):
            raise Unavailable(str(self._denied[models[0].name]), final=True)
        for refusal in request.refused.values():
            if refusal.cause is Cause.REJECTED:
                log.warning("model request rejected", detail=str(refusal), about=request.subject)
                return Reply()
        if left and not request.refused:
            limit = self._budget.limit(request.job)
            raise Unavailable(f"its budget of USD {limit:.2f} is spent", final=True)
        raise TooLong(f"a prompt of {size:,} bytes fits no model for {request.job}")

    def _record_failure(self, request: ChatRequest, model: ModelSpec, failure: CallFailed) -> None:
        failure.text = f"{model.name}: {failure}"
        log.debug("a model call failed", detail=str(failure), about=request.subject)
        request.lost += failure.billed
        if failure.cause is Cause.SPENT:
            raise _AllUnavailable(str(failure), final=True) from None
        if failure.cause is Cause.REJECTED and model.name not in self._has_answered:
            self._rejections[model.name] += 1
        # A model that has rejected every request will reject the rest: it takes no tools, say.
        if failure.cause is Cause.DENIED or self._rejections[model.name] >= _MAX_REJECTIONS:
            self._denied[model.name] = failure
        elif failure.cause in _TRANSIENT:
            pause = _COOLDOWN_WAITS * self.settings.llm_retry_wait
            self._cooldown_until[model.name] = time.monotonic() + pause
        else:
            request.refused[model.name] = failure

    def _reserve(
        self, request: ChatRequest, models: list[ModelSpec]
    ) -> tuple[LlmCall, ModelSpec] | None:
        """Reserve a call to the first model that can take one. None if all cost too much."""
        while True:
            interruptible.check(request.stop)
            refusals = []
            for model in models:
                draft = request.new_call(model, self.settings.llm_timeout + _GRACE_SECONDS)
                if isinstance(reserved := self._budget.reserve(draft, model), LlmCall):
                    return reserved, model
                refusals.append(reserved)
            if Refusal.WAIT not in refusals:
                return None
            interruptible.sleep(0.5, request.stop)
            self._check(request.job)

    def _call(self, request: ChatRequest, call: LlmCall, model: ModelSpec) -> Reply:
        def send() -> Reply:
            try:
                completion = self._proxy.complete(model, request.messages, request.tools)
            except CallFailed as failure:
                self._budget.record_failure(call, failure)
                raise
            self._budget.settle(call, model, completion)
            return completion.reply

        reply = interruptible.run_in_thread(send, call.timeout, request.stop)
        self._has_answered.add(model.name)
        self._breaker.reset(request.job)
        return reply

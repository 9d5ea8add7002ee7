"""Asking a model: from the store if it can be, else with retries and fallbacks."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import structlog
import tenacity
from sqlalchemy.exc import SQLAlchemyError

from crs.config import ModelSettings
from crs.errors import Stopped
from crs.llm import cancellation, model_selection
from crs.llm.budget import Budget, Refusal
from crs.llm.circuit_breaker import CircuitBreaker
from crs.llm.messages import LlmJob, Message, Reply, TooLong, Unavailable
from crs.llm.model_selection import Listing, ModelSpec
from crs.llm.proxy import Proxy
from crs.llm.request import ChatRequest
from crs.llm.responses import CallFailed, Cause
from crs.model import LlmCall
from crs.store.records import Store

log = structlog.get_logger()

# With the default wait, the rounds outlast the minute for which a proxy holds a rate limit.
_ROUNDS = 5
_MOST_LOST = 3
_MOST_REJECTIONS = 5
_REST_WAITS = 12
_GRACE_SECONDS = 30
_LEAST_ROOM = 16_000
_PASSING = (Cause.UNREACHABLE, Cause.BUSY, Cause.BROKEN)


class _ForAll(Unavailable):
    """Holds for every job."""


class LlmClient:
    """Safe to share between threads."""

    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self.settings = settings
        self._store = store
        self._proxy = Proxy(settings)
        self._budget = Budget(settings, store)
        self._breaker = CircuitBreaker(settings, store)
        self._listing: Listing | None = None
        self._denied: dict[str, CallFailed] = {}
        self._resting: dict[str, float] = {}
        self._proven: set[str] = set()
        self._rejections: Counter[str] = Counter()

    def usable(self, job: LlmJob) -> bool:
        """Whether asking is worth a try. Reads only the store."""
        try:
            self._check(job)
        except (Unavailable, SQLAlchemyError):
            return False
        return True

    def reopen(self) -> None:
        """Forget what was final. For a new start, since the proxy may have been put right."""
        for job in LlmJob:
            self._breaker.clear(job, final=True)

    def room(self, job: LlmJob) -> int:
        """The characters of messages and tools that a prompt may hold."""
        model = model_selection.describe(
            self.settings, model_selection.wanted(self.settings, job)[0], {}
        )
        if self._listing is not None or self.usable(job):
            with suppress(CallFailed, Unavailable, Stopped):
                model = next((m for m in self._models(job) if m.name not in self._denied), model)
        if not model.input_price:
            return model.room()
        # One prompt must not need so much of a small budget that it cannot be reserved.
        affordable = int(self._budget.limit(job) / 4 / model.cost(1, 0))
        return min(model.room(), max(_LEAST_ROOM, affordable))

    def ask(
        self,
        job: LlmJob,
        subject: str,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]] = (),
        *,
        stop: threading.Event | None = None,
    ) -> Reply:
        """Raises `Unavailable`, `TooLong` or `Stopped`, and nothing else."""
        cancellation.check(stop)
        request = ChatRequest(job, subject, messages, tools, stop)
        try:
            return self._recall(request) or self._persist(request)
        except (SQLAlchemyError, OSError) as error:
            raise Unavailable(f"the store failed: {type(error).__name__}") from None

    def _check(self, job: LlmJob) -> None:
        if not self.settings.enabled:
            raise Unavailable("no model is set up", final=True)
        self._breaker.check(job)

    def _recall(self, request: ChatRequest) -> Reply | None:
        with self._store.read() as records:
            answered = records.llm_calls.where(request=request.name, state="answered")
        for exchange in answered:
            with suppress(FileNotFoundError, ValueError):
                return Reply.model_validate_json(self._store.blobs.get(exchange.reply))
        return None

    def _persist(self, request: ChatRequest) -> Reply:
        unit = self.settings.llm_retry_wait
        backoff = tenacity.wait_exponential(unit) + tenacity.wait_random(0, unit / 2)

        def pause(state: tenacity.RetryCallState) -> float:
            failure = state.outcome.exception() if state.outcome else None
            return max(backoff(state), failure.wait if isinstance(failure, CallFailed) else 0)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(CallFailed),
            # A lost call is slow and is paid for, so fewer of those are borne.
            stop=lambda state: state.attempt_number >= _ROUNDS or request.lost >= _MOST_LOST,
            wait=pause,
            sleep=lambda seconds: cancellation.sleep(seconds, request.stop),
            reraise=True,
        )
        self._check(request.job)
        self._store.blobs.put(request.body)
        try:
            return retrying(self._round, request)
        except CallFailed as failure:
            why = Unavailable(str(failure))
            self._breaker.close(
                LlmJob if failure.cause is Cause.UNREACHABLE else [request.job], why
            )
            raise why from None
        except Unavailable as why:
            if why.final:
                self._breaker.close(LlmJob if isinstance(why, _ForAll) else [request.job], why)
            raise

    def _models(self, job: LlmJob, stop: threading.Event | None = None) -> list[ModelSpec]:
        if self._listing is None:
            try:
                self._listing = cancellation.run_in_thread(
                    self._proxy.listing, 3 * _GRACE_SECONDS, stop
                )
            except CallFailed as failure:
                if failure.cause in _PASSING:
                    raise
                why = "the proxy will not list its models; check its address and LITELLM_KEY"
                raise _ForAll(f"{why} ({failure})", final=True) from None
        if not self._listing:
            raise _ForAll("the proxy lists no model", final=True)
        return model_selection.choose(self.settings, job, self._listing)

    def _round(self, request: ChatRequest) -> Reply:
        """Try each of the job's models once. Raises `CallFailed` if another round may do better."""
        self._check(request.job)
        models = self._models(request.job, request.stop)
        if not (allowed := [m for m in models if m.name not in self._denied]):
            raise Unavailable(str(self._denied[models[0].name]), final=True)
        size = len(request.body)
        fitting = [m for m in allowed if m.load(size) <= m.window]
        left = [m for m in fitting if m.name not in request.refused]
        left.sort(key=lambda model: self._resting.get(model.name, 0) > time.monotonic())
        passing: CallFailed | None = None
        while booked := self._book(request, left):
            exchange, model = booked
            left.remove(model)
            try:
                return self._call(request, exchange, model)
            except CallFailed as failure:
                self._learn(request, model, failure)
                passing = failure if failure.cause in _PASSING else passing
        if passing:
            raise passing
        if all(model.name in self._denied for model in models):
            raise Unavailable(str(self._denied[models[0].name]), final=True)
        for refusal in request.refused.values():
            if refusal.cause is Cause.REJECTED:
                log.warning(f"a request about {request.subject} was rejected: {refusal}")
                return Reply()
        if left and not request.refused:
            limit = self._budget.limit(request.job)
            raise Unavailable(f"its budget of USD {limit:.2f} is spent", final=True)
        raise TooLong(f"a prompt of {size:,} bytes fits no model for {request.job}")

    def _learn(self, request: ChatRequest, model: ModelSpec, failure: CallFailed) -> None:
        failure.args = (f"{model.name}: {failure}",)
        log.debug(f"a call for {request.subject} failed: {failure}")
        request.lost += failure.billed
        if failure.cause is Cause.SPENT:
            raise _ForAll(str(failure), final=True) from None
        if failure.cause is Cause.REJECTED and model.name not in self._proven:
            self._rejections[model.name] += 1
        # A model that has rejected every request will reject the rest: it takes no tools, say.
        if failure.cause is Cause.DENIED or self._rejections[model.name] >= _MOST_REJECTIONS:
            self._denied[model.name] = failure
        elif failure.cause in _PASSING:
            rest = _REST_WAITS * self.settings.llm_retry_wait
            self._resting[model.name] = time.monotonic() + rest
        else:
            request.refused[model.name] = failure

    def _book(
        self, request: ChatRequest, models: list[ModelSpec]
    ) -> tuple[LlmCall, ModelSpec] | None:
        """Reserve a call to the first model that can take one. None if all are too dear."""
        while True:
            cancellation.check(request.stop)
            refusals = []
            for model in models:
                draft = request.exchange(model, self.settings.llm_timeout + _GRACE_SECONDS)
                if isinstance(booked := self._budget.reserve(draft, model), LlmCall):
                    return booked, model
                refusals.append(booked)
            if Refusal.WAIT not in refusals:
                return None
            cancellation.sleep(0.5, request.stop)
            self._check(request.job)

    def _call(self, request: ChatRequest, exchange: LlmCall, model: ModelSpec) -> Reply:
        def send() -> Reply:
            try:
                answer = self._proxy.complete(model, request.messages, request.tools)
            except CallFailed as failure:
                self._budget.write_off(exchange, failure)
                raise
            self._budget.settle(exchange, model, answer)
            return answer.reply

        reply = cancellation.run_in_thread(send, exchange.timeout, request.stop)
        self._proven.add(model.name)
        self._breaker.clear(request.job)
        return reply

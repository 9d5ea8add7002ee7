"""The client that stages use to ask a model."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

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
from crs.llm.listing import Listing
from crs.llm.messages import LlmJob, Message, Reply, Thinking, TooLong, ToolSchema, Unavailable
from crs.llm.model_health import ModelHealth
from crs.llm.model_spec import NO_PREFERENCE, ModelSpec, Preference
from crs.llm.models_and_limits import candidates, cheap_first, choose, describe
from crs.llm.proxy import Proxy
from crs.llm.responses import CallFailed, Cause
from crs.llm.thinking import History
from crs.store.records import Store

log = structlog.get_logger()

# With the default wait, the rounds outlast the minute for which a proxy holds a rate limit.
_ROUNDS = 5
_MAX_LOST_CALLS = 3
_GRACE_SECONDS = 30
_MIN_PROMPT_CHARS = 16_000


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
        self._health = ModelHealth(settings)
        self._last_model: dict[str, str] = {}
        self._stale_thinking: set[str] = set()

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
        preferred = next(iter(candidates(self.settings, job, {})), "")
        model = describe(self.settings, job, preferred, {})
        if self._listing is not None or self.usable(job):
            with suppress(CallFailed, Unavailable, Stopped):
                model = next(iter(self._health.usable(job, self._models(job))), model)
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
        preference: Preference = NO_PREFERENCE,
    ) -> Reply:
        """Raises `Unavailable`, `TooLong` or `Stopped`, and nothing else."""
        interruptible.check(stop)
        request = ChatRequest(job, subject, messages, tools, stop, preference)
        try:
            return self._stored_reply(request) or self._send_with_retries(request)
        except (SQLAlchemyError, OSError) as error:
            raise Unavailable(f"the store failed: {type(error).__name__}") from None

    def another_model(self, job: LlmJob, subject: str) -> Preference | None:
        """For any model but the one that first answered on a subject. None if there is no other."""
        with suppress(CallFailed, Unavailable, SQLAlchemyError):
            with self._store.read() as records:
                calls = records.llm_calls.where(job=job, subject=subject, state="answered")
            tried = frozenset(call.model for call in calls[:1])
            if any(each.name not in tried for each in self._health.usable(job, self._models(job))):
                return Preference(tried=tried)
        return None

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

    def _models(
        self, job: LlmJob, stop: threading.Event | None = None, *, cheap: bool = False
    ) -> list[ModelSpec]:
        if self._listing is None:
            try:
                self._listing = interruptible.run_in_thread(
                    self._proxy.listing, 3 * _GRACE_SECONDS, stop
                )
            except CallFailed as failure:
                if failure.transient:
                    raise
                why = "the proxy will not list its models; check its address and LITELLM_KEY"
                raise _AllUnavailable(f"{why} ({failure})", final=True) from None
        if not self._listing:
            raise _AllUnavailable("the proxy lists no model", final=True)
        return (cheap_first if cheap else choose)(self.settings, job, self._listing)

    def _try_each_model(self, request: ChatRequest) -> Reply:
        """Try each of the job's models once. Raises `CallFailed` if another round may do better."""
        self._check(request.job)
        models = self._models(request.job, request.stop, cheap=request.preference.cheap)
        failed: dict[str, CallFailed] = {}
        while reserved := self._reserve(request, left := self._untried(request, models, failed)):
            call, model, history = reserved
            try:
                return self._call(request, call, model, history)
            except CallFailed as failure:
                if failure.cause is Cause.BAD_THINKING and history.replayed:
                    self._stale_thinking.update(each.prefix for each in history.replayed)
                    continue
                self._record_failure(request, model, failure)
                failed[model.name] = failure
        if transient := [failure for failure in failed.values() if failure.transient]:
            raise transient[-1]
        if not self._health.usable(request.job, models):
            raise Unavailable(str(self._health.why_dropped(request.job, models[0])), final=True)
        return self._unanswered(request, unaffordable=bool(left))

    def _untried(
        self, request: ChatRequest, models: list[ModelSpec], failed: dict[str, CallFailed]
    ) -> list[ModelSpec]:
        """The model of the last turn comes first, since it has the thinking and the cache."""
        last = self._last_model.get(request.conversation)
        left = [
            model
            for model in self._health.usable(request.job, models)
            if model.name not in failed | request.refused
            and model.likely_tokens(len(request.body)) <= model.window
        ]
        left.sort(key=lambda model: model.name in request.preference.tried)
        return sorted(left, key=lambda model: (self._health.is_resting(model), model.name != last))

    def _unanswered(self, request: ChatRequest, *, unaffordable: bool) -> Reply:
        causes = {failure.cause: str(failure) for failure in request.refused.values()}
        if why := causes.get(Cause.REFUSED):
            log.warning("a model refused", detail=why, about=request.subject)
            return Reply(refusal=why)
        if why := causes.get(Cause.REJECTED):
            log.warning("model request rejected", detail=why, about=request.subject)
            return Reply()
        if Cause.EMPTY in causes:
            return Reply()
        if unaffordable and not causes:
            limit = self._budget.limit(request.job)
            raise Unavailable(f"its budget of USD {limit:.2f} is spent", final=True)
        raise TooLong(f"a prompt of {len(request.body):,} bytes fits no model for {request.job}")

    def _record_failure(self, request: ChatRequest, model: ModelSpec, failure: CallFailed) -> None:
        failure.text = f"{model.name}: {failure}"
        log.debug("a model call failed", detail=str(failure), about=request.subject)
        request.lost += failure.billed
        if failure.cause is Cause.SPENT:
            raise _AllUnavailable(str(failure), final=True) from None
        if failure.cause is Cause.BAD_THINKING:
            failure.cause = Cause.REJECTED  # none was sent
        self._health.record_failure(request.job, model, failure)
        if not failure.transient and failure.cause not in (Cause.DENIED, Cause.NO_CREDIT):
            request.refused[model.name] = failure

    def _reserve(
        self, request: ChatRequest, models: list[ModelSpec]
    ) -> tuple[LlmCall, ModelSpec, History] | None:
        """Reserve a call to the first model that can take one. None if all cost too much."""
        timeout = self.settings.llm_timeout + _GRACE_SECONDS
        histories = [request.history(model, self._stale_thinking) for model in models]
        while True:
            interruptible.check(request.stop)
            refusals = []
            for model, history in zip(models, histories, strict=True):
                draft = request.new_call(model, history, timeout)
                if isinstance(reserved := self._budget.reserve(draft, model), LlmCall):
                    return reserved, model, history
                refusals.append(reserved)
            if Refusal.WAIT not in refusals:
                return None
            interruptible.sleep(0.5, request.stop)
            self._check(request.job)

    def _call(
        self, request: ChatRequest, call: LlmCall, model: ModelSpec, history: History
    ) -> Reply:
        def send() -> Reply:
            try:
                done = self._proxy.complete(
                    model, history.messages, request.tools, request.conversation
                )
            except CallFailed as failure:
                self._budget.record_failure(call, failure)
                raise
            if done.signed_message:
                tokens = done.output_tokens or model.max_output
                kept = Thinking(message=done.signed_message, prefix=history.digest, tokens=tokens)
                done = replace(done, reply=done.reply.replace(thinking=kept))
            self._budget.settle(call, model, done)
            if done.failure:
                raise done.failure
            return done.reply

        reply = interruptible.run_in_thread(send, call.timeout, request.stop)
        self._health.record_answer(request.job, model)
        self._last_model[request.conversation] = model.name
        self._breaker.reset(request.job)
        return reply

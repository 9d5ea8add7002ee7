"""What a process has learnt about each model from its answers and failures."""

import time
from collections import Counter
from dataclasses import replace

import structlog

from crs.config import ModelSettings
from crs.llm.messages import LlmJob
from crs.llm.model_spec import ModelSpec
from crs.llm.models_and_limits import configured
from crs.llm.responses import CallFailed, Cause

log = structlog.get_logger()

_MAX_REJECTIONS = 5
_MAX_REFUSALS = 5
_COOLDOWN_WAITS = 12
_CHOSEN_MODELS = 3


class ModelHealth:
    """Which models are dropped, which are resting, and which have less context than they claim."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._dropped: dict[tuple[LlmJob, str], CallFailed] = {}
        self._spent_providers: dict[str, CallFailed] = {}
        self._cooldown_until: dict[str, float] = {}
        self._has_answered: set[str] = set()
        self._rejections: Counter[str] = Counter()
        self._refusals: Counter[tuple[LlmJob, str]] = Counter()
        self._contexts: dict[str, int] = {}

    def usable(self, job: LlmJob, models: list[ModelSpec]) -> list[ModelSpec]:
        """Of a list that the user did not write, only the first few that are left."""
        left = [self._resized(model) for model in models if not self.why_dropped(job, model)]
        return left if configured(self._settings, job) else left[:_CHOSEN_MODELS]

    def why_dropped(self, job: LlmJob, model: ModelSpec) -> CallFailed | None:
        # Models that the user named may have one provider and different accounts.
        named = configured(self._settings, job)
        spent = None if named else self._spent_providers.get(model.provider)
        return self._dropped.get((job, model.name), spent)

    def is_resting(self, model: ModelSpec) -> bool:
        return self._cooldown_until.get(model.name, 0) > time.monotonic()

    def record_answer(self, job: LlmJob, model: ModelSpec) -> None:
        self._has_answered.add(model.name)
        self._refusals[job, model.name] = 0

    def record_failure(self, job: LlmJob, model: ModelSpec, failure: CallFailed) -> None:
        if failure.transient:
            pause = _COOLDOWN_WAITS * self._settings.llm_retry_wait
            self._cooldown_until[model.name] = time.monotonic() + pause
        elif failure.cause in (Cause.DENIED, Cause.NO_CREDIT):
            if failure.cause is Cause.NO_CREDIT and model.provider:
                self._spent_providers[model.provider] = failure
            self._drop(list(LlmJob), model, failure)
        elif failure.cause is Cause.REJECTED and model.name not in self._has_answered:
            # A model that has rejected every request will reject the rest: it takes no tools, say.
            self._rejections[model.name] += 1
            if self._rejections[model.name] >= _MAX_REJECTIONS:
                self._drop(list(LlmJob), model, failure)
        elif failure.cause is Cause.REFUSED:
            # Providers suspend an account that keeps sending what they refuse.
            self._refusals[job, model.name] += 1
            if self._refusals[job, model.name] >= _MAX_REFUSALS:
                self._drop([job], model, failure)
        elif failure.cause is Cause.TRUNCATED:
            if model.name not in self._contexts:
                log.warning("a model's server cuts prompts", detail=str(failure))
            self._contexts[model.name] = min(model.context, failure.tokens_read)

    def _drop(self, jobs: list[LlmJob], model: ModelSpec, failure: CallFailed) -> None:
        if new := [job for job in jobs if (job, model.name) not in self._dropped]:
            self._dropped.update({(job, model.name): failure for job in new})
            # A fallback may hide these, and only the user can put them right.
            if failure.cause in (Cause.NO_CREDIT, Cause.REFUSED):
                log.warning("dropped a model", detail=str(failure), jobs=",".join(new))

    def _resized(self, model: ModelSpec) -> ModelSpec:
        if context := self._contexts.get(model.name):
            return replace(model, context=context, max_output=min(model.max_output, context // 4))
        return model

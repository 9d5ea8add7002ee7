"""The spending and rate limits on model calls, which every worker shares."""

from enum import Enum, auto

import structlog

from crs.config import ModelSettings
from crs.domain import BudgetLimit, LlmCall
from crs.llm.messages import LlmJob
from crs.llm.model_spec import ModelSpec
from crs.llm.responses import CallFailed, Completion
from crs.store.records import Records, Store

log = structlog.get_logger()

_MINUTE = 60


class Refusal(Enum):
    """Why a call cannot be reserved."""

    WAIT = auto()  # for the rate, or for calls in flight to give back what they do not use
    OVER_BUDGET = auto()


class Budget:
    """Reserves a call at its worst cost before it is sent, so a crash can only overcount."""

    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self._settings = settings
        self._store = store

    def limit(self, job: LlmJob) -> float:
        kept = 0 if job is LlmJob.PATCH else self._settings.llm_patch_share
        return self._settings.llm_budget * (1 - kept)

    def reserve(self, call: LlmCall, model: ModelSpec) -> LlmCall | Refusal:
        # Looking first keeps callers that wait out of the queue of writers.
        with self._store.read() as records:
            if refusal := self._refusal(records, call, model):
                return refusal
        with self._store.write() as records:
            if refusal := self._refusal(records, call, model):
                return refusal
            call = call.replace(sent_at=records.llm_calls.now())
            records.llm_calls.put(call)
            records.budget_limit.put(BudgetLimit(budget=self._settings.llm_budget))
        return call

    def settle(self, call: LlmCall, model: ModelSpec, completion: Completion) -> None:
        """Count what an answer cost. Only one that can be used is stored for a resumed run."""
        tokens_in, tokens_out = completion.input_tokens, completion.output_tokens
        counted = model.cost(tokens_in, tokens_out) if tokens_in else call.cost
        if (cost := completion.cost or counted) > call.cost:
            log.warning(
                "a call cost more than its model's price allows",
                detail="the budget holds only if the proxy gives the right price",
                model=model.name,
                usd=round(cost, 4),
            )
        if completion.failure:
            call = call.replace(state="refused", note=_note(completion.failure))
        else:
            reply = self._store.blobs.put(completion.reply.model_dump_json().encode())
            call = call.replace(state="answered", reply=reply)
        self._put(
            call.replace(
                input_tokens=tokens_in,
                output_tokens=tokens_out,
                load=tokens_in + tokens_out if tokens_in else call.load,
                cost=cost,
            )
        )

    def record_failure(self, call: LlmCall, failure: CallFailed) -> None:
        call = call.replace(state="lost", note=_note(failure))
        self._put(call if failure.billed else call.replace(state="refused", cost=0, load=0))

    def _put(self, call: LlmCall) -> None:
        # Even a worker that has been replaced knows best what its own call cost.
        with self._store.write(fenced=False) as records:
            records.llm_calls.put(call)

    def _refusal(self, records: Records, call: LlmCall, model: ModelSpec) -> Refusal | None:
        if not self._affords(records.llm_calls.costs(in_flight=True), call):
            later = self._affords(records.llm_calls.costs(in_flight=False), call)
            return Refusal.WAIT if later else Refusal.OVER_BUDGET
        requests, tokens = records.llm_calls.traffic(model.name, _MINUTE)
        if (model.rpm and requests >= model.rpm) or (model.tpm and tokens + call.load > model.tpm):
            return Refusal.WAIT
        return None

    def _affords(self, costs: dict[str, float], call: LlmCall) -> bool:
        total = sum(costs.values()) + call.cost
        job = LlmJob(call.job)
        own = total if job is LlmJob.PATCH else total - costs.get(LlmJob.PATCH, 0)
        return total <= self._settings.llm_budget and own <= self.limit(job)


def _note(failure: CallFailed) -> str:
    return str(failure).replace("\0", "")

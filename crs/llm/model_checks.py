"""Trying the proxy and each configured model, for `crs doctor`."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel

from crs.config import ModelSettings
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.model_health import ModelHealth
from crs.llm.model_spec import ModelSpec
from crs.llm.models_and_limits import choose, configured, why_unusable
from crs.llm.proxy import Proxy
from crs.llm.responses import CallFailed, Cause
from crs.llm.tool_loop import Tool, json_object
from crs.sandbox.host_checks import Check

_QUESTION = "Call the tool `report` with the number 7."
_OUTPUT_TOKENS = 256
_REASONING_OUTPUT_TOKENS = 2048
# Several times the context that local servers have by default.
_LONG_PROMPT_CHARS = 40_000
_FILLER = "if (size < 8) return -1;\n"


class _Report(BaseModel):
    """Report a number."""

    number: int


def model_checks(settings: ModelSettings) -> Iterator[Check]:
    """Only the proxy and the jobs are required: a job needs just one of its models."""
    proxy = Proxy(settings)
    try:
        listing = proxy.listing()
    except CallFailed as failure:
        remedy = "Check AIXCC_LITELLM_HOSTNAME and LITELLM_KEY, and that the proxy is running."
        yield Check(name="LiteLLM proxy", ok=False, detail=str(failure), remedy=remedy)
        return
    yield Check(name="LiteLLM proxy", ok=True, detail=str(settings.llm_url))
    for name in dict.fromkeys(name for job in LlmJob for name in configured(settings, job)):
        if problem := why_unusable(settings, name, listing):
            yield Check(name=name, ok=False, detail=problem, required=False)
    health, answered = ModelHealth(settings), dict[str, bool]()
    jobs = []
    for job in LlmJob:
        try:
            models = choose(settings, job, listing)
        except Unavailable as why:
            jobs.append(Check(name=f"Job {job}", ok=False, detail=str(why)))
            continue
        # As in a run, a model that is dropped makes room for the next.
        while model := next(
            (m for m in health.usable(job, models) if m.name not in answered), None
        ):
            try:
                check, answered[model.name] = _check_tool_calls(proxy, model), True
            except CallFailed as failure:
                health.record_failure(job, model, failure)
                check, answered[model.name] = _failed(model, failure), False
            yield check
        names = [model.name for model in health.usable(job, models) if answered[model.name]]
        detail = ", then ".join(names) or "none of its models answers"
        jobs.append(Check(name=f"Job {job}", ok=bool(names), detail=detail))
    yield from jobs


def _failed(model: ModelSpec, failure: CallFailed) -> Check:
    remedy = {
        Cause.DENIED: "Check the provider's key in the proxy.",
        Cause.NO_CREDIT: "Add credit at the provider, or raise the account's spending limit.",
    }.get(failure.cause, "")
    return Check(name=model.name, ok=False, detail=str(failure), remedy=remedy, required=False)


def _check_tool_calls(proxy: Proxy, model: ModelSpec) -> Check:
    output = _REASONING_OUTPUT_TOKENS if model.reasons else _OUTPUT_TOKENS
    brief = replace(model, max_output=min(model.max_output, output), effort=model.effort and "low")
    free = not model.cost(1, 1)
    # A long prompt shows whether a local server cuts it.
    filler = _FILLER * (min(_LONG_PROMPT_CHARS, model.prompt_chars() // 2) // len(_FILLER) * free)
    prompt = [{"role": "user", "content": filler + _QUESTION}]
    done = proxy.complete(brief, prompt, [Tool("report", _Report, str).schema], "doctor")
    if done.failure:
        raise done.failure
    calls = done.reply.calls
    ok = any(c.name == "report" and "number" in (json_object(c.arguments) or ()) for c in calls)
    price = f"USD {model.input_price:g} in and {model.output_price:g} out for a million"
    if free:
        price = "priced at 0, so the budget does not limit it"
    elif model.price_assumed:
        price = f"no known price, so counted at {price}"
    return Check(
        name=model.name,
        ok=ok,
        detail=f"{'calls tools' if ok else 'answers, but did not call a tool when asked'}; "
        f"{model.window:,} tokens a call, {price}",
        remedy="Choose a model that is trained for tools, and turn them on in its server.",
        required=False,
    )

"""Trying the proxy and each configured model, for `crs doctor`."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel

from crs.config import ModelSettings
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.models_and_limits import (
    ModelSpec,
    candidates,
    choose,
    configured,
    describe,
    why_unusable,
)
from crs.llm.proxy import Proxy
from crs.llm.responses import CallFailed, Cause
from crs.llm.tool_loop import Tool, json_object
from crs.sandbox.host_checks import Check

_PROMPT = [{"role": "user", "content": "Call the tool `report` with the number 7."}]
_OUTPUT_TOKENS = 256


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
    working = set()
    for name in dict.fromkeys(name for job in LlmJob for name in candidates(settings, job)):
        if problem := why_unusable(settings, name, listing):
            if any(name in configured(settings, job) for job in LlmJob):
                yield Check(name=name, ok=False, detail=problem, required=False)
            continue
        model = describe(settings, name, listing.get(name, {}))
        try:
            yield _check_tool_calls(proxy, model)
            working.add(name)
        except CallFailed as failure:
            remedy = "Check the provider's key in the proxy." * (failure.cause is Cause.DENIED)
            yield Check(name=name, ok=False, detail=str(failure), remedy=remedy, required=False)
    for job in LlmJob:
        try:
            names = [m.name for m in choose(settings, job, listing) if m.name in working]
            detail = ", then ".join(names) or "none of its models answers"
        except Unavailable as why:
            names, detail = [], str(why)
        yield Check(name=f"Job {job}", ok=bool(names), detail=detail)


def _check_tool_calls(proxy: Proxy, model: ModelSpec) -> Check:
    brief = replace(model, max_output=min(model.max_output, _OUTPUT_TOKENS))
    calls = proxy.complete(brief, _PROMPT, [Tool("report", _Report, str).schema]).reply.calls
    ok = any(c.name == "report" and "number" in (json_object(c.arguments) or ()) for c in calls)
    price = f"USD {model.input_price:g} in and {model.output_price:g} out for a million"
    if not model.cost(1, 1):
        # The proxy says this of any model that it does not know, a hosted one too.
        price = "priced at 0, so the budget does not limit it"
    return Check(
        name=model.name,
        ok=ok,
        detail=f"{'calls tools' if ok else 'answers, but did not call a tool when asked'}; "
        f"{model.window:,} tokens a call, {price}",
        remedy="Choose a model that is trained for tools, and turn them on in its server.",
        required=False,
    )

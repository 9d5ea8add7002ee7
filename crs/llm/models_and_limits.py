"""Which models do each job, and where their prices and limits come from."""

import re
from collections.abc import Iterator
from dataclasses import replace

from crs.config import ModelSettings
from crs.llm.competition import COMPETITION, DEFAULT_MODELS
from crs.llm.listing import Listing, ModelInfo, number
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.model_ranking import ranked
from crs.llm.model_spec import ModelSpec, Surcharge

_UNKNOWN = ModelSpec("", None, None, 16_384, 15, 75)
_EFFORT = {LlmJob.TRIAGE: "low", LlmJob.POV: "medium", LlmJob.PATCH: "high"}
# Thinking counts as output, and a reply that is cut off while it thinks is paid for and empty.
_REASONING_OUTPUT = {LlmJob.TRIAGE: 16_384, LlmJob.POV: 32_768, LlmJob.PATCH: 32_768}
# The longest reply is reserved for every call, so it must be a small part of a small budget.
_REPLIES_IN_BUDGET = 12
_PRICE = re.compile(
    r"(?:(output)_cost_per_(?:reasoning_)?token|input_cost_per_token|cache_creation_input_token_cost)"
    r"(?:_above_(\d+)k_tokens)?"
)


def configured(settings: ModelSettings, job: LlmJob) -> tuple[str, ...]:
    """The names that the user has set for a job."""
    own: tuple[str, ...] = getattr(settings, f"{job}_models")
    return own or settings.model


def candidates(settings: ModelSettings, job: LlmJob, listing: Listing) -> tuple[str, ...]:
    if names := configured(settings, job):
        return names
    return DEFAULT_MODELS[job] if settings.llm_profile == "competition" else ranked(listing, job)


def why_unusable(settings: ModelSettings, name: str, listing: Listing) -> str | None:
    """Why a model cannot be used."""
    if settings.llm_profile == "competition" and name not in COMPETITION:
        return f"{name} is not a model of the competition, and CRS_LLM_PROFILE is competition"
    if name not in listing and not any(_covers(entry, name) for entry in listing):
        return f"the proxy does not list {name}"
    return None


def choose(settings: ModelSettings, job: LlmJob, listing: Listing) -> list[ModelSpec]:
    """A job's models, the preferred one first."""
    wanted = candidates(settings, job, listing)
    problems = {name: why_unusable(settings, name, listing) for name in wanted}
    if names := [name for name, problem in problems.items() if problem is None]:
        return [describe(settings, job, name, listing.get(name, {})) for name in names]
    if configured(settings, job):
        problem = "; ".join(filter(None, problems.values()))
    elif wanted:
        problem = f"the proxy lists none of the competition's default models ({', '.join(wanted)})"
    else:
        problem = "the proxy names no chat model"
    offered = ", ".join((ranked(listing, job) or sorted(listing))[:20]) or "it has none"
    raise Unavailable(f"{problem}. Set CRS_MODEL to one of the proxy's: {offered}", final=True)


def cheap_first(settings: ModelSettings, job: LlmJob, listing: Listing) -> list[ModelSpec]:
    """A job's models after triage's, unless that costs no less or the user has named the job's."""
    own = choose(settings, job, listing)
    names = () if configured(settings, job) else candidates(settings, LlmJob.TRIAGE, listing)
    if name := next((each for each in names if not why_unusable(settings, each, listing)), None):
        cheap = describe(settings, job, name, listing.get(name, {}))
        if cheap.output_price < own[0].output_price:
            return [cheap, *(model for model in own if model.name != name)]
    return own


def describe(settings: ModelSettings, job: LlmJob, name: str, info: ModelInfo) -> ModelSpec:
    if settings.llm_profile == "competition" and name in COMPETITION:
        model = _from_table(COMPETITION[name], info)
    else:
        model = _from_proxy(settings, job, name, info)
    output = settings.llm_max_output or _reply_tokens(settings, job, model)
    return replace(model, max_output=max(1, min(model.max_output, output, model.window // 4)))


def _from_table(model: ModelSpec, info: ModelInfo) -> ModelSpec:
    """A reservation must cover the bill, even if the name stands for a costlier model."""
    return replace(
        model,
        input_price=max(model.input_price, _price(info, "input") or 0),
        output_price=max(model.output_price, _price(info, "output") or 0),
    )


def _from_proxy(settings: ModelSettings, job: LlmJob, name: str, info: ModelInfo) -> ModelSpec:
    def count(key: str) -> int | None:
        return int(number(info, key) or 0) or None

    def price(side: str, setting: float | None) -> float | None:
        reported = _price(info, side)
        return reported or (reported if setting is None else setting)

    input_price = price("input", settings.llm_input_price)
    output_price = price("output", settings.llm_output_price)
    context = count("max_input_tokens") or settings.llm_context or _UNKNOWN.context
    reasons = bool(info.get("supports_reasoning"))
    caches = bool(info.get("supports_prompt_caching"))
    takes_effort = reasons and "reasoning_effort" in info.get("supported_openai_params", ())
    return ModelSpec(
        name,
        count("rpm") or settings.llm_rpm,
        count("tpm") or settings.llm_tpm,
        context,
        _UNKNOWN.input_price if input_price is None else input_price,
        _UNKNOWN.output_price if output_price is None else output_price,
        count("max_output_tokens") or context,
        surcharges=tuple(_surcharges(info)),
        price_assumed=None in (input_price, output_price),
        provider=str(info.get("litellm_provider", "")),
        reasons=reasons,
        # An effort in the proxy's own configuration is the user's choice.
        effort=_EFFORT[job] if takes_effort and "reasoning_effort" not in info else None,
        caches=caches,
        cache_markers=caches and "claude" in info.get("model", name),
    )


def _price(info: ModelInfo, side: str) -> float | None:
    price = number(info, f"{side}_cost_per_token")
    return price and price * 1e6


def _surcharges(info: ModelInfo) -> Iterator[Surcharge]:
    """Writing to the cache costs more than plain input, and so does a long prompt."""
    for key in info:
        if (found := _PRICE.fullmatch(key)) and (price := number(info, key)):
            prices = (0, price * 1e6) if found[1] else (price * 1e6, 0)
            yield Surcharge(int(found[2] or 0) * 1000, *prices)


def _reply_tokens(settings: ModelSettings, job: LlmJob, model: ModelSpec) -> int:
    if not model.reasons:
        return _UNKNOWN.max_output
    wanted = _REASONING_OUTPUT[job]
    if model.output_price:
        wanted = min(wanted, int(settings.llm_budget / _REPLIES_IN_BUDGET / model.cost(0, 1)))
    return max(wanted, _UNKNOWN.max_output)


def _covers(entry: str, name: str) -> bool:
    return entry.endswith("*") and name.startswith(entry[:-1])

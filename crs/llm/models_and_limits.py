"""Which models do each job, and their prices and limits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from crs.config import ModelSettings
from crs.llm.messages import LlmJob, Unavailable

Listing = Mapping[str, Mapping[str, Any]]
"""The proxy's models, each with what the proxy says about it."""

# Providers add text of their own to a prompt, most of it to explain tools.
_HIDDEN_TOKENS = 1000
_BYTES_PER_TOKEN = 3


@dataclass(frozen=True)
class ModelSpec:
    """A model's limits and prices. Prices are USD for a million tokens."""

    name: str
    rpm: int | None
    tpm: int | None
    context: int
    input_price: float
    output_price: float
    max_output: int = 4096

    @property
    def window(self) -> int:
        """The tokens that one call may have, in and out."""
        return min(self.context, self.tpm or self.context)

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6

    def worst_cost(self, size: int) -> float:
        """For a prompt of `size` bytes. No token is shorter than a byte."""
        return self.cost(size + _HIDDEN_TOKENS, self.max_output)

    def likely_tokens(self, size: int) -> int:
        """The tokens that such a call is likely to need."""
        return size // _BYTES_PER_TOKEN + self.max_output

    def prompt_chars(self) -> int:
        """The longest prompt, with a sixth left for JSON's escapes."""
        return (self.window - self.max_output) * _BYTES_PER_TOKEN * 5 // 6


# Where the organizers give two limits, this has the lower. Gemini 1.5's price is unpublished
# there, so it has the highest that Google has listed.
COMPETITION = {
    model.name: model
    for model in (
        ModelSpec("oai-gpt-4o", 400, 300_000, 128_000, 5, 15),
        ModelSpec("oai-gpt-4-turbo", 400, 60_000, 128_000, 10, 30),
        ModelSpec("oai-gpt-4", 200, 20_000, 8_192, 30, 60),
        ModelSpec("oai-gpt-3.5-turbo", 800, 80_000, 16_385, 0.5, 1.5),
        ModelSpec("claude-3.5-sonnet", 1000, 80_000, 200_000, 3, 15),
        ModelSpec("claude-3-sonnet", 1000, 80_000, 200_000, 3, 15),
        ModelSpec("claude-3-opus", 1000, 40_000, 200_000, 15, 75),
        ModelSpec("claude-3-haiku", 1000, 100_000, 200_000, 0.25, 1.25),
        ModelSpec("gemini-1.5-pro", 120, None, 1_000_000, 7, 21),
        ModelSpec("gemini-1.0-pro", 120, None, 32_760, 0.5, 1.5),
        ModelSpec("gemini-pro", 120, None, 32_760, 0.5, 1.5),
        ModelSpec("azure-gpt-4o", 100, 150_000, 128_000, 5, 15),
        ModelSpec("azure-gpt-3.5-turbo", 100, 80_000, 4_097, 0.5, 1.5),
        ModelSpec("azure-gpt-3.5-turbo-16k", None, 1_000, 16_385, 3, 4),
    )
}
_UNKNOWN = ModelSpec("", None, None, 16_384, 15, 75)
_DEFAULTS = {
    LlmJob.TRIAGE: ("claude-3-haiku", "oai-gpt-4o", "claude-3.5-sonnet"),
    LlmJob.POV: ("oai-gpt-4o", "claude-3.5-sonnet", "azure-gpt-4o"),
    LlmJob.PATCH: ("claude-3.5-sonnet", "oai-gpt-4o", "azure-gpt-4o"),
}


def configured(settings: ModelSettings, job: LlmJob) -> tuple[str, ...]:
    """The names that the user has set for a job."""
    own: tuple[str, ...] = getattr(settings, f"{job}_models")
    return own or settings.model


def candidates(settings: ModelSettings, job: LlmJob) -> tuple[str, ...]:
    return configured(settings, job) or _DEFAULTS[job]


def why_unusable(settings: ModelSettings, name: str, listing: Listing) -> str | None:
    """Why a model cannot be used."""
    if settings.llm_profile == "competition" and name not in COMPETITION:
        return f"{name} is not a model of the competition, and CRS_LLM_PROFILE is competition"
    if name not in listing and not any(_covers(entry, name) for entry in listing):
        return f"the proxy does not list {name}"
    return None


def choose(settings: ModelSettings, job: LlmJob, listing: Listing) -> list[ModelSpec]:
    """A job's models, the preferred one first."""
    problems = {name: why_unusable(settings, name, listing) for name in candidates(settings, job)}
    if names := [name for name, problem in problems.items() if problem is None]:
        return [describe(settings, name, listing.get(name, {})) for name in names]
    if configured(settings, job):
        problem = "; ".join(filter(None, problems.values()))
    else:
        problem = f"the proxy lists none of the default models ({', '.join(problems)})"
    offered = ", ".join(sorted(listing)[:20]) or "it has none"
    raise Unavailable(f"{problem}. Set CRS_MODEL to one of the proxy's: {offered}", final=True)


def describe(settings: ModelSettings, name: str, info: Mapping[str, Any]) -> ModelSpec:
    def number(key: str) -> float | None:
        value = info.get(key)
        usable = isinstance(value, int | float) and math.isfinite(value) and value >= 0
        return value if usable else None

    def count(key: str) -> int | None:
        return int(number(key) or 0) or None

    def price(side: str) -> float:
        reported = number(f"{side}_cost_per_token")
        setting: float | None = getattr(settings, f"llm_{side}_price")
        listed: float = getattr(COMPETITION.get(name, _UNKNOWN), f"{side}_price")
        if name in COMPETITION:
            # A reservation must cover the bill, even if the name stands for a costlier model.
            return max(listed, (reported or 0) * 1e6)
        if reported:
            return reported * 1e6
        return next(value for value in (setting, reported, listed) if value is not None)

    model = COMPETITION.get(name) or ModelSpec(
        name,
        count("rpm") or settings.llm_rpm,
        count("tpm") or settings.llm_tpm,
        count("max_input_tokens") or settings.llm_context or _UNKNOWN.context,
        0,
        0,
        count("max_output_tokens") or settings.llm_max_output,
    )
    return replace(
        model,
        input_price=price("input"),
        output_price=price("output"),
        max_output=max(1, min(model.max_output, settings.llm_max_output, model.window // 4)),
    )


def _covers(entry: str, name: str) -> bool:
    return entry.endswith("*") and name.startswith(entry[:-1])

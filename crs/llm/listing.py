"""What the proxy says about its models."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

ModelInfo = Mapping[str, Any]
"""A model's prices, limits and abilities, under LiteLLM's names for them."""
Listing = Mapping[str, ModelInfo]
"""The proxy's models, by name."""

_PRICES = ("input_cost_per_token", "output_cost_per_token")
_KEPT = ("model", "litellm_provider", "mode", "reasoning_effort", "supported_openai_params")
_SELF_HOSTED = ("ollama", "ollama_chat", "hosted_vllm", "lm_studio", "llamafile")


def read_listing(names: Iterable[str], deployments: Iterable[Any]) -> Listing:
    """From the answers to `/models` and `/model/info`. A malformed entry is passed over."""
    listing: dict[str, dict[str, Any]] = {name: {} for name in names}
    for entry in deployments:
        with suppress(LookupError, TypeError, AttributeError):
            known = listing[entry["model_name"]]
            for key, value in _facts(entry["model_info"], entry["litellm_params"]).items():
                if isinstance(value, int | float):
                    # One name may stand for several deployments, and any of them may answer.
                    worst = max if "cost" in key else min
                    known[key] = worst(value, known.get(key, value))
                elif key in _KEPT and isinstance(value, str | list):
                    known.setdefault(key, value)
    return listing


def number(info: ModelInfo, key: str) -> float | None:
    value = info.get(key)
    usable = isinstance(value, int | float) and math.isfinite(value) and value >= 0
    return value if usable else None


def _facts(info: ModelInfo, parameters: ModelInfo) -> dict[str, Any]:
    """An unknown price is infinite. LiteLLM gives 0 for one, so a 0 must be the operator's own."""
    facts = {**info, **{key: value for key, value in parameters.items() if value is not None}}
    declared = [*parameters, *(info.get("pricing_overrides") or ())]
    self_hosted = str(parameters.get("model")).partition("/")[0] in _SELF_HOSTED
    for key in _PRICES:
        if not facts.get(key):
            free = self_hosted or (key in declared and facts.get(key) == 0)
            facts[key] = 0 if free else math.inf
    return facts

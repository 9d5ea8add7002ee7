"""Choosing among the proxy's models when the user names none.

Names go out of date within months, so none is written here. A model's version says how new it is,
and its price among its provider's current models says how capable.
"""

import re
from dataclasses import dataclass
from itertools import groupby, zip_longest

from crs.llm.listing import Listing, ModelInfo, number
from crs.llm.messages import LlmJob

_CHAT_MODES = ("chat", "responses")
_SPECIAL_PURPOSE = re.compile(
    r"(?<![a-z])(ft:|audio|realtime|live|tts|image|embedding|search|research|robotics|computer)"
)
_DATE = re.compile(r"-(\d{4}-\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{4})(?!\d)")
_VERSION = re.compile(r"(?<![\d.])(\d{1,2})(?:[.-](\d{1,2}))?(?![\d.]|b\b)")
# A small, a middle and a large model.
_TIERS = 3
_PER_PROVIDER = 8


@dataclass(frozen=True)
class _Model:
    """`family` is the name without its version, which a model shares with its successors."""

    name: str
    family: str
    version: tuple[int, int]
    price: float


def ranked(listing: Listing, job: LlmJob) -> tuple[str, ...]:
    """Best first. Providers take turns, so that a fallback survives the outage of one."""
    usable = {name: info for name, info in listing.items() if _is_general_purpose(name, info)}
    providers: dict[str, list[_Model]] = {}
    for name, info in usable.items():
        if info.get("supports_function_calling") and number(info, "output_cost_per_token"):
            providers.setdefault(str(info.get("litellm_provider")), []).append(_parse(name, info))
    turns = zip_longest(*(_one_providers(models, job) for models in providers.values()))
    # Of a local server's models, the proxy knows too little to rank them.
    return tuple(m.name for turn in turns for m in turn if m) or tuple(usable)[:_PER_PROVIDER]


def _is_general_purpose(name: str, info: ModelInfo) -> bool:
    special = _SPECIAL_PURPOSE.search(str(info.get("model", name)))
    return "*" not in name and not special and info.get("mode", "chat") in _CHAT_MODES


def _parse(name: str, info: ModelInfo) -> _Model:
    own = _DATE.sub("", str(info.get("model", name)).rpartition("/")[2]).replace("-preview", "")
    found = _VERSION.search(own)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    return _Model(name, _VERSION.sub("", own, count=1), version, info["output_cost_per_token"])


def _one_providers(models: list[_Model], job: LlmJob) -> list[_Model]:
    """The cheapest current model reads the commits, and the middle one does the rest."""
    # Of equals, the shortest name is the plain model, without a date or a speciality.
    models = sorted(models, key=lambda m: (-m.version[0], -m.version[1], len(m.name), m.name))
    tiers = _current_tiers(models)
    wanted = 0 if job is LlmJob.TRIAGE else (len(tiers) - 1) // 2
    nearest = sorted(range(len(tiers)), key=lambda at: (abs(at - wanted), -at))
    # An account may be refused all the newest. No older model is worth a higher price.
    older = [m for m in models if m not in tiers and m.price <= tiers[-1].price]
    return [*(tiers[at] for at in nearest), *older][:_PER_PROVIDER]


def _current_tiers(newest_first: list[_Model]) -> list[_Model]:
    """One model for each price, cheapest first, from as few major versions as have enough."""
    tiers: dict[float, _Model] = {}
    families = set()
    for _, generation in groupby(newest_first, lambda model: model.version[0]):
        for model in generation:
            if model.family not in families:
                families.add(model.family)
                tiers.setdefault(model.price, model)
        if len(tiers) >= _TIERS:
            break
    return [tiers[price] for price in sorted(tiers)]

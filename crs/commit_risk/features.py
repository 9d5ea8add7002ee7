"""The numbers that describe a commit's diff, from which its chance of a bug is estimated."""

import math
import re
from collections.abc import Sequence

from crs.commit_risk.heuristics import WEIGHTS, Sign
from crs.vcs.changes import Change

PLATFORM_RISK = "platform_risk"

_CONDITION = re.compile(r"\b(?:if|while|for)\s*\(|&&|\|\|")
_WORD = re.compile(r"\w")


def features_of(changes: Sequence[Change], signs: Sequence[Sign]) -> dict[str, float]:
    """Of `substantial` changes and their signs.

    Counts are logarithms, so that each weight is the power by which a count raises the chance.
    """
    added = [line for change in changes for line in change.added]
    removed = [line for change in changes for line in change.removed]
    in_functions = [line for change in changes if change.functions for line in change.added]
    conditions = _conditions(added) - _conditions(removed)
    features = {
        "changes_a_function": any(change.functions for change in changes),
        "lines_in_functions": math.log1p(_lines(in_functions)),
        "conditions_gained": math.log1p(max(0, conditions)),
        "loses_a_condition": conditions < 0,
        "shrinks": _lines(added) < _lines(removed),
        PLATFORM_RISK: max((sign.weight for sign in signs if sign.kind not in WEIGHTS), default=0),
    }
    return {name: round(float(value), 3) for name, value in features.items()}


def survival(left: int, added: int) -> dict[str, float]:
    """The share of the added lines that are left at the head. A removal has none, yet lasts."""
    return {"surviving": round(math.log(min(1, (left + 1) / (added + 1))), 3)}


def _lines(code: Sequence[str]) -> int:
    return sum(bool(_WORD.search(line)) for line in code)


def _conditions(code: Sequence[str]) -> int:
    return len(_CONDITION.findall("\n".join(code)))

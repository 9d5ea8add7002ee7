"""Telling a change of style from one of substance."""

import re
from collections.abc import Sequence
from itertools import pairwise

_BETWEEN = re.compile(r"(&&|\|\||[;,?]|(?<!\S)=(?!\S)|\b(?:if|while|for|return|else)\b)")
_COMPARISON = re.compile(r" (<=?|>=?|[=!]=) ")
_STEP = re.compile(r"(\+\+|--) (.+)|(.+) (\+\+|--)|(.+) ([-+])= 1")
_USING = ("=", ",", "?", "&&", "||", "return")
_NULLS = ("NULL", "nullptr", "null")


def is_restyled(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether tokens differ only in brackets, mirrored comparisons, null tests and increments.

    Brackets can matter, so this ranks a commit lower and does not rule it out.
    """
    return _clauses(old) == _clauses(new)


def _clauses(code: Sequence[str]) -> list[str]:
    text = " ".join(token for token in code if token not in "(){}")
    parts = ["", *(part.strip() for part in _BETWEEN.split(text))]
    return [_plain(clause, used=before in _USING) for before, clause in pairwise(parts)]


def _plain(clause: str, *, used: bool) -> str:
    """An increment whose value is `used` means what it says."""
    if not used and (step := _STEP.fullmatch(clause)):
        return f"{step[2] or step[3] or step[5]} {(step[1] or step[4] or step[6])[0]}= 1"
    if len(parts := _COMPARISON.split(clause)) != 3:
        return clause
    left, sign, right = parts
    if sign.startswith(">"):
        return f"{right} {sign.replace('>', '<')} {left}"
    if sign.startswith("<"):
        return clause
    left, right = sorted((left, right), key=lambda side: (side in _NULLS, side))
    if right in _NULLS:
        return left if sign == "!=" else f"! {left}"
    return f"{left} {sign} {right}"

"""From a function's name in a stack trace to its name in a `SourceFile`."""

import re

_OPERATOR = re.compile(r"\boperator(?:\(\)|\[\]| ?[^\w\s(]+| [\w:* &]+(?:\[\])?)")
_BRACKETED = re.compile(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_LAMBDA = re.compile(r"::(?:\$_\d+|'lambda\d*'|\{lambda).*")
_QUALIFIERS = re.compile(r"(?:\s+(?:const|volatile|&&?))+\s*$")


def plain_name(symbol: str) -> str:
    """`read`, of `bool io::File<char>::read(int) const`. A lambda goes by the function it is in."""
    symbol = _LAMBDA.sub("", symbol)
    if operator := _OPERATOR.search(symbol):
        return operator[0]
    while (shorter := _BRACKETED.sub("", symbol)) != symbol:
        symbol = shorter
    names = _QUALIFIERS.sub("", symbol).replace("::", " ").split()
    return names[-1] if names else ""

"""How long strings and formatted text can be."""

import re
from collections.abc import Sequence

from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import Node, byte_length

_DIRECTIVE = re.compile(r"%[-+ #0]*(\*|\d*)(?:\.(\*|\d+))?([hlzjt]*)(.)|\\.|.")
_DIGITS = {"d": (11, 20), "i": (11, 20), "u": (10, 20), "x": (8, 16), "X": (8, 16), "o": (11, 22)}


def string_length(string: Node) -> Sum:
    if string.bare.kind == "string_literal":
        return Sum(constant=byte_length(string.bare.text) - 2)
    return Sum.term(f"strlen({string.text})")


def longest(program: CProgram, function: Function, arguments: Sequence[Node]) -> Sum | None:
    """The most characters that a format and its values can give, without the terminator."""
    if not arguments or arguments[0].kind != "string_literal":
        return None
    total, values = Sum(), list(arguments[1:])
    for part in _DIRECTIVE.finditer(arguments[0].text[1:-1]):
        width, precision, size, kind = part.groups()
        if kind in (None, "%"):
            total += byte_length(part[0]) if kind is None else 1
            continue
        if width == "*" or len(values) < 1 + (precision == "*"):
            return None
        limit = linear(values.pop(0)) if precision == "*" else None
        value = values.pop(0)
        if kind == "s":
            total += limit or (Sum(constant=int(precision)) if precision else string_length(value))
        elif kind in "xX" and width == "2" and program.type_of(function, value).width == 1:
            total += 2
        elif kind in _DIGITS:
            total += max(int(width or 0), _DIGITS[kind][size not in ("", "h", "hh")])
        elif kind in "cpgeGE":
            total += 1 if kind == "c" else 24 + int(precision or 0)
        else:
            return None
    return total

"""What the definitions of a library's functions tell, beyond their declarations."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crs.scaffold.generate.api import Function

_DEFINITION = re.compile(r"\b(\w+)\s*\(([^(){};]*)\)[\w\s]*\{")
_QUALIFIER = re.compile(r"\[.*\]|\b(const|volatile|restrict|struct|enum|union)\b")
# An attribute's macro, or more of the type.
_NO_NAME = re.compile(r"|__\w+|[A-Z_]{3,}|int|char|short|long|double")
_MAIN = re.compile(r"\bmain\s*\(")
_SWITCH = re.compile(r"#\s*if(?:def|\s+defined)\W+(\w+_IMPL(?:EMENTATION)?)\b")


def has_main(code: str) -> bool:
    return bool(_MAIN.search(code))


def with_parameter_names(functions: Sequence[Function], code: Iterable[str]) -> list[Function]:
    """A header may give only types, and a parameter's role is told from its name."""
    declared = Counter(function.name for function in functions)
    wanted = {
        function.name
        for function in functions
        if function.style == "function" and declared[function.name] == 1
        if not all(parameter.name for parameter in function.parameters)
    }
    listed = {
        name: parameters.split(",")
        for text in (code if wanted else ())
        for name, parameters in _DEFINITION.findall(text)
        if name in wanted
    }
    return [_named(function, listed.get(function.name, ())) for function in functions]


def _named(function: Function, listed: Sequence[str]) -> Function:
    if len(listed) != len(function.parameters):
        return function
    named = zip(function.parameters, map(_name_in, listed), strict=True)
    parameters = (p if p.name else replace(p, name=name, unnamed=True) for p, name in named)
    return replace(function, parameters=tuple(parameters))


def _name_in(parameter: str) -> str:
    _, *others = re.findall(r"[\w:]+|$", _QUALIFIER.sub(" ", parameter))
    names = [word for word in others if not _NO_NAME.fullmatch(word)]
    return names[-1] if names else ""


def implementation_switch(header: str, functions: Iterable[Function], *, alone: bool) -> str:
    """The macro under which a header's text defines its functions. It is `alone` with no unit."""
    names = {function.name for function in functions if function.symbol}
    switches = list(_SWITCH.finditer(header))
    # Such a macro may also only say that the library's symbols are being exported.
    for switch in reversed(switches):
        if any(name in names for name, _ in _DEFINITION.findall(header, switch.end())):
            return switch[1]
    return switches[-1][1] if switches and alone else ""


def implements(unit: str, switch: str) -> bool:
    """Whether a unit's code puts a header's implementation into the library."""
    return bool(re.search(rf"#\s*define\s+{switch}\b", unit)) and not has_main(unit)

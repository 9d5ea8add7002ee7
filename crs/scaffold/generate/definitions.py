"""What the definitions of a library's functions tell, beyond their declarations."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crs.code.text import decode, without_comments
from crs.scaffold.generate.api import Function
from crs.scaffold.generate.project import Project

_DEFINITION = re.compile(r"\b(\w+)\s*\(([^(){};]*)\)[\w\s]*\{")
_NAME = re.compile(r"\w[\s*&]+(?:const[\s*&]+)*([A-Za-z_]\w*)\s*(?:\[.*\])?\s*$", re.S)
_SWITCH = re.compile(r"#\s*if(?:def|\s+defined)\W+(\w+_IMPL(?:EMENTATION)?)\b")


def code_of(project: Project, path: str) -> str:
    return without_comments(decode(project.read(path)))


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
    names = (found[1] if (found := _NAME.search(text)) else "" for text in listed)
    named = zip(function.parameters, names, strict=True)
    return replace(function, parameters=tuple(replace(p, name=p.name or n) for p, n in named))


def implementation_switch(header: str, functions: Iterable[Function], built: Iterable[str]) -> str:
    """The macro under which a header's text defines its functions, unless the library has them.

    `built` has the code of each unit that was compiled.
    """
    if not (switch := _SWITCH.search(header)):
        return ""
    # Such a macro may also only say that the library's symbols are being exported.
    defined = {name for name, _ in _DEFINITION.findall(header, switch.end())}
    if not any(function.symbol and function.name in defined for function in functions):
        return ""
    setting = re.compile(rf"#\s*define\s+{switch[1]}\b")
    in_library = any(setting.search(c) and not re.search(r"\bmain\s*\(", c) for c in built)
    return "" if in_library else switch[1]

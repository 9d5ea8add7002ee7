"""Reads a built project: its API in each language, and how its own programs call that."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from crs.code.file_roles import is_harness
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, without_comments
from crs.platforms.native.clang.types import Json
from crs.scaffold.generate.api import Api, read_api
from crs.scaffold.generate.clang import UNIT, Clang, file_of
from crs.scaffold.generate.definitions import (
    has_main,
    implementation_switch,
    implements,
    with_parameter_names,
)
from crs.scaffold.generate.headers import front_doors, include_name, public_headers
from crs.scaffold.generate.project import SHARED, Project, code_of
from crs.scaffold.generate.usage import Usage
from crs.store import safe_fs

PRELUDE = ("stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h")
"""Every harness includes these first, since some headers count on that."""

_UNITS = (".c", ".cc", ".cpp", ".cxx")
_LARGEST_API_DUMP, _LARGEST_CLIENT_DUMP = 100 << 20, 10 << 20
_MOST_CLIENTS, _MOST_READ, _MOST_READ_CPP = 400, 12, 3
_NUMBER = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+([A-Z]\w+)[ \t]+[( ]*\d[\w<() ]*$")
_SYMBOLS = "find . -name '*.o' -exec nm --defined-only --extern-only {} + | cut -d' ' -f3 | sort -u"


@dataclass(frozen=True)
class Library:
    """`apis` has one for the C headers and one for the C++ headers, if there are any."""

    headers: Sequence[str]
    apis: Sequence[Api]
    usage: Usage


def read_library(project: Project, clang: Clang) -> Library:
    headers = public_headers(project)
    texts = {header: project.read(header) for header in headers}
    clients = _clients(project)
    doors = front_doors(project, headers, list(clients))
    names = {door: include_name(project, door) for door in doors.values()}
    has_c = any(unit.endswith(".c") for unit in project.units) or not project.units
    in_c = [
        door
        for door in names
        if has_c and door.endswith(".h") and not clang.errors("api.c", includes([names[door]]))
    ]
    in_cpp = [door for door in names if door not in in_c]
    if has_c and project.units and all(unit.endswith(".c") for unit in project.units):
        # Such a header is more likely for another system than for another language.
        in_cpp = [door for door in in_cpp if not door.endswith(".h")]
    if in_cpp:
        reached = {path for door in in_cpp for path in project.reached(door)}
        code = decode(b"\n".join(map(project.read, sorted({*in_cpp, *reached}))))
        standard = re.findall(r"#\s*include\s*<(\w+)>", code)
        clang.precompile("api.cc", includes(names[door] for door in in_cpp), standard)
    symbols = _symbols(project) if project.units else set()
    apis = []
    for path, group in (("api.c", in_c), ("api.cc", in_cpp)):
        if own := {header: names[door] for header, door in doors.items() if door in group}:
            decls = clang.dump(path, includes(dict.fromkeys(own.values())), _LARGEST_API_DUMP)
            api = read_api(decls, own, cpp=group is in_cpp)
            api.includes = own
            header_code = {header: without_comments(decode(texts[header])) for header in own}
            _match_definitions(project, api, header_code, symbols)
            api.macros = list(dict.fromkeys(_NUMBER.findall("\n".join(header_code.values()))))
            apis.append(api)
    functions = {function.name for api in apis for function in api.functions}
    usage = Usage(functions, texts)
    for path in _most_telling(clients, functions):
        usage.read(_bodies(clang.dump(path, clients[path], _LARGEST_CLIENT_DUMP)))
    return Library(headers, apis, usage)


def _match_definitions(
    project: Project, api: Api, header_code: Mapping[str, str], symbols: set[str]
) -> None:
    """Keep the functions that the library or a header defines."""
    own = api.includes
    functions = [function for function in api.functions if function.header in own]
    for header, name in own.items():
        switch = implementation_switch(header_code[header], functions, alone=not project.units)
        built = (code_of(project, unit) for unit in project.units if symbols)
        if switch and not any(implements(unit, switch) for unit in built):
            api.switches[name] = switch
    functions = [
        function
        for function in functions
        if not (function.symbol and symbols)
        or function.symbol in symbols
        or own[function.header] in api.switches
    ]
    units = (code_of(project, unit) for unit in project.units)
    api.functions = with_parameter_names(functions, chain(header_code.values(), units))


def includes(names: Iterable[str]) -> str:
    system = "".join(f"#include <{name}>\n" for name in PRELUDE)
    return system + "".join(f'#include "{name}"\n' for name in names)


def _symbols(project: Project) -> set[str]:
    project.run(["sh", "-c", f"{_SYMBOLS} >{SHARED}/symbols"], 300)
    return set(decode(safe_fs.read_file(project.folder / "symbols", 64 << 20) or b"").split())


def _clients(project: Project) -> dict[str, str]:
    """The text of the tests, examples and tools. What a harness does is no evidence."""
    library = set(project.units)
    paths = [p for p in sorted(project.sizes) if p.endswith(_UNITS)]
    paths.sort(key=lambda path: not project.is_aside(path))
    texts = {path: decode(project.read(path)) for path in paths[:_MOST_CLIENTS]}
    return {
        path: text
        for path, text in texts.items()
        if LIBFUZZER_ENTRY not in text and not is_harness(path)
        if path not in library or has_main(text)
    }


def _most_telling(clients: dict[str, str], functions: set[str]) -> Iterator[str]:
    """Each next one names the most functions that those before it did not."""
    named = {path: functions & set(re.findall(r"\w+", text)) for path, text in clients.items()}
    seen, in_cpp = set[str](), 0
    for _ in range(_MOST_READ):
        left = [p for p in named if named[p] and (p.endswith(".c") or in_cpp < _MOST_READ_CPP)]
        if not left:
            return
        path = max(left, key=lambda p: (len(named[p] - seen), len(named[p])))
        seen |= named.pop(path)
        in_cpp += not path.endswith(".c")
        yield path


def _bodies(decls: Iterable[Json]) -> Iterator[Json]:
    """Of the functions in the file itself, and not in what it includes."""
    for decl in decls:
        if decl.get("kind") in ("NamespaceDecl", "LinkageSpecDecl"):
            yield from _bodies(decl.get("inner", ()))
        elif file_of(decl).endswith(f"/{UNIT}"):
            yield from (e for e in decl.get("inner", ()) if e.get("kind") == "CompoundStmt")

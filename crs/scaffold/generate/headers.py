"""A library's public headers: those that its build installs, or else those that look it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from crs.code.text import decode
from crs.scaffold.generate.project import Project, code_of
from crs.scaffold.generate.words import Words

ENDINGS = (".h", ".hh", ".hpp", ".hxx")

_MOST = 60
_NAMED = re.compile(r"[\w.+*/-]+\.h(?:h|pp|xx)?\b")
_IS_PRIVATE = Words(r"internal\w* private priv impl details? win windows compat")


def public_headers(project: Project) -> list[str]:
    own = sorted(p for p in project.paths if p.endswith(ENDINGS) and not project.is_aside(p))
    # A build may copy a header before it installs it.
    committed = {PurePosixPath(path).name for path in own if path in project.sizes}
    own = [p for p in own if p in project.sizes or PurePosixPath(p).name not in committed]
    own = [path for path in own if not _IS_PRIVATE(path)] or own
    installed = {path for name in set(_installed(project)) for path in _meant(name, own)}
    found = sorted(installed) or [path for path in own if "include" in path.split("/")] or own
    return sorted(found, key=lambda path: path.count("/"))[:_MOST]


def include_name(project: Project, header: str) -> str:
    """What a user of the library writes after `#include`."""
    if (parts := f"/{header}".rpartition("/include/"))[1]:
        return parts[2]
    name = PurePosixPath(header).name
    namesakes = [path for path in project.sizes if f"/{path}".endswith(f"/{name}")]
    return name if len(namesakes) < 2 else header


def front_doors(project: Project, headers: Sequence[str], clients: Sequence[str]) -> dict[str, str]:
    """For each header, the one to include: some may only be reached through another."""
    included = Counter(
        PurePosixPath(name).name
        for path in clients
        for name in re.findall(r'#\s*include\s*[<"](.+?)[>"]', decode(project.read(path)))
    )
    reach = {header: set(project.reached(header)) for header in headers}
    doors = {}
    for header in headers:
        around = [other for other in headers if header in reach[other]]
        text = code_of(project, header)
        stands_alone = included[PurePosixPath(header).name] or not (
            re.search(r"#\s*error\b.*includ", text, re.I)
            or any(included[PurePosixPath(other).name] for other in around)
        )
        best = max(around, key=lambda other: included[PurePosixPath(other).name], default=header)
        doors[header] = header if stands_alone else best
    return doors


def _installed(project: Project) -> Iterator[str]:
    """Names or patterns, from what CMake and Meson have worked out and what Makefiles say."""
    for path in project.paths:
        name = PurePosixPath(path).name
        if project.is_aside(path):
            continue
        if name == "cmake_install.cmake":
            for call in re.findall(r"file\(INSTALL [^)]*", decode(project.read(path))):
                sources = call.partition(" FILES")[2]
                yield from _NAMED.findall(sources)
                if "TYPE DIRECTORY" in call and "/include" in call.partition(" TYPE ")[0]:
                    folders = re.findall(r'"(/[^"]+?)/?"', sources.partition("FILES_MATCHING")[0])
                    yield from (f"{folder}/**" for folder in folders)
        elif name == "intro-installed.json":
            yield from _NAMED.findall(
                " ".join(re.findall(r'"([^"]+)":', decode(project.read(path))))
            )
        elif path in project.sizes and re.fullmatch(r"(?i)(GNU)?makefile(\.am)?", name):
            text = decode(project.read(path)).replace("\\\n", " ")
            text = _expanded(text)
            rule = r"(?im)^\w*include\w*_HEADERS\s*\+?=.*|^\t.*(?:\binstall|\bcp\b.*include).*"
            yield from _NAMED.findall(" ".join(re.findall(rule, text)))


def _expanded(makefile: str) -> str:
    """With the variables that it sets itself to lists of headers."""
    lists = defaultdict[str, str](str)
    for name, value in re.findall(r"(?m)^(\w+)[ \t]*[:+?]?=(.*)", makefile):
        lists[name] += "".join(f" {header} " for header in _NAMED.findall(value))
    return re.sub(r"\$[({](\w+)[)}]", lambda used: lists[used[1]] or used[0], makefile)


def _meant(name: str, headers: Sequence[str]) -> list[str]:
    """The headers that share the longest ending with a name from a build file."""
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    for start in range(len(parts) - (parts[-1] == "**")):
        tail = re.escape("/".join(parts[start:])).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
        if found := [path for path in headers if re.search(f"(^|/){tail}$", path)]:
            return found
    return []

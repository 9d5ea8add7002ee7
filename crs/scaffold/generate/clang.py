"""Asks clang about a text, in the sandbox and with the flags that a harness gets."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from shlex import join
from typing import Any, NamedTuple

from crs.code.text import decode, encode
from crs.platforms.native.clang.types import Json
from crs.scaffold.generate.project import SHARED, Project
from crs.store import safe_fs

UNIT = "crs-unit"
"""The name of the file that holds the text."""

_SECONDS = 300
_LARGEST_ERRORS = 1 << 20
_ERROR = re.compile(r"(?m)^(.*?):\d+:\d+: (?:fatal )?error: (.*)")
# C only warns of these, and each means that a call is wrong.
_STRICT = ("implicit-function-declaration", "int-conversion", "incompatible-pointer-types")
# A folder that is searched last counts as the system's.
_COMMENTS = "-fretain-comments-from-system-headers"
_ALWAYS = ("cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "sstream", "string", "vector")
# A tab marks the end of each top-level declaration, so that a dump that is cut off can be closed.
_COMPACT = r"sed -e 's/^    },$/},\t/' -e 's/^ *//'"


class Location(NamedTuple):
    """Where a token stands. If a macro gave it, `spelt` is where the macro's text has it."""

    file: str
    offset: int
    spelt: "Location | None" = None


class Clang:
    """A text is compiled as if it stood at `path`, whose ending gives its language."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._precompiled: list[str] = []

    def precompile(self, path: str, text: str, headers: Iterable[str]) -> None:
        """The C++ library's headers, which would be most of each dump and of the time."""
        names = sorted({*_ALWAYS, *headers})
        standard = "".join(f"#if __has_include(<{n}>)\n#include <{n}>\n#endif\n" for n in names)
        safe_fs.replace_file(self._project.folder / "standard.hpp", encode(standard))
        flags = [flag for flag in self._project.flags(path, encode(text)) if "-std=" in flag]
        argv = ["clang++", "-std=gnu++17", *flags, _COMMENTS, "-xc++-header"]
        argv += [f"{SHARED}/standard.hpp", "-o", f"{SHARED}/standard.pch"]
        if self._project.run(argv, _SECONDS).ok:
            self._precompiled = ["-include-pch", f"{SHARED}/standard.pch"]

    def errors(self, path: str, text: str) -> list[tuple[str, str]]:
        """Each error's file and message."""
        flags = ["-Wno-everything", *(f"-Werror={name}" for name in _STRICT)]
        flags += ["-Wno-incompatible-pointer-types-discards-qualifiers", "-fno-caret-diagnostics"]
        said = self._run(path, text, flags, "2>&1", _LARGEST_ERRORS)
        return [(os.path.normpath(file), why) for file, why in _ERROR.findall(decode(said))]

    def dump(self, path: str, text: str, limit: int) -> list[Json]:
        """The top-level declarations that fit into `limit` bytes. Errors are passed over."""
        flags = ["-w", "-fparse-all-comments", "-Xclang", "-ast-dump=json"]
        dump = self._run(path, text, flags, f"2>/dev/null | {_COMPACT}", limit)
        if len(dump) >= limit:
            dump = dump[: dump.rfind(b"},\t\n")] + b"}]}"
        try:
            return list(json.loads(decode(dump), object_hook=_Locations().read).get("inner", ()))
        except (ValueError, RecursionError, AttributeError):
            return []

    def _run(self, path: str, text: str, flags: Sequence[str], pipe: str, limit: int) -> bytes:
        folder, data = self._project.folder, encode(text)
        given = self._project.flags(path, data)
        if path.endswith(".c"):
            argv = ["clang", "-xc", *(flag for flag in given if "-std=" not in flag)]
        else:
            argv = ["clang++", "-xc++", "-std=gnu++17", *given, *self._precompiled]
        argv += ["-iquote", str(PurePosixPath(path).parent), "-fsyntax-only", "-ferror-limit=0"]
        argv.append(_COMMENTS)
        safe_fs.replace_file(folder / UNIT, data)
        safe_fs.remove(folder / "said")
        script = f"{join([*argv, *flags, f'{SHARED}/{UNIT}'])} {pipe} | head -c {limit}"
        self._project.run(["sh", "-c", f"{script} >{SHARED}/said"], _SECONDS)
        return safe_fs.read_file(folder / "said", limit) or b""


class _Locations:
    """A dump names a file only where it changes, so locations are read in its order."""

    def __init__(self) -> None:
        self._file = ""

    def read(self, data: Json) -> Any:
        if "offset" in data and "tokLen" in data:
            if "file" in data:
                self._file = os.path.normpath(data["file"])
            return Location(self._file, data["offset"])
        if expansion := data.get("expansionLoc"):
            return expansion._replace(spelt=data.get("spellingLoc") or None)
        return data


def file_of(decl: Json) -> str:
    return location.file if isinstance(location := decl.get("loc"), Location) else ""

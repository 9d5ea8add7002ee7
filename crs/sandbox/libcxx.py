"""Lets libc++ link with the host's libFuzzer.

An image's libFuzzer carries a C++ library of its own, while a distribution's needs libstdc++. So in
the sandbox, `-lc++` finds a linker script that adds libstdc++ where something needs it. That holds
for any compiler and linker, by whatever name. libstdc++ comes last, so that the project's
exceptions and type information stay those of libc++.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PLACES = ("lib/llvm*/lib", "lib/llvm*/lib/*-linux-*", "lib", "lib64", "lib/*-linux-*")
_ADDITION = "INPUT(AS_NEEDED(libstdc++.so.6))\n"


@cache
def libraries() -> tuple[Path, ...]:
    """The files that `-lc++` can find, one for each installed version."""
    found = (
        path.resolve()
        for prefix in ("/usr", "/usr/local")
        for place in _PLACES
        for path in Path(prefix).glob(f"{place}/libc++.so")
    )
    return tuple(sorted({path for path in found if path.is_file() and path.suffix == ".so"}))


def mounts(folder: Path, files: Iterable[Path]) -> list[str]:
    """bubblewrap's arguments that put scripts in place of the files. They are kept in `folder`."""
    args = []
    for number, library in enumerate(files):
        if not (script := folder / f"libc++-{number}.so").exists():
            script.write_text(f"{library.read_text(errors='replace')}\n{_ADDITION}")
        args += ["--ro-bind", str(script), str(library)]
    return args

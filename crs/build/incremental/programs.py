"""Classifies a build's programs by their command lines."""

import re
from collections.abc import Sequence

from crs.sandbox.protocol import TOOLS

UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".s", ".S")
"""The endings of translation units."""

_COMPILER = re.compile(r"(.+-)?(clang|clang\+\+|gcc|g\+\+|cc|c\+\+)(-[\d.]+)?")
_BINARY_TOOL = re.compile(r"(.+-)?(ar|ranlib|as|ld(\.\w+)?)(-[\d.]+)?")
_SANITIZER = re.compile(r"-fsanitize=.*(address|memory|undefined)")
_ARCHIVERS = ("tar", "bsdtar", "cpio")
_COPIERS = ("cp", "rsync", "install", "mv", *_ARCHIVERS)


def name(argv: Sequence[str]) -> str:
    return argv[0].rpartition("/")[2]


def is_wrapper(argv: Sequence[str]) -> bool:
    """Whether it is our compiler wrapper, as the shell that runs it is called."""
    return len(argv) > 1 and argv[1].startswith(f"{TOOLS}/bin/")


def compiles(argv: Sequence[str]) -> bool:
    return is_wrapper(argv) or bool(_COMPILER.fullmatch(name(argv)))


def in_toolchain(argv: Sequence[str]) -> bool:
    return compiles(argv) or bool(_BINARY_TOOL.fullmatch(name(argv)))


def sanitizes(argv: Sequence[str]) -> bool:
    return compiles(argv) and any(map(_SANITIZER.match, argv))


def copies(argv: Sequence[str]) -> bool:
    """Whether an output that equals its input would do so for any input, unlike that of `sed`."""
    if name(argv) == "cmake":
        return any(arg.startswith(("copy", "--install")) for arg in argv[1:3]) or argv[-1].endswith(
            "cmake_install.cmake"
        )
    return name(argv) in _COPIERS


def archives(argv: Sequence[str]) -> bool:
    """Whether it may be one half of a copy, through a pipe or a file."""
    return name(argv) in _ARCHIVERS


def schedules(argv: Sequence[str]) -> bool:
    """Whether what it does depends on the times of files, so that it cannot be run again."""
    return name(argv) in ("make", "gmake", "ninja")


def only_looks(argv: Sequence[str]) -> bool:
    """Whether it reads sources just to learn if they have changed, or what they include."""
    return name(argv) in ("git", "makedepend") or "cmake_depends" in argv[1:3]

"""What generation needs of a project that has been built with the fuzzer's instrumentation."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from crs.code.text import decode, without_comments
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE

FOLDER = "generate"
SHARED = f"{EXCHANGE}/{FOLDER}"
"""Where commands see `Project.folder`."""


class Project(Protocol):
    """Paths start at the root of the copy in which it was built. Its code runs only in `run`."""

    @property
    def sizes(self) -> Mapping[str, int]:
        """Of the committed files."""

    @property
    def paths(self) -> Collection[str]:
        """The committed files and those that the build made."""

    @property
    def units(self) -> Sequence[str]:
        """The library's source files."""

    @property
    def folder(self) -> Path:
        """For files that commands read and write."""

    def read(self, path: str) -> bytes: ...

    def is_aside(self, path: str) -> bool:
        """Whether a file is a test, an example or another project's."""

    def reached(self, path: str) -> Sequence[str]:
        """The project's files that this one includes, at any depth."""

    def flags(self, path: str, text: bytes) -> list[str]:
        """The macros and include folders that a harness with this text would be compiled with."""

    def run(self, argv: Sequence[str], seconds: float) -> Completed:
        """In the sandbox, at the root."""

    def link(self, name: str, files: Mapping[str, bytes], flags: Sequence[str]) -> str:
        """Build a fuzzer from the first file and its helpers. Returns its path in the sandbox.

        Raises `DoesNotLink`.
        """


def code_of(project: Project, path: str) -> str:
    return without_comments(decode(project.read(path)))


class DoesNotLink(Exception):
    """`missing` has the plain names of the functions that nothing defines."""

    def __init__(self, reason: str, missing: Collection[str]) -> None:
        super().__init__(reason)
        self.missing = missing

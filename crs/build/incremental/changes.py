"""The files in which a target differs from a revision that the challenge's script has built."""

from dataclasses import dataclass


class NeedsFullBuild(Exception):
    """A rebuild cannot be shown to give what the script would. The message says why."""


@dataclass(frozen=True)
class FileChange:
    """One file that differs. `old` is None if it is added, and `new` if it is removed."""

    source: str
    path: str
    old: bytes | None
    new: bytes | None

    @property
    def inside(self) -> str:
        """Its path in a sandbox."""
        return f"/src/{self.source}/{self.path}"

"""The files in which a build spec differs from a revision that has a full build."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.code.diff import BadDiff, read_diff
from crs.domain import BuildSpec
from crs.store import safe_fs

_LINK, _SUBMODULE, _NONE = "120000", "160000", "000000"
_LARGEST = 1 << 30

Commits = Mapping[str, str]
Difference = Literal["changed", "added", "removed"]
Differences = dict[tuple[str, str], Difference]
"""By source and path."""


class NeedsFullBuild(Exception):
    """An incremental build cannot be shown to give what the script would. The message says why."""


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


def differences(challenge: Challenge, commits: Commits, spec: BuildSpec) -> Differences:
    """Between the sources at some commits and a build spec. Raises `NeedsFullBuild`."""
    present: dict[tuple[str, str], tuple[bool, bool]] = {}
    for source, commit in challenge.commits_of(spec).items():
        if commit == commits[source]:
            continue
        history = challenge.sources[source]
        entries = history.git.names(
            "diff-tree", "-r", *map(history.tree, (commits[source], commit))
        )
        for info, path in zip(entries[::2], entries[1::2], strict=True):
            old, new = info[1:].split()[:2]
            if _LINK in (old, new):
                raise NeedsFullBuild(f"the link {source}/{path} differs")
            if _SUBMODULE not in (old, new):  # One that is not held is built as it lies.
                present[source, path] = old != _NONE, new != _NONE
    for patch in spec.patches:
        try:
            files = read_diff(patch.diff)
        except BadDiff as error:
            raise NeedsFullBuild(str(error)) from None
        for file in files:
            for path in file.paths:
                before, _ = present.get((patch.source, path), (path == file.old_path, False))
                present[patch.source, path] = before, path == file.new_path
    return {
        place: "changed" if before and after else "removed" if before else "added"
        for place, (before, after) in present.items()
        if before or after
    }


def with_contents(workspace: Workspace, commits: Commits, found: Differences) -> list[FileChange]:
    """The workspace has the build spec checked out."""
    changes = []
    for source, history in workspace.challenge.sources.items():
        paths = [path for owner, path in found if owner == source]
        tree = history.tree(commits[source])
        old = history.files((tree, path) for path in paths)
        for path in paths:
            file = old.get((tree, path))
            new = safe_fs.read_file(
                safe_fs.inside(workspace.root, f"src/{source}/{path}"), _LARGEST
            )
            changes.append(FileChange(source, path, file.data if file else None, new))
    return changes

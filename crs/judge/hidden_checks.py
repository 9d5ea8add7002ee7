"""The checks that only the judge is given: a folder for each commit that introduced a bug."""

import re
from dataclasses import dataclass
from pathlib import Path

from crs.challenge.challenge import Challenge
from crs.errors import BadInput
from crs.store import safe_fs


@dataclass(frozen=True)
class HiddenChecks:
    """One bug's `tests/`, laid over the challenge, and its variant PoVs in `inputs/<harness>/`."""

    folder: Path

    def lay_tests_over(self, root: Path) -> None:
        tests = self.folder / "tests"
        for path in safe_fs.walk(tests):
            safe_fs.copy(path, safe_fs.inside(root, path.relative_to(tests)))

    def inputs(self) -> list[tuple[str, Path]]:
        return [(path.parent.name, path) for path in sorted(self.folder.glob("inputs/*/*"))]


def load_hidden(path: Path, challenge: Challenge) -> dict[str, HiddenChecks]:
    if not path.is_dir():
        raise BadInput(f"--private: {path} is not a folder")
    if path.resolve().is_relative_to(challenge.root):
        raise BadInput(f"--private: {path} lies inside the challenge, where it would not be hidden")
    found = {}
    for folder in sorted(entry for entry in path.iterdir() if entry.is_dir()):
        commit = folder.name.lower()
        if not re.fullmatch(r"[0-9a-f]{40}", commit) or not challenge.source_of(commit):
            raise BadInput(f"--private: {folder} is not named for a commit of this challenge")
        found[commit] = HiddenChecks(folder)
        for harness, _ in found[commit].inputs():
            if harness not in challenge.project.harnesses:
                raise BadInput(
                    f"--private: {folder}/inputs/{harness} is not named for a harness id"
                )
    if not found:
        raise BadInput(f"--private: {path} holds no folder named for a commit")
    return found

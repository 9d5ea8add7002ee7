"""Replays an edit script as a git history whose hashes are the same everywhere."""

import os
import subprocess
from pathlib import Path

from bench import edits
from bench.edits import Step
from bench.errors import BenchError

FIRST_COMMIT_TIME = 1_704_099_600  # 2024-01-01 09:00 UTC
SECONDS_BETWEEN_COMMITS = 86_400
GIT_VERBS = ("commit", "branch", "merge")


class Repository:
    """A new repository whose first commit holds everything in `root`."""

    def __init__(self, root: Path, message: str) -> None:
        self.root = root
        self._time = FIRST_COMMIT_TIME
        self._git("init", "--initial-branch=main", "--object-format=sha1", "--template=")
        self._commit(message)

    def replay(self, steps: list[Step]) -> dict[str, str]:
        """Make the script's commits, and return the hashes of those that have a label."""
        labelled = {}
        for head, body in _sections(steps):
            message = "\n".join(head.text)
            if head.verb == "commit":
                edits.apply(body, self.root)
                commit = self._commit(message)
                if head.argument:
                    labelled[head.argument] = commit
            elif body:
                raise body[0].error("an edit outside any commit")
            elif head.verb == "merge":
                self._git("merge", "--no-ff", "--no-commit", head.argument)
                self._commit(message)
                self._git("branch", "--delete", head.argument)
            elif self._git("branch", "--list", head.argument):
                self._git("switch", head.argument)
            else:
                self._git("switch", "--create", head.argument)
        return labelled

    def diff(self, steps: list[Step]) -> bytes:
        """Return the edits as a patch against HEAD, leaving the files as they were."""
        edits.apply(steps, self.root)
        patch = self._git("diff")
        self._git("checkout", "--", ".")
        return patch

    def _commit(self, message: str) -> str:
        self._git("add", "--all", "--force")
        self._git("commit", "--message", message)
        self._time += SECONDS_BETWEEN_COMMITS
        return self._git("rev-parse", "HEAD").decode().strip()

    def _git(self, *arguments: str) -> bytes:
        # The user's settings (signing, hooks, line endings) would change the hashes.
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = "bench"
            env[f"GIT_{role}_EMAIL"] = "bench@example.invalid"
            env[f"GIT_{role}_DATE"] = f"{self._time} +0000"
        result = subprocess.run(["git", *arguments], cwd=self.root, env=env, capture_output=True)
        if result.returncode != 0:
            output = (result.stdout + result.stderr).decode(errors="replace").strip()
            raise BenchError(f"git {' '.join(arguments)} failed: {output}")
        return result.stdout


def _sections(steps: list[Step]) -> list[tuple[Step, list[Step]]]:
    """Pair each git command with the edits that follow it."""
    sections: list[tuple[Step, list[Step]]] = []
    for step in steps:
        if step.verb in GIT_VERBS:
            sections.append((step, []))
        elif sections:
            sections[-1][1].append(step)
        else:
            raise step.error("an edit outside any commit")
    return sections

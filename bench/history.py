"""Replays an edit script as a git history whose hashes are the same everywhere."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from bench import edits
from bench.churn import Churner
from bench.edits import Step
from bench.errors import BenchError
from bench.footprint import Footprints
from bench.patches import Patches

Section = tuple[Step, list[Step]]

FIRST_COMMIT_TIME = 1_704_099_600  # 2024-01-01 09:00 UTC
SECONDS_BETWEEN_COMMITS = 86_400
GIT_VERBS = ("commit", "branch", "merge", "churn")


class Repository:
    """A new repository whose first commit holds everything in `root`."""

    def __init__(self, root: Path, message: str, patches: Patches | None = None) -> None:
        self.root = root
        self._patches = patches or {}
        self._time = FIRST_COMMIT_TIME
        self._git("init", "--initial-branch=main", "--object-format=sha1", "--template=")
        self._commit(message)

    def replay(self, steps: list[Step], fixes: Sequence[list[Step]] = ()) -> dict[str, str]:
        """Make the script's commits, and return the hashes of those that have a label.

        `fixes` are the edits that must still apply at the end.
        """
        sections = _sections(steps)
        churner = None
        if any(head.verb == "churn" for head, _ in sections):
            churner = Churner(self.root, self._rehearse(sections, fixes))
        labelled = {}
        waiting = []
        for number, (head, body) in enumerate(sections):
            self._carry_out(head, body)
            if head.verb == "commit" and head.argument:
                labelled[head.argument] = self._git("rev-parse", "HEAD").decode().strip()
            elif head.verb == "churn":
                waiting.append(head)
            # Churn beside an open branch could make its merge conflict.
            if churner and waiting and len(self._git("branch").splitlines()) == 1:
                for step in waiting:
                    for message in churner.commits(step, number):
                        self._commit(message, *step.text)
                waiting = []
        if waiting:
            raise waiting[0].error("churn waits for a branch that is never merged")
        return labelled

    def diff(self, steps: list[Step]) -> bytes:
        """Return the edits as a patch against HEAD, leaving the files as they were."""
        return self._try(steps)[0]

    def _try(self, steps: list[Step]) -> tuple[bytes, Footprints]:
        footprints = edits.apply(steps, self.root, self._patches)
        self._git("add", "--all", "--force")
        patch = self._git("diff", "--cached")
        self._git("reset", "--hard")
        return patch, footprints

    def _carry_out(self, head: Step, body: list[Step]) -> Footprints:
        message = "\n".join(head.text)
        if head.verb == "commit":
            footprints = edits.apply(body, self.root, self._patches)
            self._commit(message, *footprints)
            return footprints
        if body:
            raise body[0].error("an edit outside any commit")
        if head.verb == "merge":
            self._git("merge", "--no-ff", "--no-commit", head.argument)
            self._commit(message)
            self._git("branch", "--delete", head.argument)
        elif head.verb == "branch":
            exists = self._git("branch", "--list", head.argument)
            self._git("switch", *([] if exists else ["--create"]), head.argument)
        return {}

    def _rehearse(self, sections: list[Section], fixes: Sequence[list[Step]]) -> list[Footprints]:
        """What each section, and then each fix, relies on when there is no churn."""
        steps = chain(*(body for _, body in sections), *fixes)
        paths = {step.argument for step in steps if step.verb == "file"}
        paths |= {hunk.path for hunks in self._patches.values() for hunk in hunks}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, ".rehearsal").touch()
            for path in paths:
                if (self.root / path).is_file():
                    edits.write_lines(Path(folder, path), edits.read_lines(self.root / path))
            copy = Repository(Path(folder), "Import", self._patches)
            made = [copy._carry_out(head, body) for head, body in sections]
            return made + [copy._try(fix)[1] for fix in fixes]

    def _commit(self, message: str, *paths: str) -> None:
        self._git("add", "--all", "--force", "--", *paths)
        self._git("commit", "--message", message)
        self._time += SECONDS_BETWEEN_COMMITS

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
        command = ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *arguments]
        result = subprocess.run(command, cwd=self.root, env=env, capture_output=True)
        if result.returncode != 0:
            output = (result.stdout + result.stderr).decode(errors="replace").strip()
            raise BenchError(f"git {' '.join(arguments)} failed: {output}")
        return result.stdout


def _sections(steps: list[Step]) -> list[Section]:
    """Pair each git command with the edits that follow it."""
    sections: list[Section] = []
    for step in steps:
        if step.verb in GIT_VERBS:
            sections.append((step, []))
        elif sections:
            sections[-1][1].append(step)
        else:
            raise step.error("an edit outside any commit")
    return sections

"""One source's files in a workspace, moved between revisions with as few rewrites as can be."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from crs.code.text import decode, encode
from crs.errors import BadInput
from crs.store import safe_fs
from crs.vcs.git import Git
from crs.vcs.history import History

_PROSE = (".md", ".rst", ".adoc")


class PatchDoesNotApply(Exception):
    """`git apply` refused a patch. The message is git's."""


class Checkout:
    """A source's folder in a workspace, with a git index of its own outside the copy."""

    def __init__(self, history: History, workspace: Path, index: Path) -> None:
        self.history = history
        self._workspace = workspace
        self._index = index
        self._state: tuple[str, list[str]] | None = None
        self._commit = history.checked_out
        self._patched: set[str] = set()
        self._changed: set[str] = set()
        self._git.raw("read-tree", history.tree(self._commit))
        self._git.refresh()

    @property
    def _folder(self) -> Path:
        folder = safe_fs.inside(self._workspace, f"src/{self.history.name}")
        if folder.is_symlink() or not folder.is_dir():
            raise BadInput(f"a script of the challenge has replaced src/{self.history.name}")
        return folder

    @property
    def _git(self) -> Git:
        return self.history.git.on(self._folder, self._index)

    def move_to(self, commit: str, diffs: Sequence[str], *, anew: bool = False) -> None:
        """A forced checkout, then plain `git apply`: what the scoring server does.

        Without `anew`, patched files that are in place are kept, with whatever a build did to them.
        """
        git = self._git
        in_place = not anew and self._state == (commit, list(diffs))
        if in_place and self._patched.issuperset(git.modified()):
            return
        self._state = None
        old, new = self.history.tree(self._commit), self.history.tree(commit)
        self._changed.update(self._patched, self.history.changed_paths(old, new))
        git.raw("read-tree", "-u", "--reset", new)
        self._commit, self._patched = commit, set()
        self._update_dot_git()
        for diff in diffs:
            done = git.attempt("apply", "--numstat", "-z", "--apply", stdin=encode(diff))
            if not done.ok:
                raise PatchDoesNotApply(done.stderr.decode(errors="replace").strip())
            paths = {entry.split("\t", 2)[-1] for entry in decode(done.stdout).split("\0")[:-1]}
            self._patched |= paths
            self._changed |= paths
        self._state = (commit, list(diffs))

    def _update_dot_git(self) -> None:
        """Build scripts may ask the copy's own `.git` for a version. We never run git in it."""
        own = self._folder / ".git"
        if own.is_dir() and not own.is_symlink():
            safe_fs.replace_file(own / "HEAD", f"{self._commit}\n".encode())
            safe_fs.replace_file(own / "index", self._index.read_bytes())

    def force_rebuild_if_needed(self) -> None:
        """Make every unit look new, if a file has changed that a Makefile may not track.

        Hand-written rules often leave out headers, and a stale object would be blamed or
        verified in place of the real code. The compiler cache makes the untouched units cheap.
        """
        changed = {PurePosixPath(p).name for p in self._changed if not p.endswith(_PROSE)}
        self._changed, units = set(), self.history.languages.units
        if all(name.endswith(units) and name not in self.history.included for name in changed):
            return
        for path in safe_fs.walk(self._workspace / "src"):
            if path.suffix in units:
                os.utime(path, follow_symlinks=False)
        self._git.refresh()

"""The user's repository. It is only ever read, and git runs in a mirror of it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from crs.build.project_tests.results import listed
from crs.code.text import decode, without_comments
from crs.errors import BadInput, BrokenEnvironment
from crs.platforms.registry import LANGUAGES
from crs.scaffold.init.submodules import copy_submodules
from crs.store import safe_fs
from crs.vcs.base_branch import BRANCH
from crs.vcs.git import Git, mirror
from crs.vcs.history import History

_LARGEST_TEXT = 4 << 20


def plain_name(text: str) -> str:
    """A name that needs no quoting in a script, a Makefile or a Docker tag."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-._") or "project"


class Repository:
    """The user's repository at `path`: what is checked out, as it was committed."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self._mirrors = scratch / "mirrors"
        check_root(path)
        self._git = mirror(path, self._mirrors)
        if not self._git.resolve("HEAD"):
            raise BadInput(f"{path} has no commits, and only what is committed is read")
        self._history = History(path.name, self._git, "HEAD", path, LANGUAGES)
        self.head = self._history.head
        try:
            self.sizes = self._history.sizes()
        except (BrokenEnvironment, ValueError):
            raise self._incomplete() from None

    def _incomplete(self) -> BadInput:
        return BadInput(
            f"{self.path} lacks some of its objects, as a partial clone does; "
            "clone it again without --filter"
        )

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        files = self._history.files((self.head, path) for path in paths)
        return {path: file.data for (_, path), file in files.items()}

    def text(self, path: str) -> str:
        return decode(self.read([path]).get(path, b""))

    def has(self, commit: str) -> bool:
        return self._git.resolve(commit) == commit

    def blobs(self) -> dict[str, str]:
        """The hash of each file, by path."""
        entries = (entry.partition("\t") for entry in self._git.names("ls-tree", "-r", self.head))
        return {path: info.split()[2] for info, _, path in entries}

    def paths_naming(self, words: Iterable[str]) -> set[str]:
        return set(self._git.paths_naming(words, self.head))

    def code_naming(self, words: Iterable[str]) -> dict[str, str]:
        """The files that hold one of these words, without their comments."""
        paths = self._git.paths_naming(words, self.head)
        small = [path for path in paths if 0 < self.sizes.get(path, 0) <= _LARGEST_TEXT]
        return {path: without_comments(decode(data)) for path, data in self.read(small).items()}

    def fork_point(self, revision: str) -> str:
        """The last commit that the head shares with a revision."""
        if not (found := self._git.resolve(revision) or self._git.resolve(f"origin/{revision}")):
            raise BadInput(f"--base: {self.path} has no branch, tag or commit called {revision!r}")
        shared = self._git.attempt("merge-base", found, self.head)
        if not shared.ok:
            raise BadInput(f"--base: {revision} shares no history with what is checked out")
        if (base := shared.stdout.decode().strip()) == self.head:
            raise BadInput(f"--base: no commit comes after {revision}, so none would be searched")
        return base

    def warnings(self) -> Iterator[str]:
        """Ways in which the challenge differs from the user's folder."""
        if changed := self._history.uncommitted(self.path.resolve()):
            named = listed(changed, 1)
            yield f"uncommitted changes are left out ({named}); commit them to have them"
        if not self._git.attempt("symbolic-ref", "-q", "HEAD").ok:
            yield f"HEAD is detached, so the patches will be for {self.head[:10]}"

    def clone(self, folder: Path, base: str | None) -> None:
        """The head becomes `main`. No setting, hook or other branch comes along."""
        folder.mkdir(parents=True)
        Git({}, folder)("init", "--quiet", "--template=", "--initial-branch=main")
        self.update(folder, base)

    def update(self, folder: Path, base: str | None) -> None:
        """Bring a clone to this head and base, whatever became of its own."""
        git = Git({}, folder)
        origin = self._git("rev-parse", "--absolute-git-dir").rstrip("\n")
        # Tags come too, since builds ask `git describe` for their version.
        fetch = ("fetch", "--quiet", "--force", "--update-head-ok", "--no-auto-gc")
        if not git.attempt(*fetch, "--no-recurse-submodules", origin, "HEAD:main").ok:
            raise self._incomplete()
        safe_fs.remove(folder / ".git" / "FETCH_HEAD")
        git("reset", "--quiet", "--hard")
        git(
            "update-ref",
            *((f"refs/heads/{BRANCH}", base) if base else ("-d", f"refs/heads/{BRANCH}")),
        )
        git("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def copy_submodules(self, folder: Path) -> Iterator[str]:
        """Give the clone in `folder` the submodules of every revision. Yields any warnings."""
        return copy_submodules(self._history, self.path, folder, self._mirrors)


def check_root(path: Path) -> None:
    if not path.is_dir():
        raise BadInput(f"{path} is not a folder" if path.exists() else f"{path} does not exist")
    if (path / ".git").exists():
        return
    if (path / "build.sh").is_file() and (path / "project.yaml").is_file():
        raise BadInput(
            f"{path} is an OSS-Fuzz project folder; give a clone of the project as REPO, "
            "and this folder as --oss-fuzz"
        )
    if (path / "objects").is_dir() and (path / "HEAD").is_file():
        raise BadInput(f"{path} is a bare repository; give a clone of it")
    if root := next((p for p in path.resolve().parents if (p / ".git").exists()), None):
        raise BadInput(f"{path} is only a part of a repository; give its root, {root}")
    raise BadInput(f"{path} is not a git repository; run `git init` there, and commit its files")

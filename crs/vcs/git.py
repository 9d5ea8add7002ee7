"""Running git without trusting the repository.

A repository's hooks and settings can start programs. So git is never run in a challenge's own
`.git`, only in a mirror that holds its objects and refs and nothing else.

GitPython only parses a repository's settings here (`git_dir.py`), and runs no command, not even in
a mirror or in the demo's repository. Its commands inherit the whole environment, with no way to
leave a variable out: the keys would reach git, and the `GIT_DIR` of a hook that starts `crs` would
point it at the user's own repository. They escape the output limit and the cancellation of
`crs.process`, and its `cat-file` children stay until a repository is closed. And its guard against
names that git takes for options has failed several times (CVE-2023-40267, CVE-2026-42284).
"""

import hashlib
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from crs import process
from crs.code.text import decode
from crs.errors import BadInput, BrokenEnvironment, with_detail
from crs.store import safe_fs
from crs.vcs.git_dir import git_folders

_LIMITS = process.Limits(seconds=900, output=1 << 32)
_ENV = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C.UTF-8",
}
_CONFIG = "[core]\n\tbare = true\n\tquotePath = false\n\thooksPath = /dev/null\n[gc]\n\tauto = 0\n"


class Git:
    """Runs git in one repository, with none of the user's settings or environment."""

    def __init__(self, env: Mapping[str, str], cwd: Path) -> None:
        self._env = {**_ENV, **env}
        self.folder = cwd

    def on(self, work_tree: Path, index: Path) -> "Git":
        """The same repository, with files in a folder of its own."""
        extra = {"GIT_WORK_TREE": str(work_tree), "GIT_INDEX_FILE": str(index)}
        return Git({**self._env, **extra}, work_tree)

    def modified(self) -> list[str]:
        """The tracked files of the work tree that differ from its index.

        To look into a submodule, git would run there, under that repository's own settings.
        """
        return self.names("diff-files", "--name-only", "--ignore-submodules")

    def gitlinks(self, tree: str) -> dict[str, str]:
        """The commit of each submodule of a commit or tree, by path."""
        # Listing only folders passes over every file, and a submodule counts as a folder.
        entries = (entry.partition("\t") for entry in self.names("ls-tree", "-rd", tree))
        return {path: info.split()[2] for info, _, path in entries if info.startswith("160000")}

    def resolve(self, name: str, kind: str = "commit") -> str | None:
        """The hash of the commit, or other `kind` of object, that a name leads to."""
        done = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{{kind}}}")
        return done.stdout.decode().strip() if done.ok else None

    def is_ancestor(self, commit: str, of: str) -> bool:
        """A commit is its own ancestor. One that the repository lacks is nobody's."""
        return self.attempt("merge-base", "--is-ancestor", "--end-of-options", commit, of).ok

    def paths_naming(self, words: Iterable[str], commit: str) -> list[str]:
        """A commit's text files that hold one of these words."""
        patterns = (arg for word in words for arg in ("-e", word))
        found = self.attempt("grep", "-zlwIF", *patterns, commit)
        return [entry.partition(":")[2] for entry in decode(found.stdout).split("\0")[:-1]]

    def refresh(self) -> None:
        self.attempt("update-index", "-q", "--ignore-submodules", "--refresh")

    def attempt(self, *args: str, stdin: bytes = b"") -> process.Completed:
        return process.run(["git", *args], _LIMITS, cwd=self.folder, env=self._env, stdin=stdin)

    def raw(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if not done.ok:
            problem = done.stderr.decode(errors="replace").strip()[-500:]
            raise BrokenEnvironment(with_detail(f"git {args[0]} {done.how}", problem))
        return done.stdout

    def __call__(self, *args: str, stdin: bytes = b"") -> str:
        return decode(self.raw(*args, stdin=stdin))

    def names(self, command: str, *args: str) -> list[str]:
        return decode(self.raw(command, "-z", *args)).split("\0")[:-1]


def mirror(checkout: Path, mirrors: Path, within: Path | None = None) -> Git:
    """Mirror the repository at `checkout`, unless there is a mirror of it as it is now.

    `within` is the folder that an untrusted repository may not lead out of.
    """
    own, shared = git_folders(checkout, within)
    refs = [own / "HEAD", shared / "packed-refs", *safe_fs.walk(shared / "refs")]
    state = [(path.name, safe_fs.read_file(path, 1 << 30)) for path in refs]
    objects = [(path.name, path.lstat().st_size) for path in safe_fs.walk(shared / "objects")]
    digest = hashlib.sha256(repr((checkout.resolve(), state, objects)).encode())
    destination = mirrors / digest.hexdigest()[:16]
    if not destination.exists():
        draft = destination.with_name(f".{uuid.uuid4().hex}")
        try:
            _copy(own, shared, draft)
            if any(name.endswith(".promisor") for name, _ in objects) and _has_gaps(draft):
                raise BadInput(
                    f"the source {checkout} is a partial clone, and blame needs the whole "
                    "history; clone it again without `--filter`"
                )
            with suppress(OSError):  # Another worker has made the same mirror.
                draft.rename(destination)
        finally:
            safe_fs.remove(draft)
    return Git({"GIT_DIR": str(destination)}, destination)


def _copy(own: Path, shared: Path, draft: Path) -> None:
    for name in ("objects", "refs", "packed-refs"):
        if (shared / name).exists():
            safe_fs.copy((shared / name).resolve(), draft / name)
    safe_fs.make_writable(draft)
    # It holds nothing that git cannot work out again, and may name other repositories.
    safe_fs.remove(draft / "objects" / "info")
    (draft / "refs").mkdir(exist_ok=True)
    (draft / "HEAD").write_bytes((own / "HEAD").read_bytes())
    (draft / "config").write_text(_CONFIG)


def _has_gaps(folder: Path) -> bool:
    git = Git({"GIT_DIR": str(folder)}, folder)
    return not git.attempt("rev-list", "--objects", "--quiet", "HEAD").ok

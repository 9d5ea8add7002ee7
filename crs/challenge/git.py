"""Running git without trusting the repository.

A repository's hooks and settings can start programs. So git is never run in a challenge's own
`.git`, only in a mirror that holds its objects and refs and nothing else.
"""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path

from crs import process
from crs.challenge import trees
from crs.code.text import decode
from crs.errors import BadInput, BrokenEnvironment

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
    def __init__(self, env: Mapping[str, str], cwd: Path) -> None:
        self._env = {**_ENV, **env}
        self._cwd = cwd

    def on(self, work_tree: Path, index: Path) -> "Git":
        """The same repository, with files in a folder of its own."""
        extra = {"GIT_WORK_TREE": str(work_tree), "GIT_INDEX_FILE": str(index)}
        return Git({**self._env, **extra}, work_tree)

    def attempt(self, *args: str, stdin: bytes = b"") -> process.Completed:
        return process.run(["git", *args], _LIMITS, cwd=self._cwd, env=self._env, stdin=stdin)

    def raw(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if not done.ok:
            problem = done.stderr.decode(errors="replace").strip()[-500:]
            raise BrokenEnvironment(f"git {args[0]} {done.how}: {problem}")
        return done.stdout

    def __call__(self, *args: str, stdin: bytes = b"") -> str:
        return decode(self.raw(*args, stdin=stdin))

    def names(self, command: str, *args: str) -> list[str]:
        return decode(self.raw(command, "-z", *args)).split("\0")[:-1]


def mirror(checkout: Path, mirrors: Path) -> Git:
    """Mirror the repository at `checkout`, unless there is a mirror of it as it is now."""
    own, shared = _git_folders(checkout)
    refs = [own / "HEAD", shared / "packed-refs", *trees.walk(shared / "refs")]
    state = [(path.name, trees.read_file(path, 1 << 30)) for path in refs]
    objects = [(path.name, path.lstat().st_size) for path in trees.walk(shared / "objects")]
    digest = hashlib.sha256(repr((checkout.resolve(), state, objects)).encode())
    destination = mirrors / digest.hexdigest()[:16]
    if not destination.exists():
        draft = destination.with_name(f".{uuid.uuid4().hex}")
        for name in ("objects", "refs", "packed-refs"):
            if (shared / name).exists():
                trees.copy((shared / name).resolve(), draft / name)
        trees.make_writable(draft)
        (draft / "refs").mkdir(exist_ok=True)
        (draft / "HEAD").write_bytes((own / "HEAD").read_bytes())
        (draft / "config").write_text(_CONFIG)
        try:
            draft.rename(destination)
        except OSError:  # Another worker has made the same mirror.
            trees.remove(draft)
    return Git({"GIT_DIR": str(destination)}, destination)


def _git_folders(checkout: Path) -> tuple[Path, Path]:
    """The folder that holds HEAD and the one that holds the objects; a worktree has two."""
    if not checkout.is_dir():
        raise BadInput(f"the source {checkout} does not exist")
    own = checkout / ".git"
    if own.is_file():
        own = checkout / decode(own.read_bytes()).removeprefix("gitdir:").strip()
    shared = own
    if (own / "commondir").is_file():
        shared = own / decode((own / "commondir").read_bytes()).strip()
    if not (own / "HEAD").is_file() or not (shared / "objects").is_dir():
        raise BadInput(f"the source {checkout} is not a git repository")
    if (shared / "shallow").exists():
        raise BadInput(
            f"the source {checkout} is a shallow clone, and blame needs the whole history; "
            "run `git fetch --unshallow` there"
        )
    return own, shared

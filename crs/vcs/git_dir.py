"""Finding a source's git folder, and refusing one that cannot be mirrored whole and safely."""

import os
import re
from pathlib import Path

from crs.code.text import decode
from crs.errors import BadInput
from crs.store import trees

_SMALL = 1 << 20
_CLONE = "put an ordinary `git clone` of it there"


def git_folders(checkout: Path, within: Path | None = None) -> tuple[Path, Path]:
    """The folder that holds HEAD and the one that holds the objects; a worktree has two.

    With `within`, nothing may lead out of that folder unless it leads back, as a worktree's does.
    A challenge could otherwise have one of the user's own repositories checked out for it to read.
    """
    if not checkout.is_dir():
        raise BadInput(f"the source {checkout} does not exist")
    own = checkout / ".git"
    if own.is_file():
        own = checkout / _text(own).removeprefix("gitdir:").strip()
    own = _real(own)
    shared = _real(own / _text(own / "commondir").strip())
    if not (own / "HEAD").is_file() or not (shared / "objects").is_dir():
        raise BadInput(f"the source {checkout} is not a git repository")
    if within:
        vouched = not own.is_relative_to(within) and _leads_back(own, checkout)
        if not vouched:
            _stay_within(checkout, own, shared, within)
    if problem := _problem(shared):
        raise BadInput(f"the source {checkout} {problem}")
    return own, shared


def _text(path: Path) -> str:
    return decode(trees.read_file(path, _SMALL) or b"").replace("\0", "")


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise on links that form a loop."""
    return Path(os.path.realpath(path))


def _leads_back(own: Path, checkout: Path) -> bool:
    """git notes where a worktree or a submodule is checked out."""
    places = re.findall(r'(?m)^\s*worktree = "?(.*?)"?$', _text(own / "config"))
    places += re.findall(r"(.+)/\.git$", _text(own / "gitdir").strip())
    return any(_real(own / place) == _real(checkout) for place in places)


def _stay_within(checkout: Path, own: Path, shared: Path, within: Path) -> None:
    def refuse_outside(path: Path) -> None:
        if not _real(path).is_relative_to(within):
            raise BadInput(
                f"the source {checkout} keeps its history outside the challenge, "
                f"in {_real(path)}; {_CLONE}"
            )

    for path in (own, shared, own / "HEAD", shared / "packed-refs"):
        refuse_outside(path)
    for top in (shared / "objects", shared / "refs"):
        refuse_outside(top)
        for path in top.rglob("*"):
            # In the mirror a link would lead somewhere else again, so none is taken.
            if path.is_symlink():
                raise BadInput(f"the source {checkout} has a link in its history, {path}; {_CLONE}")


def _problem(shared: Path) -> str | None:
    config = _text(shared / "config").lower()
    if (shared / "shallow").exists():
        return (
            "is a shallow clone, and blame needs the whole history; "
            "run `git fetch --unshallow` there"
        )
    if _text(shared / "objects/info/alternates").strip():
        return (
            "borrows its objects from another repository; "
            "run `git repack -a -d` there, then delete .git/objects/info/alternates"
        )
    if re.search(r"(?m)^\s*objectformat\s*=\s*sha256", config):
        return "names its commits by SHA-256, and the scoring server takes only SHA-1"
    if re.search(r"(?m)^\s*refstorage\s*=\s*reftable", config):
        return "keeps its refs in a reftable; run `git refs migrate --ref-format=files` there"
    return None

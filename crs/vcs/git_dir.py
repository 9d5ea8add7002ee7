"""Finding a source's git folder, and refusing one that cannot be mirrored whole and safely."""

import configparser
import io
import os
import re
from pathlib import Path

from crs.code.text import decode
from crs.errors import BadInput, headline
from crs.store import safe_fs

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
    return decode(safe_fs.read_file(path, _SMALL) or b"").replace("\0", "")


def _setting(folder: Path, section: str, option: str) -> str:
    """A value in a git folder's own `config`. Files that it includes are not read."""
    # Few repositories have any of these options, and GitPython takes 0.1 s to load.
    if option not in (text := _text(folder / "config")).lower():
        return ""
    # Or, where git is missing, the import fails with a traceback.
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    from git import GitConfigParser

    file = io.BytesIO(text.encode(errors="replace"))
    file.name = "config"
    try:
        return GitConfigParser(file, merge_includes=False).get(section, option, fallback="") or ""
    except configparser.Error as error:
        raise BadInput(f"cannot read {folder / 'config'}: {headline(error)}") from None


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise on links that form a loop."""
    return Path(os.path.realpath(path))


def _leads_back(own: Path, checkout: Path) -> bool:
    """git notes where a worktree or a submodule is checked out."""
    places = re.findall(r"(.+)/\.git$", _text(own / "gitdir").strip())
    places.append(_setting(own, "core", "worktree"))
    return any(place and _real(own / place) == _real(checkout) for place in places)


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
    if _setting(shared, "extensions", "objectformat") == "sha256":
        return "names its commits by SHA-256, and the scoring server takes only SHA-1"
    if _setting(shared, "extensions", "refstorage") == "reftable":
        return "keeps its refs in a reftable; run `git refs migrate --ref-format=files` there"
    return None

"""Taking a repository's submodules into its clone, as each revision records them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crs.code.text import encode
from crs.errors import BadInput, BrokenEnvironment
from crs.store import safe_fs
from crs.vcs.git import Git, mirror
from crs.vcs.git_dir import git_folders
from crs.vcs.history import SUBMODULE_REFS, History

_ADDED_PATH = re.compile(r'(?m)^\+\s*path\s*=\s*"?(.*?)"?\s*$')
_ADVICE = "`git submodule update --init --recursive --no-recommend-shallow`"


def copy_submodules(history: History, checkout: Path, clone: Path, mirrors: Path) -> Iterator[str]:
    """Only trees are taken, with none of their history. Yields a note on each gap."""
    if not (wanted := _recorded(history)):
        return
    stores = list(_stores(checkout, list(history.git.gitlinks(history.head)), mirrors))
    trees_of: dict[Git, dict[str, str]] = {store: {} for store in stores}
    missing: dict[str, str] = {}
    waiting = list(wanted.items())
    for commit, path in waiting:
        for store in stores:
            if tree := store.resolve(commit, "tree"):
                trees_of[store][commit] = tree
                inner = {sha: f"{path}/{name}" for name, sha in store.gitlinks(commit).items()}
                waiting += (pair for pair in inner.items() if pair[0] not in wanted)
                wanted |= inner
                break
        else:
            missing[commit] = path
    git = Git({"GIT_DIR": str(clone / ".git")}, clone)
    for store, found in trees_of.items():
        if found:
            listing = encode("".join(f"{tree}\n" for tree in found.values()))
            pack = store.raw("pack-objects", "--quiet", "--revs", "--stdout", stdin=listing)
            git("index-pack", "--stdin", stdin=pack)
            refs = (f"update {SUBMODULE_REFS}{sha} {tree}\n" for sha, tree in found.items())
            git("update-ref", "--stdin", stdin=encode("".join(refs)))
    whole = History(history.name, git, "main", clone, history.languages).tree(history.head)
    git.on(clone, mirrors / "index")("read-tree", "-u", "--reset", whole)
    for path in (left_out := git.gitlinks(whole)):
        yield (
            f"the submodule {path} is left out, as it is missing or shallow; if the build "
            f"needs it, run {_ADVICE}"
        )
    for path in sorted(set(missing.values()).difference(left_out)):
        yield f"some older commits are built without the submodule {path}, as its clone lacks them"


def _recorded(history: History) -> dict[str, str]:
    """Each commit that a revision has a submodule at, with its path."""
    git, head = history.git, history.head
    log = ("log", "--format=", "--full-history", "--root", "-m", "--no-renames")
    listed = _ADDED_PATH.findall(git(*log, "-p", head, "--", ".gitmodules"))
    paths = {*history.submodules, *(p for p in listed if p and p[0] != "/" and ".." not in p)}
    fields = git.names(*log, "--raw", "--no-abbrev", head, "--", *sorted(paths)) if paths else []
    changes = ((info.split(), path) for info, path in zip(fields[::2], fields[1::2], strict=True))
    return {info[3]: path for info, path in changes if info[1] == "160000"}


def _stores(checkout: Path, paths: list[str], mirrors: Path) -> Iterator[Git]:
    """The submodules that are checked out, and those that git has kept of earlier ones."""
    seen = set()
    for path in paths:
        with suppress(BadInput, BrokenEnvironment):
            yield (store := mirror(checkout / path, mirrors))
            seen.add(git_folders(checkout / path)[0])
            paths += (f"{path}/{inner}" for inner in store.gitlinks("HEAD"))
    heads = (
        path for path in safe_fs.walk(git_folders(checkout)[1] / "modules") if path.name == "HEAD"
    )
    for number, folder in enumerate(head.parent for head in heads):
        if folder not in seen and (folder / "objects").is_dir():
            (link := mirrors / f"module-{number}").mkdir()
            (link / ".git").write_bytes(b"gitdir: " + bytes(folder))
            with suppress(BadInput, BrokenEnvironment):
                yield mirror(link, mirrors)

"""Completing the checkout, which by default has one commit and no base branch."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from action.job import Job
from crs.errors import BadInput, headline


def git_dir(job: Job) -> str:
    if not (job.repository / ".git").exists():
        raise BadInput(f"{job.repository} is no checkout; run actions/checkout first, or set path")
    return _git(job.repository, "rev-parse", "--absolute-git-dir")


def fetch_history(job: Job) -> str:
    """Gives the base, or an empty string if the whole history is to be searched."""
    root, base = job.repository, job.base or job.event.get("merge_group", {}).get("base_sha", "")
    # The event's own `base.sha` may be older than the commit that GitHub merged into.
    if not base and (branch := os.environ.get("GITHUB_BASE_REF")):
        base = f"refs/remotes/origin/{branch}"
    for folder in _checkouts(root):
        if _git(folder, "rev-parse", "--is-shallow-repository") == "true":
            _fetch(folder, "--unshallow", _git(folder, "rev-parse", "HEAD"))
    if base.startswith("refs/remotes/") and not _git(root, "for-each-ref", base):
        _fetch(root)
    return str(base)


def _checkouts(folder: Path) -> Iterator[Path]:
    """With its submodules. `git submodule` would stop at one that `.gitmodules` lacks."""
    yield folder
    for entry in _git(folder, "ls-files", "--stage", "-z").split("\0"):
        inner = folder / entry.partition("\t")[2]
        if entry.startswith("160000") and (inner / ".git").exists():
            yield from _checkouts(inner)


def _fetch(folder: Path, *more: str) -> None:
    """Tags come too, since builds ask `git describe` for their version."""
    refs = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
    try:
        # Some branch may point at a commit that a submodule no longer has.
        _git(folder, "fetch", "--quiet", "--no-recurse-submodules", "origin", *refs, *more)
    except BadInput as error:
        raise BadInput(
            f"cannot fetch the history ({error}); give actions/checkout `fetch-depth: 0`"
        ) from None


def _git(folder: Path, *args: str) -> str:
    """With the checkout's own settings, which hold the job's credentials."""
    done = subprocess.run(
        ["git", "-C", str(folder), *args],
        env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise BadInput(headline(done.stderr))
    return done.stdout.strip()

"""Makes the kernel challenge and its answers, from the part of Linux that it needs."""

import fnmatch
import hashlib
import json
import re
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel

from bench import edits
from bench.errors import BenchError
from bench.history import Repository
from bench.make import TEMPLATE, write_answers
from bench.rig import git
from crs.build.workspace.workspace import Workspace
from crs.config import load_settings
from crs.domain import SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.kernel import build_outputs

DATA = Path(__file__).resolve().parent / "challenge"


class Recipe(BaseModel):
    package: str
    version: str
    sha256: str
    source: str
    keep: list[str]


def load_recipe() -> Recipe:
    return Recipe.model_validate(yaml.safe_load((DATA / "recipe.yaml").read_bytes()))


def make(dest: Path, *, pinned: bool = True) -> None:
    """Write `challenge/`, `private/` and `bugs.json` in a new folder, as `bench.make` does."""
    recipe = load_recipe()
    tarball = _installed(recipe, pinned)
    history = edits.load(DATA / "history.edits")
    dest.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dest.parent) as scratch:
        made = Path(scratch, "made")
        for layer in (TEMPLATE, DATA / "files"):
            shutil.copytree(layer, made / "challenge", dirs_exist_ok=True)
        source = made / "challenge" / "src" / recipe.source
        _unpack(tarball, rule(recipe.keep), source)
        repository = Repository(source, f"Import {recipe.package}")
        commits = repository.replay(history)
        for label, commit in commits.items():
            write_answers(DATA / "bugs" / label, repository, made / "private" / commit)
        # Every workspace copies the repository, and one pack is quicker than many files.
        git(source, "repack", "-adq", "--window=0")
        (made / "bugs.json").write_text(json.dumps(commits, indent=2) + "\n")
        made.rename(dest)


def build_in_place(made: Path, jobs: int) -> None:
    """Leave the head built in its tree, as `./run.sh build` would.

    Each ruling of the judge takes a fresh copy, and would otherwise compile all of Linux.
    """
    with tempfile.TemporaryDirectory(dir=made) as scratch:
        challenge = open_challenge(made / "challenge", Path(scratch))
        if build_outputs.image(challenge.project, challenge.root):
            return
        with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs) as builds:
            workspace = Workspace(builds.config, builds.folder / "first")
            if not (done := workspace.build()).ok:
                raise BenchError(f"the kernel's build {done.how}:\n{done.tail()}")
            (challenge.root / "src").rename(Path(scratch, "unbuilt"))
            (workspace.root / "src").rename(challenge.root / "src")


def rule(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is kept: the first pattern to match decides, and `!` leaves out."""
    parts = (f"(?P<p{n}>{fnmatch.translate(p.lstrip('!'))})" for n, p in enumerate(patterns))
    whole = re.compile("|".join(parts))
    keeping = {f"p{n}" for n, pattern in enumerate(patterns) if not pattern.startswith("!")}
    return lambda path: bool((found := whole.match(path)) and found.lastgroup in keeping)


def _installed(recipe: Recipe, pinned: bool) -> Path:
    tarball = Path(f"/usr/src/{recipe.package}.tar.xz")
    advice = f"run `sudo apt-get install {recipe.package}={recipe.version}`"
    if not tarball.is_file():
        raise BenchError(f"there is no {tarball}; {advice}")
    with tarball.open("rb") as file:
        if pinned and hashlib.file_digest(file, "sha256").hexdigest() != recipe.sha256:
            raise BenchError(f"{tarball} is not the pinned one; {advice}, or pass --unpinned")
    return tarball


def _unpack(tarball: Path, kept: Callable[[str], bool], dest: Path) -> None:
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            wanted = member.isfile() and ".." not in name.split("/") and kept(name)
            if wanted and (content := archive.extractfile(member)):
                path = dest / name.lstrip("/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.read())
                path.chmod(0o755 if member.mode & 0o100 else 0o644)

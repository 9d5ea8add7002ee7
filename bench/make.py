"""Makes a challenge with planted bugs, and its answers, from real upstream code."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

from bench import edits, upstream
from bench.errors import BenchError
from bench.history import Repository

BENCH = Path(__file__).resolve().parent
CHALLENGES = BENCH / "challenges"
TEMPLATE = BENCH.parent / "crs" / "scaffold" / "template"
REPEAT = re.compile(r"«(.*?)\*(\d+)»", re.DOTALL)


class Recipe(BaseModel):
    """The contents of a challenge's `recipe.yaml`."""

    model_config = ConfigDict(extra="forbid")

    upstream: upstream.Upstream
    source: str
    beside: dict[str, str]


def names() -> list[str]:
    """The challenges that can be made."""
    return sorted(path.parent.name for path in CHALLENGES.glob("*/recipe.yaml"))


def make(name: str, dest: Path) -> None:
    """Write `dest/challenge` and `dest/private`. A failure leaves neither behind."""
    if name not in names():
        raise BenchError(f"no challenge '{name}'; there are: {', '.join(names())}")
    parts = ("challenge", "private")
    for part in parts:
        if (dest / part).exists():
            raise BenchError(f"{dest / part} already exists")
    data = CHALLENGES / name
    recipe = Recipe.model_validate(yaml.safe_load((data / "recipe.yaml").read_bytes()))
    tarball = upstream.fetch(recipe.upstream)

    dest.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dest) as scratch:
        challenge, private = (Path(scratch, part) for part in parts)
        source = _lay_out(data, recipe, tarball, challenge)
        repository = Repository(source, f"Import {recipe.upstream.tarball}")
        for label, commit in repository.replay(edits.load(data / "history.edits")).items():
            _write_answers(data / "bugs" / label, repository, private / commit)
        for part in parts:
            Path(scratch, part).rename(dest / part)


def expand(text: str) -> bytes:
    """Turn an entry of `inputs.yaml` into bytes: one a character, with «TEXT*N» repeated."""
    return REPEAT.sub(lambda match: match[1] * int(match[2]), text).encode("latin-1")


def _lay_out(data: Path, recipe: Recipe, tarball: Path, challenge: Path) -> Path:
    """Write the challenge's files, and return the folder of its pristine source."""
    for layer in (TEMPLATE, BENCH / "common", data / "files"):
        shutil.copytree(layer, challenge, dirs_exist_ok=True)
    (challenge / "out").mkdir()
    (challenge / "work").mkdir()
    source = challenge / "src" / recipe.source
    upstream.unpack(tarball, recipe.upstream.root, source)
    for origin, target in recipe.beside.items():
        shutil.copytree(source / origin, challenge / "src" / target, dirs_exist_ok=True)
    return source


def _write_answers(bug: Path, repository: Repository, dest: Path) -> None:
    shutil.copytree(bug / "tests", dest / "tests" / "src" / "test" / "private")
    (dest / "patch.diff").write_bytes(repository.diff(edits.load(bug / "fix.edits")))
    for harness, inputs in yaml.safe_load((bug / "inputs.yaml").read_bytes()).items():
        folder = dest / "inputs" / harness
        folder.mkdir(parents=True)
        for name, text in inputs.items():
            (folder / name).write_bytes(expand(text))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.make", description=__doc__)
    parser.add_argument("name", metavar="NAME", help=f"one of: {', '.join(names())}")
    parser.add_argument("dest", metavar="DEST", type=Path, help="gets challenge/ and private/")
    arguments = parser.parse_args(argv)
    try:
        make(arguments.name, arguments.dest)
    except (BenchError, OSError) as error:
        print(f"bench.make: {error}", file=sys.stderr)
        return 1
    print(f"Made {arguments.dest / 'challenge'}; its answers are in {arguments.dest / 'private'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Makes a challenge with planted bugs, and its answers, from real upstream code."""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from bench import edits, maven, patches, recipe, upstream
from bench.errors import BenchError
from bench.history import Repository
from bench.recipe import Recipe, names

BENCH = Path(__file__).resolve().parent
TEMPLATE = BENCH.parent / "crs" / "scaffold" / "template"
REPEAT = re.compile(r"«(.*?)\*(\d+)»", re.DOTALL)


def make(name: str, dest: Path) -> None:
    """Write `challenge/`, `private/` and `bugs.json` in `dest`. A failure leaves none behind."""
    chosen = recipe.load(name)
    parts = ("challenge", "private", "bugs.json")
    for part in parts:
        if (dest / part).exists():
            raise BenchError(f"{dest / part} already exists")
    data = recipe.CHALLENGES / name
    tarball, debian = _fetch(chosen)
    history = edits.load(data / "history.edits")
    labels = [step.argument for step in history if step.verb == "commit" and step.argument]
    fixes = [edits.load(data / "bugs" / label / "fix.edits") for label in labels]

    dest.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dest) as scratch:
        challenge, private, index = (Path(scratch, part) for part in parts)
        source = _lay_out(data, chosen, tarball, challenge)
        edits.apply([edits.Step(f"{data}/recipe.yaml", "patch", p) for p in debian], source, debian)
        if chosen.maven_fetch:
            fetched = maven.dependencies(source, chosen.maven_fetch)
            shutil.copytree(fetched, challenge / "src" / "maven_repo", dirs_exist_ok=True)
        repository = Repository(source, f"Import {tarball.name}", debian)
        commits = repository.replay(history, fixes)
        private.mkdir()
        for label, commit in commits.items():
            write_answers(data / "bugs" / label, repository, private / commit)
        index.write_text(json.dumps(commits, indent=2) + "\n")
        for part in parts:
            Path(scratch, part).rename(dest / part)


def expand(text: str) -> bytes:
    """Turn an entry of `inputs.yaml` into bytes: one a character, with «TEXT*N» repeated."""
    return REPEAT.sub(lambda match: match[1] * int(match[2]), text).encode("latin-1")


def common(chosen: Recipe) -> Path:
    """The scripts that the challenge shares with the others of its language."""
    return BENCH / ("common-java" if chosen.is_java else "common")


def _fetch(chosen: Recipe) -> tuple[Path, patches.Patches]:
    """The upstream archive, and Debian's patches to it."""
    origin = chosen.upstream
    if isinstance(origin, maven.Artifact):
        if chosen.debian:
            raise BenchError(f"{origin.maven} is from Maven, so it has no Debian patches")
        return maven.fetch(origin), {}
    tarball = upstream.fetch(origin)
    texts = upstream.fetch_patches(origin, chosen.debian) if chosen.debian else {}
    return tarball, {key: patches.parse(key, text, origin.root) for key, text in texts.items()}


def _lay_out(data: Path, chosen: Recipe, tarball: Path, challenge: Path) -> Path:
    """Write the challenge's files, and return the folder of its pristine source."""
    for layer in (TEMPLATE, BENCH / "organizers", common(chosen), data / "files"):
        shutil.copytree(layer, challenge, dirs_exist_ok=True)
    (challenge / "out").mkdir()
    (challenge / "work").mkdir()
    source = challenge / "src" / chosen.source
    if isinstance(chosen.upstream, maven.Artifact):
        maven.unpack(tarball, source)
    else:
        upstream.unpack(tarball, chosen.upstream.root, source)
    for library in chosen.libraries:
        maven.install(library, challenge / "src" / "maven_repo")
    for origin, target in chosen.beside.items():
        shutil.copytree(source / origin, challenge / "src" / target, dirs_exist_ok=True)
    return source


def write_answers(bug: Path, repository: Repository, dest: Path) -> None:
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

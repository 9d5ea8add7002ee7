"""Challenges that the runners make once, and keep from one call to the next."""

import argparse
import hashlib
from collections.abc import Iterable
from pathlib import Path

from bench import make, recipe
from bench.errors import BenchError
from crs.store import safe_fs


def add_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: all of the part")
    parser.add_argument("--part", choices=["tuning", "held-out", "all"], default="tuning")
    suites = ["search", "large", "java", "model"]
    parser.add_argument("--suite", choices=suites, default="search", help="if none is named")
    kept = "keeps the challenges, the finished runs and the results"
    parser.add_argument("--folder", type=Path, default=Path("build/bench/trials"), help=kept)


def chosen(args: argparse.Namespace) -> list[str]:
    """A held-out challenge is run only if its part is asked for, even when it is named."""
    recipes = {name: recipe.load(name) for name in args.names or recipe.names()}
    inside = [name for name, found in recipes.items() if args.part in (found.part, "all")]
    for name in args.names:
        if name not in inside:
            raise BenchError(f"{name} is not of the {args.part} part; pass --part to run it")
    names = [name for name in inside if args.names or recipes[name].suite == args.suite]
    if not names:
        raise BenchError(f"the {args.part} part has no challenges of the {args.suite} suite")
    return names


def digest(folders: Iterable[Path], extra: str = "") -> str:
    found = hashlib.sha256(extra.encode())
    for folder in folders:
        for path in safe_fs.walk(folder):
            if "__pycache__" not in path.parts:
                found.update(bytes(path.relative_to(folder)) + b"\0" + path.read_bytes())
    return found.hexdigest()[:16]


def obtain(name: str, folder: Path) -> Path:
    """The folder with all that belongs to one challenge, its finished trials included."""
    made = folder.resolve() / name
    stamp = made / "recipe.digest"
    current = digest([recipe.CHALLENGES / name, make.common(recipe.load(name))])
    if not stamp.exists():
        make.make(name, made)
        stamp.write_text(current)
    elif stamp.read_text() != current:
        raise BenchError(f"{name} has changed since its trials began; delete {made} to start anew")
    return made

"""The commits of a real history that a later fix names as the cause of a crash."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from bench.errors import BenchError
from crs.code.file_roles import is_harness, is_test
from crs.platforms.registry import LANGUAGES
from crs.vcs.git import Git

_NAMED = re.compile(r"(?im)(?:^Fixes:|\bintroduced (?:in|by))\s+(?:commit\s+)?([0-9a-f]{7,40})\b")
_CRASH = re.compile(
    r"(?i)overflow|overrun|over-?read|out.of.bound|use.after.free|double.free|crash|segfault"
    r"|segmentation|null.(pointer|deref)|memory corruption"
)


@dataclass(frozen=True)
class Fault:
    """A commit that brought in a bug, and the one that fixed it."""

    guilty: str
    fix: str


@dataclass(frozen=True)
class Window:
    """The commits that `head` has and `base` lacks. The `faults` are not yet fixed at the head."""

    base: str
    head: str
    faults: tuple[Fault, ...]


def git_folder(path: Path) -> Path:
    """Of a checkout or a bare repository."""
    folder = path / ".git" if (path / ".git").exists() else path
    if not (folder.name == ".git" or (folder / "HEAD").is_file()):
        raise BenchError(f"{path} is not a git repository")
    return folder.resolve()


def open_repository(path: Path) -> Git:
    return Git({"GIT_DIR": str(git_folder(path))}, path)


def read_osv(folder: Path) -> list[Fault]:
    """Of the YAML records under a folder, those whose bisection ended at a single commit."""
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder")
    faults = []
    for path in sorted(folder.rglob("*.yaml")):
        text = path.read_text(errors="replace")
        ends = [
            re.findall(rf"\b{key}: '?([0-9a-f]{{40}})", text) for key in ("introduced", "fixed")
        ]
        if len(ends[0]) == 1 and ends[1] and "introduced_range" not in text:
            faults.append(Fault(ends[0][0], ends[1][0]))
    return faults


def named_in_messages(git: Git) -> Iterator[Fault]:
    """Where the fix's subject speaks of a crash or a memory error."""
    for entry in git.names("log", "-i", "-E", "--grep=^Fixes:|introduced", "--format=%H%s%n%b"):
        fix, (subject, _, body) = entry[:40], entry[40:].partition("\n")
        if _CRASH.search(subject) and len(named := set(_NAMED.findall(body))) == 1:
            yield Fault(named.pop(), fix)


def windows(git: Git, faults: Sequence[Fault], size: int, most: int) -> list[Window]:
    """A seeded sample of windows of `size` to twice as many commits, merges aside."""
    line, places, totals = _main_line(git)
    by_prefix = {sha[:7]: sha for sha in places}
    whole = (Fault(by_prefix.get(each.guilty[:7], ""), each.fix) for each in faults)
    known = [f for f in whole if f.guilty in places and places[f.guilty] < places.get(f.fix, 0)]
    # A commit counts once, with the last of its fixes.
    left = {f.guilty: f for f in sorted(known, key=lambda f: (places[f.fix], f.fix, f.guilty))}
    chance, found = random.Random(0), list[Window]()
    for fault in chance.sample(list(left.values()), len(left)):
        if len(found) == most:
            break
        if fault.guilty not in left or not _changes_the_product(git, fault.guilty):
            continue
        at = places[fault.guilty]
        ends = range(at, min(at + size, places[fault.fix]))
        head = chance.choice([n for n in ends if totals[n] - totals[at] < size])
        base = next((n for n in range(at - 1, -1, -1) if totals[head] - totals[n] >= size), None)
        if base is None or totals[head] - totals[base] > 2 * size:
            continue
        inside = [f for f in left.values() if base < places[f.guilty] <= head < places[f.fix]]
        inside = [left.pop(f.guilty) for f in inside if _changes_the_product(git, f.guilty)]
        found.append(Window(line[base], line[head], tuple(inside)))
    return found


def _main_line(git: Git) -> tuple[list[str], dict[str, int], list[int]]:
    """The first-parent line, where each commit joined it, and how many had joined by each place."""
    rows = [row.split() for row in git("rev-list", "--parents", "HEAD").splitlines()]
    parents, line = {sha: rest for sha, *rest in rows}, [rows[0][0]]
    while parents[line[-1]]:
        line.append(parents[line[-1]][0])
    line.reverse()
    places, joined = dict[str, int](), [0] * len(line)
    for place, sha in enumerate(line):
        waiting = [sha]
        while waiting:
            if (each := waiting.pop()) not in places:
                places[each] = place
                joined[place] += len(parents[each]) == 1
                waiting += parents[each]
    return line, places, list(accumulate(joined))


def _changes_the_product(git: Git, commit: str) -> bool:
    """A bisection also ends at the commit that let a harness reach an older bug."""
    paths = git.names("diff-tree", "-r", "--no-commit-id", "--name-only", commit)
    code = [path for path in paths if LANGUAGES.of(path) and not is_test(path)]
    return bool(code) and not any(map(is_harness, paths))

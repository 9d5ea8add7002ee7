"""A line-editing script that changes upstream code while quoting almost none of it.

The format is described in README.md.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import BenchError
from bench.footprint import Footprint, matches
from bench.patches import Hunk, Patches


@dataclass
class Step:
    """One command, with the `|` lines that follow it."""

    where: str
    verb: str
    argument: str
    text: list[str] = field(default_factory=list)

    def error(self, problem: str) -> BenchError:
        return BenchError(f"{self.where}: {problem}")


def parse(script: str, name: str) -> list[Step]:
    """Split a script into steps; `name` is used in error messages."""
    steps: list[Step] = []
    for number, line in enumerate(script.split("\n"), start=1):
        if line.startswith("|"):
            if not steps:
                raise BenchError(f"{name}:{number}: text before any command")
            steps[-1].text.append(line[1:].removeprefix(" "))
        elif line.strip() and not line.startswith("#"):
            verb, _, argument = line.partition(" ")
            steps.append(Step(f"{name}:{number}", verb, argument))
    return steps


def load(path: Path) -> list[Step]:
    return parse(path.read_text(encoding="utf-8"), str(path))


def read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="surrogateescape").split("\n")


def write_lines(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join(lines).encode(errors="surrogateescape"))


def apply(
    steps: Iterable[Step], root: Path, patches: Patches | None = None
) -> dict[str, Footprint]:
    """Carry out editing steps on the files under `root`. Nothing is written if one fails."""
    buffers: dict[str, _Buffer] = {}

    def opened(name: str, step: Step) -> _Buffer:
        if name not in buffers:
            if not (root / name).is_file():
                raise step.error(f"no file {name}")
            buffers[name] = _Buffer(read_lines(root / name))
        return buffers[name]

    current = None
    for step in steps:
        if step.verb == "file":
            current = opened(step.argument, step)
        elif step.verb == "create":
            if step.argument in buffers or (root / step.argument).exists():
                raise step.error(f"{step.argument} exists already")
            current = buffers[step.argument] = _Buffer([""])
            current.replace(step.text)
        elif step.verb in ("patch", "unpatch"):
            if step.argument not in (patches or {}):
                raise step.error(f"the recipe lists no patch {step.argument}")
            for hunk in (patches or {})[step.argument]:
                if not hunk.old and not (root / hunk.path).exists():
                    buffers.setdefault(hunk.path, _Buffer([""]))
                wanted = hunk if step.verb == "patch" else hunk.reversed()
                opened(hunk.path, step).patch(wanted, step)
        elif current is None:
            raise step.error(f"'{step.verb}' comes before any 'file'")
        else:
            current.run(step)
    for name, buffer in buffers.items():
        write_lines(root / name, buffer.lines)
    return {name: buffer.footprint for name, buffer in buffers.items()}


@dataclass
class _Buffer:
    """The lines of a file, of which `lines[start:end]` are selected."""

    lines: list[str]
    start: int = 0
    end: int = 0
    clipboard: list[str] = field(default_factory=list)
    footprint: Footprint = field(default_factory=Footprint)

    def patch(self, hunk: Hunk, step: Step) -> None:
        found = hunk.place(self.lines)
        if found is None:
            raise step.error(f"{step.argument} does not fit {hunk.path} near line {hunk.line}")
        self.start, self.end, lines = found
        self.footprint.hold(hunk.old)
        self.replace(lines)

    def run(self, step: Step) -> None:
        selected, passed_from = self.lines[self.start : self.end], self.end
        match step.verb:
            case "at":
                found = self._search(step, 0)
                if len(found) > 1:
                    raise step.error(f"{len(found)} lines match '{step.argument}'")
                self.start, self.end = found[0], found[0] + 1
            case "next":
                self.start = self._search(step, self.end)[0]
                self.end = self.start + 1
            case "to":
                self.end = self._search(step, self.end)[0] + 1
            case "replace":
                self.replace(step.text)
            case "before":
                self.replace(step.text + selected)
            case "after":
                self.replace(selected + step.text)
            case "sub":
                old, new = _pair(step)
                if not any(old in line for line in selected):
                    raise step.error(f"the selection does not hold '{old}'")
                self.replace([line.replace(old, new) for line in selected])
            case "rename":
                old, new = _pair(step)
                word = re.compile(rf"\b{re.escape(old)}\b")
                if not any(word.search(line) for line in self.lines):
                    raise step.error(f"the file does not hold the word '{old}'")
                self.footprint.hold(filter(word.search, self.lines))
                self.footprint.write([old, new])
                self.lines = [new.join(word.split(line)) for line in self.lines]
            case "cut":
                self.clipboard = selected
                self.replace([])
            case "paste":
                if not self.clipboard:
                    raise step.error("nothing was cut")
                self.replace(selected + self.clipboard)
            case _:
                raise step.error(f"unknown command '{step.verb}'")
        if step.verb == "at":
            self.footprint.unique.add(step.argument)
        elif step.verb in ("next", "to"):
            self.footprint.cross(self.lines[passed_from : self.end], step.argument)
        if step.verb in ("at", "next", "to"):
            self.footprint.hold(self.lines[self.start : self.end])

    def _search(self, step: Step, first: int) -> list[int]:
        """The numbers of the lines, from `first` on, that match the step's anchor."""
        found = [first + number for number in matches(step.argument, self.lines[first:])]
        if not found:
            raise step.error(f"no line matches '{step.argument}'")
        return found

    def replace(self, lines: list[str]) -> None:
        self.footprint.write(lines)
        self.lines[self.start : self.end] = lines
        self.end = self.start + len(lines)


def _pair(step: Step) -> tuple[str, str]:
    old, arrow, new = step.argument.partition(" => ")
    if not (old and arrow):
        raise step.error(f"'{step.verb}' takes OLD => NEW")
    return old, new

"""A line-editing script that changes upstream code while quoting almost none of it.

The format is described in README.md.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import BenchError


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


def apply(steps: Iterable[Step], root: Path) -> None:
    """Carry out editing steps on the files under `root`. Nothing is written if one fails."""
    buffers: dict[str, _Buffer] = {}
    current = None
    for step in steps:
        if step.verb == "file":
            if step.argument not in buffers:
                path = root / step.argument
                if not path.is_file():
                    raise step.error(f"no file {step.argument}")
                buffers[step.argument] = _Buffer(path.read_bytes().decode().split("\n"))
            current = buffers[step.argument]
        elif current is None:
            raise step.error(f"'{step.verb}' comes before any 'file'")
        else:
            current.run(step)
    for name, buffer in buffers.items():
        (root / name).write_bytes("\n".join(buffer.lines).encode())


@dataclass
class _Buffer:
    """The lines of a file, of which `lines[start:end]` are selected."""

    lines: list[str]
    start: int = 0
    end: int = 0
    clipboard: list[str] = field(default_factory=list)

    def run(self, step: Step) -> None:
        selected = self.lines[self.start : self.end]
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
                self._replace(step.text)
            case "before":
                self._replace(step.text + selected)
            case "after":
                self._replace(selected + step.text)
            case "sub":
                old, new = _pair(step)
                if not any(old in line for line in selected):
                    raise step.error(f"the selection does not hold '{old}'")
                self._replace([line.replace(old, new) for line in selected])
            case "rename":
                old, new = _pair(step)
                word = re.compile(rf"\b{re.escape(old)}\b")
                if not any(word.search(line) for line in self.lines):
                    raise step.error(f"the file does not hold the word '{old}'")
                self.lines = [new.join(word.split(line)) for line in self.lines]
            case "cut":
                self.clipboard = selected
                self._replace([])
            case "paste":
                if not self.clipboard:
                    raise step.error("nothing was cut")
                self._replace(selected + self.clipboard)
            case _:
                raise step.error(f"unknown command '{step.verb}'")

    def _search(self, step: Step, first: int) -> list[int]:
        """The numbers of the lines, from `first` on, that match the step's anchor."""
        needle = step.argument
        if needle.startswith("^"):
            needle = "\n" + needle[1:]
        if needle.endswith("$"):
            needle = needle[:-1] + "\n"
        found = [n for n in range(first, len(self.lines)) if needle in f"\n{self.lines[n]}\n"]
        if not found:
            raise step.error(f"no line matches '{step.argument}'")
        return found

    def _replace(self, lines: list[str]) -> None:
        self.lines[self.start : self.end] = lines
        self.end = self.start + len(lines)


def _pair(step: Step) -> tuple[str, str]:
    old, arrow, new = step.argument.partition(" => ")
    if not (old and arrow):
        raise step.error(f"'{step.verb}' takes OLD => NEW")
    return old, new

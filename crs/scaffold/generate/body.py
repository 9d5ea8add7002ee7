"""The statements of a harness, in blocks that each undo what was done in them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

_INDENT = "    "
_WIDTH = 100
_RESERVED = ("data", "size", "free", "delete", "new", "class", "this", "template", "errno", "stdin")


@dataclass(frozen=True)
class Line:
    """`choice` is the key of the choice that made it, if it releases something."""

    depth: int
    text: str
    choice: str = ""


@dataclass
class _Block:
    end: str
    deferred: list[Line] = field(default_factory=list)


class Body:
    """Statements are added in order. What is deferred comes, last first, where its block ends."""

    def __init__(self, taken: frozenset[str]) -> None:
        self._lines: list[Line] = []
        self._blocks = [_Block("")]
        self._taken = taken
        self._names = set(_RESERVED)

    def variable(self, wanted: str) -> str:
        """A name that hides nothing."""
        stem = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", wanted).lower().strip("_") or "value"
        names = (stem if n == 1 else f"{stem}{n}" for n in range(1, 1000))
        name = next(n for n in names if n not in self._names and n not in self._taken)
        self._names.add(name)
        return name

    def add(self, *texts: str) -> None:
        self._lines += [Line(len(self._blocks), text) for text in texts]

    def defer(self, text: str, choice: str = "") -> None:
        self._blocks[-1].deferred.append(Line(len(self._blocks), text, choice))

    def open(self, head: str, end: str = "}") -> None:
        self.add(f"{head} {{")
        self._blocks.append(_Block(end))

    @property
    def is_protected(self) -> bool:
        """Whether an exception here would be caught before it skips anything that is deferred."""
        for block in reversed(self._blocks):
            if block.deferred or "catch" in block.end:
                return not block.deferred
        return False

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Ends the blocks that are opened inside it, and does what is deferred there."""
        depth, deferred = len(self._blocks), self._blocks[-1].deferred
        earlier = len(deferred)
        yield
        while len(self._blocks) > depth:
            self._close()
        self._lines += reversed(deferred[earlier:])
        del deferred[earlier:]

    def finish(self) -> list[Line]:
        while self._blocks:
            self._close()
        uses = Counter(re.findall(r"\w+", " ".join(line.text for line in self._lines)))
        for n, line in enumerate(self._lines):
            if (kept := re.fullmatch(r"[^=(]+?(\w+) = (.+\);)", line.text)) and uses[kept[1]] == 1:
                self._lines[n] = replace(line, text=kept[2])
        return self._lines

    def _close(self) -> None:
        block = self._blocks.pop()
        self._lines += reversed(block.deferred)
        last = self._lines[-1] if self._lines else Line(0, "")
        is_empty = last.text.endswith("{") and last.depth == len(self._blocks)
        if is_empty and "break" in block.end:
            self._lines[-1] = Line(last.depth, f"if (!({last.text[4:-3]}))")
            self.add("    break;")
        elif is_empty and block.end:
            self._lines.pop()
            # The condition may be the call itself.
            if call := re.fullmatch(r"if \((.*\))[^()]*\) \{", last.text):
                self.add(f"{call[1]};")
        elif block.end:
            self.add(*block.end.split("\n"))


def wrapped(line: Line) -> list[str]:
    """Indented, and broken after commas that no string holds."""
    indent = _INDENT * line.depth
    rows = [indent]
    for piece in re.findall(r'(?:"(?:\\.|[^"\\])*"|[^,|"])*[,|]?', line.text):
        if len(rows[-1] + piece) > _WIDTH and rows[-1].strip():
            rows.append(indent + 2 * _INDENT + piece.lstrip())
        else:
            rows[-1] += piece
    return [row.rstrip() for row in rows]

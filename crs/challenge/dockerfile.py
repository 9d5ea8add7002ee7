"""A Dockerfile's instructions. It is read, and never run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_containerfile
from tree_sitter import Language, Parser

from crs.errors import BadInput

_GRAMMAR = Language(tree_sitter_containerfile.language())
_LARGEST = 1 << 20


@dataclass(frozen=True)
class Instruction:
    """`text` is the rest of its line, and `heredocs` are the bodies that follow that."""

    verb: str
    text: str
    heredocs: tuple[str, ...] = ()

    @property
    def argv(self) -> list[str] | None:
        """Its words, if it is written as a JSON list."""
        try:
            words = json.loads(self.text)
        except ValueError:
            return None
        return list(map(str, words)) if isinstance(words, list) else None


def read_text(path: Path) -> str:
    """A Dockerfile, or a file that it uses. Raises `BadInput`."""
    try:
        if path.stat().st_size > _LARGEST:
            raise BadInput(f"{path} is larger than {_LARGEST >> 20} MiB")
        text = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text, which Docker needs too")
    return text


def instructions(path: Path) -> Iterator[Instruction]:
    """Raises `BadInput`."""
    # Docker lets blank lines and comments stand within an instruction, and the grammar does not.
    text = re.sub(r"(?m)^[ \t]*(#.*)?\n", "", read_text(path) + "\n")
    lines = [line.rstrip() for line in re.sub(r"\\[ \t]*\n", " ", text).split("\n")]
    text = "\n".join(lines)
    bodies: dict[int, list[str]] = {}
    within: set[int] = set()
    for node in Parser(_GRAMMAR).parse(text.encode()).root_node.children:
        for block in (child for child in node.children if child.type == "heredoc_block"):
            first, last = block.start_point.row + 1, block.end_point.row
            bodies.setdefault(node.start_point.row, []).append("\n".join(lines[first:last]))
            within.update(range(first, last + 1))
    for row, line in enumerate(lines):
        if row not in within and (parts := re.fullmatch(r"\s*([A-Za-z]+)\s+(.+?)\s*", line)):
            yield Instruction(parts[1].upper(), parts[2], tuple(bodies.get(row, ())))

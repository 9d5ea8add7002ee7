"""A Dockerfile's instructions. It is read, and never run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_containerfile
from tree_sitter import Language, Parser

from crs.errors import BadInput
from crs.user_files import read_bytes

_GRAMMAR = Language(tree_sitter_containerfile.language())


@dataclass(frozen=True)
class Instruction:
    """One instruction. `text` is the rest of its line, and `heredocs` are the bodies after it."""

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
    text = read_bytes(path, 1 << 20).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text, which Docker needs too")
    return re.sub(r"\r\n?", "\n", text)


def instructions(path: Path) -> Iterator[Instruction]:
    """Raises `BadInput`. The grammar finds only the heredocs, so a bad line affects no other."""
    # Docker lets blank lines and comments stand within an instruction, and the grammar does not.
    text = re.sub(r"(?m)^[ \t]*(#.*)?\n", "", read_text(path) + "\n")
    lines = [line.rstrip() for line in re.sub(r"\\[ \t]*\n", " ", text).split("\n")]
    bodies: dict[int, list[str]] = {}
    for node in Parser(_GRAMMAR).parse("\n".join(lines).encode()).root_node.children:
        for block in (child for child in node.children if child.type == "heredoc_block"):
            first, last = block.start_point.row + 1, block.end_point.row
            bodies.setdefault(node.start_point.row, []).append("\n".join(lines[first:last]))
            lines[first : last + 1] = [""] * (last + 1 - first)
    for row, line in enumerate(lines):
        if parts := re.fullmatch(r"\s*([A-Za-z]+)\s+(.+)", line):
            yield Instruction(parts[1].upper(), parts[2], tuple(bodies.get(row, ())))

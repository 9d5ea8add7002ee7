"""The examples in comments, which is where a Java feature shows its syntax."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crs.build.workspace import Workspace
from crs.code.index import SourceFile
from crs.code.text import encode
from crs.platforms.engine import Aim

_PER_AIM = 24
_LINES_ABOVE = 30
_LONGEST = 400
_EXAMPLE = re.compile(
    r"\{@(?:code|literal)\s((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}"
    r"|<(?:code|tt|pre)>([^<{]+)</|`([^`\n]+)`|\"([^\"\n]+)\""
)


def with_examples(workspace: Workspace, aims: Sequence[Aim]) -> tuple[list[Aim], list[bytes]]:
    """The aims, each with the examples near its lines among its words, and all those examples."""
    if "seeds" in workspace.shop.settings.search_without:
        return list(aims), []
    files: dict[tuple[str, str], SourceFile] = {}
    for name, history in workspace.challenge.sources.items():
        paths = {path for aim in aims for source, path in aim.lines if source == name}
        found = history.files((history.head, path) for path in paths)
        files |= {(name, path): file for (_, path), file in found.items()}
    richer, everything = [], []
    for aim in aims:
        near = (e for at in aim.lines if at in files for e in examples(files[at], aim.lines[at]))
        own = list(dict.fromkeys(near))[:_PER_AIM]
        richer.append(replace(aim, words=(*aim.words, *own)))
        everything += own
    return richer, everything


def examples(file: SourceFile, lines: Collection[int]) -> Iterator[bytes]:
    """Those in the comments on or shortly above some lines."""
    near = {n for line in lines for n in range(max(0, line - _LINES_ABOVE), line)}
    comments = "\n".join(
        re.sub(r"^\s*(/\*+|\*+/?|//+) ?", "", text.rstrip()[len(code.rstrip()) :])
        for n, (text, code) in enumerate(zip(file.lines, file.code, strict=False))
        if n in near and text.rstrip() != code.rstrip()
    )
    for found in _EXAMPLE.finditer(comments):
        text = found[1] or html.unescape(found[2] or "") or found[3] or found[4]
        if 2 < len(text := text.strip()) <= _LONGEST:
            yield encode(text)

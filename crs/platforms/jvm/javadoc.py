"""Seeds from the examples in comments, which is where a Java feature shows its syntax."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crs.build.workspace.workspace import Workspace
from crs.code.source_file import SourceFile
from crs.code.text import encode
from crs.platforms.engine import TargetLines, files_at_head

_PER_TARGET = 24
_LINES_ABOVE = 30
_LONGEST = 400
_EXAMPLE = re.compile(
    r"\{@(?:code|literal)\s((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}"
    r"|<(?:code|tt|pre)>([^<{]+)</|`([^`\n]+)`|\"([^\"\n]+)\""
)


def with_examples(
    workspace: Workspace, targets: Sequence[TargetLines]
) -> tuple[list[TargetLines], list[bytes]]:
    """Each target with the examples near its lines among its words, and all those examples."""
    if "seeds" in workspace.config.settings.search_without:
        return list(targets), []
    files = files_at_head(workspace.challenge, (at for target in targets for at in target.lines))
    richer, everything = [], []
    for target in targets:
        near = (
            e for at in target.lines if at in files for e in examples(files[at], target.lines[at])
        )
        own = list(dict.fromkeys(near))[:_PER_TARGET]
        richer.append(replace(target, words=(*target.words, *own)))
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

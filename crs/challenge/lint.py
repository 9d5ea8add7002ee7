"""Finds mistakes in a challenge's files that would show only later, far from their cause."""

import re
from collections.abc import Iterator
from pathlib import Path

from crs.challenge.project import Project
from crs.store import safe_fs

_WINDOWS_SCRIPT = re.compile(rb"\xef\xbb\xbf#!|#!.*\r\n")
_TOOLS = ("AddressSanitizer", "MemorySanitizer", "LeakSanitizer", "UndefinedBehaviorSanitizer")


def lint_warnings(root: Path, project: Project) -> Iterator[str]:
    for script in safe_fs.walk(root / "container_scripts"):
        if _WINDOWS_SCRIPT.match(safe_fs.read_file(script, 1 << 20) or b""):
            yield (
                f"{script.relative_to(root)} was saved with CRLF or a byte order mark, "
                "which a shell cannot read; convert it with `dos2unix`"
            )
    for key, text in project.sanitizers.items():
        for tool in _TOOLS:
            if tool.lower() in text.lower() and tool not in text:
                yield f"sanitizer {key} can never fire, since letter case counts: write {tool}"

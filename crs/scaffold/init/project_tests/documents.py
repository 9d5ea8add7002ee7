"""The shell commands that a README shows, in Markdown, reStructuredText or plain text."""

import os
import re
from collections.abc import Collection, Iterator

from crs.scaffold.init.project_tests.shell import builds, is_valid, offline

DOCUMENT = re.compile(
    r"(?i)((\.github|docs?|tests?)/)?(README|CONTRIBUTING|HACKING|INSTALL|BUILD(ING)?|TESTING)"
    r"(\.(md|markdown|rst|txt|adoc))?"
)
_COMMAND = re.compile(
    r"(\w+=\S+ +)*(sudo +)?(\.\.?/\S+|[\w./-]+/[\w.-]+|cd|mkdir|export|git|g?make|cmake|ctest|meson"
    r"|ninja|scons|autoreconf|(ba)?sh|python3?|prove|g?cc|[gc]\+\+|clang(\+\+)?)( .*)?"
)
_PROMPT = re.compile(r"^\s*(?:[$%>#] +)?")


def blocks(text: str, folders: Collection[str]) -> list[str]:
    """Each run of lines that are commands. `folders` are the repository's."""
    runs = "\n".join(_lines(text)).split("\n\n")
    scripts = (offline(_from_the_root(run, folders)) for run in runs if run.strip())
    return [script for script in scripts if script and is_valid(script)]


def _lines(text: str) -> Iterator[str]:
    """The commands, with an empty line wherever prose or a fence parts them."""
    for line in re.sub(r"\\[ \t]*\n\s*", "", text).splitlines():
        command = " ".join(_PROMPT.sub("", re.sub(r"(?<=\S)\s+# .*", "", line)).split())
        if _COMMAND.fullmatch(command) and not re.search(r"\w[.:,]$|`", command):
            yield command
        elif command and not line.lstrip().startswith("# "):
            for quoted in re.findall(r"[`'\"]([^`'\"]+)[`'\"]", line):
                if _COMMAND.fullmatch(quoted):
                    yield f"\n{quoted}"
            yield ""


def _from_the_root(script: str, folders: Collection[str]) -> str:
    """Without the step into a fresh clone or an unpacked release."""
    first = re.search(r"(?m)(?:^|&& )cd (\S+)( &&|$)", script)
    if not first or os.path.normpath(first[1]) in folders:
        return script
    if first[1] in (before := script[: first.start()]).split() or builds(before, lambda _: ""):
        return script
    if re.search(r"git clone|^tar |[<$]", script[: first.end()]) or "build" not in first[1]:
        return script[first.end() :]
    return script

"""Stack traces, in the format that all of LLVM's sanitizers share."""

import posixpath
import re
from collections.abc import Sequence

from crs.domain import Frame

_NUMBERED = re.compile(r"#(\d{1,6}) +0x[0-9a-f]{1,16}(?: +|$)")
_OFFSET = re.compile(r"\+0x([0-9a-f]{1,16})\)$")
_POSITION = re.compile(r":(\d{1,9})(?::\d{1,9})?$")
_LIBRARY = re.compile(r"[\w+.-]{1,200}\.so(?:\.\d{1,9}){0,3}|\[vdso\]")
_INTO_FUNCTION = re.compile(r"\+0x[0-9a-f]{1,16}$")
_ROOTED_PATH = re.compile(r" (?=\.{0,2}/[^ ])")
_PARAMETERS_END = re.compile(r"\)(?: const| volatile| &&?){0,3}(?= |$)")


def first_stack(lines: Sequence[str]) -> tuple[Frame, ...]:
    """The first stack in `lines`. Other output between its frames is skipped."""
    frames: list[Frame] = []
    previous = -1
    for line in lines:
        if line.strip() == "<empty stack>":
            break
        if numbered := _NUMBERED.search(line):
            if int(numbered[1]) <= previous:
                break
            previous = int(numbered[1])
            frames.append(_frame(line[numbered.end() :]))
    return tuple(frames)


def stack_after(heading: str, lines: Sequence[str]) -> tuple[Frame, ...]:
    """The stack under the first line that contains `heading`."""
    for index, line in enumerate(lines):
        if heading in line:
            return first_stack(lines[index + 1 :])
    return ()


def location(text: str) -> Frame:
    """Reads `file`, `file:line`, `file:line:column` or `(module+0xoffset)`."""
    if offset := _OFFSET.search(text):
        return Frame(module=text[: offset.start()].removeprefix("("), offset=int(offset[1], 16))
    line = 0
    if position := _POSITION.search(text):
        text, line = text[: position.start()], int(position[1])
    if not text or text.startswith(("<", "(<", "??")):  # <null>, (<unknown module>), ??:0
        return Frame()
    return Frame(file=posixpath.normpath(text), line=line)


def _frame(text: str) -> Frame:
    text = text.partition(" (BuildId:")[0].strip()
    if not text.startswith("in "):
        return location(text)
    text = text.removeprefix("in ")
    if _LIBRARY.fullmatch(text):  # ClusterFuzz puts the library where it knows no function.
        return Frame(module=text)
    end = _function_end(text)
    return location(text[end:].strip()).replace(function=_INTO_FUNCTION.sub("", text[:end].strip()))


def _function_end(text: str) -> int:
    """Where the location starts. It and the function may both hold unquoted spaces."""
    if _OFFSET.search(text) or text.endswith("(<unknown module>)"):
        rooted = text.find(" (/")
        return rooted if rooted >= 0 else max(text.rfind(" ("), 0)
    if path := _ROOTED_PATH.search(text):
        return path.start()
    if ends := [match.end() for match in _PARAMETERS_END.finditer(text)]:
        return ends[-1]
    if "(" in text:  # Cut short within the parameters.
        return len(text)
    if "> " in text:  # With line tables only, a template comes without its parameters.
        return text.rfind("> ") + 1
    return len(text.partition(" ")[0])

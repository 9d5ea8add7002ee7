"""The message for a failed build: its cause, the lines that show it, and the end of the log."""

import re
from dataclasses import dataclass

from crs.build.diagnosis.debian_packages import Need, package_of
from crs.errors import headline, with_detail
from crs.process import Completed

_WIDTH = 400
_QUOTED = 5
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_QUOTES = str.maketrans("\u2018\u2019`", "'''")
_NO_SUCH_COMMAND = re.compile(r"\b(?:Error |code=)127\b")


@dataclass(frozen=True)
class _Pattern:
    """Matches a line of a log. With a `need`, the pattern's group names what is missing."""

    pattern: str
    need: Need | None = None
    lines: int = 1
    """How many lines it takes to say what is wrong."""


_COMMANDS = (
    _Pattern(r"(?:line \d+|: \d+|\bexec|sh): ([^\s:]+): (?:command )?not found$", "command"),
    _Pattern(r"^g?make(?:\[\d+\])?: ([^\s:]+): (?:No such file|Command not found)", "command"),
    _Pattern(r"^\S*env: '?([^\s:']+)'?: No such file", "command"),
    _Pattern(r": (\S+): bad interpreter: No such file", "command"),
)
# Each of these stops a build. Where two fit one line, the first counts.
_FATAL = (
    _Pattern(r"fatal error: '([^']+)' file not found", "header"),
    _Pattern(r":\d+: fatal error: (\S+): No such file", "header"),
    _Pattern(r"(?:cannot find|unable to find library) -l([^\s:]+)", "library"),
    _Pattern(r"cannot (?:find|open) \S*/lib(clang_rt)\.", "library"),
    _Pattern(r"error while loading shared libraries: lib(\S+?)\.so", "library"),
    _Pattern(
        r"^configure: error: Package requirements \(([^\s()]+)[ <>=\d.]*\)", "pkg-config module"
    ),
    _Pattern(r'ERROR: Dependency "([^"]+)" not found', "pkg-config module"),
    _Pattern(r"ERROR: Program '([^' ]+)[^']*' not found", "command"),
    _Pattern(r"^  Could NOT find (\w+)", "CMake package"),
    _Pattern(
        r'^  Could not find a package configuration file provided by "([^"]+)"', "CMake package"
    ),
    _Pattern(r"^\S+:\d+:.{0,20}\berror: "),
    _Pattern(r"undefined reference to|multiple definition of|^\S*(?:ld|lld|gold): error: "),
    _Pattern(r"^CMake Error at", lines=2),
    _Pattern(r"^CMake Error|configure: error: |^\S*meson\.build:\S* ERROR: "),
    _Pattern(r"^\[ERROR\] (?:\S+\.java:\[\d|Failed to execute goal|.*Non-resolvable)"),
    _Pattern(r"^\* What went wrong:$", lines=3),
    _Pattern(r"^\S*(?:clang|gcc|g\+\+|cc1)\S*: (?:fatal )?error: (?!linker command failed)"),
    _Pattern(r"^g?make(?:\[\d+\])?: \*\*\* No rule to make target"),
)
# Builds often go on past these, so they are the cause only where nothing else is.
_DOUBTFUL = (
    *_COMMANDS,
    _Pattern(
        r"(?:No package|Package) '([^']+)'(?:, required by .*, not)? found", "pkg-config module"
    ),
    _Pattern(r"(?i)\berror:|^\[ERROR\] \S"),
    _Pattern(r"No such file or directory|Permission denied|Read-only file system"),
)


@dataclass(frozen=True)
class _Cause:
    summary: str
    quoted: str
    place: int
    missing: bool


def explain(done: Completed, subject: str = "the build") -> str:
    """The whole message, whose `headline` is the cause. `subject` is what ran."""
    if done.ending != "exited":
        return done.told(subject)
    text = _COLOUR.sub("", done.text).translate(_QUOTES)
    lines = [line[:_WIDTH].rstrip() for line in text.splitlines() if line.strip()]
    tail = "\n".join(lines[-25:])
    causes = _find(_FATAL, lines)
    if done.code == 127 or _NO_SUCH_COMMAND.search(text):
        causes = [*_find(_COMMANDS, lines)[-1:], *causes]
    elif causes[1:] and causes[1].missing and causes[1].place == causes[0].place + 1:
        del causes[0]  # CMake says where it failed before it says why.
    if not (causes := causes or _find(_DOUBTFUL, lines, ranked=True)):
        return with_detail(f"{subject} {done.how}", tail)
    # A parallel build goes on past its first errors.
    earlier = dict.fromkeys(cause.quoted for cause in causes[:_QUOTED] if cause.quoted not in tail)
    ending = with_detail(f"{subject} {done.how}, and its log ends", tail)
    return "\n".join([causes[0].summary, *earlier, ending])


def _find(
    patterns: tuple[_Pattern, ...], lines: list[str], *, ranked: bool = False
) -> list[_Cause]:
    """In the order of the log, or if `ranked` in that of the patterns."""
    found: dict[int, _Cause] = {}
    for each in patterns:
        for place, match in enumerate(map(re.compile(each.pattern).search, lines)):
            if match and place not in found:
                text = " ".join(line.strip() for line in lines[place : place + each.lines])
                # A line that ends at a colon goes on in the next.
                text = headline("\n".join([text, *lines[place + each.lines :][:1]]))
                summary = _missing(each.need, match[1]) if each.need else text
                quoted = "\n".join(lines[place : place + 2])
                found[place] = _Cause(summary, quoted, place, missing=each.need is not None)
    return [found[place] for place in (found if ranked else sorted(found))]


def _missing(need: Need, name: str) -> str:
    package = package_of(need, name)
    remedy = f" (`apt-get install {package}` gives it)" if package else ""
    return f"the {need} {name} is missing{remedy}"

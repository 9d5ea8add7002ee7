"""Changes to commands that have failed, as their output suggests them."""

import re
import shlex
from dataclasses import replace

from crs.scaffold.init.build_systems import RUN_PROGRAMS, BuildCommands

PAST_ERRORS = "past_errors"
_UNKNOWN_FLAG = re.compile(r"error: (?:unknown argument|unsupported option):? '(-[\w=+,.-]+)'")
_HINTS = {
    "./configure": r"(?s)configure: error:.*?(--(?:disable|without)-\w[\w-]*\w)",
    "cmake -S": r"(?s)CMake Error.*?(-D\w+(?::BOOL)?=(?:OFF|NO|FALSE|0))\b",
}
_MOST_HINTS = 4


def unknown_flags(output: str) -> tuple[str, ...]:
    """Those that clang has refused, as it does some of GCC's."""
    return tuple(dict.fromkeys(_UNKNOWN_FLAG.findall(output)))


def with_hint(steps: BuildCommands, output: str) -> BuildCommands | None:
    """With the switch that an error offers, for doing without what this machine lacks."""
    for program, pattern in _HINTS.items():
        hint = program in steps.configure and re.search(pattern, output)
        if hint and hint[1] not in steps.configure.split() and steps.hints < _MOST_HINTS:
            return replace(steps, configure=f"{steps.configure} {hint[1]}", hints=steps.hints + 1)
    return None


def past_errors(steps: BuildCommands) -> BuildCommands:
    """For a build in which a tool, an example or the manual fails."""
    if steps.compile.startswith(PAST_ERRORS):
        return steps
    command = steps.compile.replace("ninja ", "ninja -k0 ")
    return replace(steps, compile=f"{PAST_ERRORS} {shlex.quote(command)}")


def without_failures(steps: BuildCommands, output: str) -> tuple[BuildCommands, list[str]] | None:
    """The same tests less those that failed, where the runner names them and some are left."""
    runner = steps.shown
    failed: list[str] = []
    if runner.startswith("ctest") and not re.search(r"(?m)^0% tests passed", output):
        listing = output.partition("The following tests FAILED:")[2]
        failed = re.findall(r"(?m)^\s+\d+ - (.+) \([\w ]+\)(?: .*)?$", listing)
        rest = "-E " + shlex.quote(f"^({'|'.join(map(re.escape, failed))})$")
    elif runner.startswith("meson test"):
        line = r"(?m)^ *\d+/\d+ (?:\S.*? / )?(\S.*?) +(OK|FAIL|TIMEOUT|ERROR) +[\d.]+s"
        results = dict(re.findall(line, output))
        rest = shlex.join(name for name, result in results.items() if result == "OK")
        failed = [name for name, result in results.items() if rest and result != "OK"]
    elif runner == RUN_PROGRAMS:
        rest = shlex.join(re.findall(r"(?m)^PASS: (.+)$", output))
        failed = re.findall(r"(?m)^FAIL: (.+)$", output) if rest else []
    elif steps.system == "Autotools" and re.search(r"(?m)^PASS: ", output):
        failed = list(dict.fromkeys(re.findall(r"(?m)^FAIL: (\S+)$", output)))
        # The log leaves a test's extension out.
        # The variable replaces the project's own list.
        expected = [*failed, *re.findall(r"(?m)^XFAIL: (\S+)$", output)]
        names = (name + ending for name in expected for ending in ("", ".test", ".sh"))
        rest = shlex.quote(f"XFAIL_TESTS={' '.join(names)}")
    if not failed:
        return None
    return replace(steps, check=f"{steps.check.removesuffix(' || exit')} {rest}"), failed

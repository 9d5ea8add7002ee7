"""Jazzer's findings: its detectors' reports, and exceptions that nothing caught.

A frame's `function` is the method's name as the source has it, its `file` is the path that its
package implies, and its `module` is the class. Frames of the JDK and of Jazzer are left out.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from crs.crash import libfuzzer
from crs.crash.parser_base import Parser
from crs.domain import Crash, Frame

DETECTOR = "Jazzer"
"""The `tool` of a security finding."""
UNCAUGHT = "Java"
"""The `tool` of a plain exception, whose `kind` is its class."""

_DEEPEST = 250
_START = "== Java Exception: "
_CAUSE = "Caused by: "
_ISSUE = re.compile(r"(?:[\w.]+\.)?FuzzerSecurityIssue(Critical|High|Medium|Low)\b:? ?(.*)")
_CLASS = re.compile(r"[\w.$]{1,300}")
_FRAME = re.compile(r"(?:\t| {1,8})at ([^\s(]{1,1000})\(([^():]{0,300})(?::(\d{1,9}))?\)")
_MORE = re.compile(r"(?:\t| {1,8})\.\.\. (\d{1,6}) more")
_JDK_MODULE = re.compile(r"(?:java|jdk)\.[\w.]+(?:@[^/]*)?/")
_NOT_OWN = re.compile(
    r"(?:java|jdk|sun|jaz|com\.sun\.proxy|com\.code_intelligence\.jazzer)\.|.*\$Proxy\d"
)
_LAMBDA = re.compile(r"lambda\$(.+)\$\d+")
_CHECKS = ("Preconditions", "Validate", "Assert", "Asserts", "Assertions", "Verify")

# How each title begins, in lower case and letters alone: the fork and upstream differ in wording.
_KINDS = {
    "oscommandinjection": "os-command-injection",
    "sqlinjection": "sql-injection",
    "ldapinjection": "ldap-injection",
    "remotejndilookup": "remote-jndi-lookup",
    "xpathinjection": "xpath-injection",
    "scriptengineinjection": "script-engine-injection",
    "remotecodeexecution": "remote-code-execution",
    "loadarbitrarylibrary": "load-arbitrary-library",
    "filepathtraversal": "file-path-traversal",
    "filereadwritehookpath": "file-path-traversal",
    "serversiderequestforgery": "server-side-request-forgery",
    "regularexpressioninjection": "regular-expression-injection",
    "integeroverflow": "integer-overflow",
    "stackoverflow": "stack-overflow",
    "outofmemory": "out-of-memory",
}
# Jazzer wraps these, and the stack that matters is the wrapped error's.
_EXHAUSTION = ("stack-overflow", "out-of-memory")


@dataclass
class _Throwable:
    heading: str
    lines: list[str] = field(default_factory=list)


def kind_of(title: str) -> str | None:
    """The kind that a detector's title stands for, with or without its level."""
    issue = _ISSUE.search(title)
    letters = re.sub("[^a-z]", "", (issue[2] if issue else title).lower())
    return next((kind for start, kind in _KINDS.items() if letters.startswith(start)), None)


def _read_libfuzzer(lines: Sequence[str]) -> Crash:
    """After a time-out, the harness's stack is in a dump of all threads."""
    crash = libfuzzer.PARSER.read(lines)
    rest = list(dropwhile(lambda line: not re.match(r"Thread\[(#\d+,)?main,", line), lines))
    return crash if crash.stack else crash.replace(stack=_frames(takewhile(_FRAME.match, rest[1:])))


def _read(lines: Sequence[str]) -> Crash:
    chain = _chain(lines)
    stacks = [_frames(each.lines) for each in chain]
    text = "\n".join(lines).rstrip()
    for depth, each in enumerate(chain):
        if issue := _ISSUE.match(each.heading):
            # A harness's own title may hold the input, so only its level is kept.
            kind = kind_of(issue[2]) or f"security-issue-{issue[1].lower()}"
            order = reversed(stacks) if kind in _EXHAUSTION else stacks[depth:]
            stack = next(filter(None, order), ())
            stack = _from_cycle(stack) if kind == "stack-overflow" else stack
            return Crash(tool=DETECTOR, kind=kind, stack=stack, text=text)
    root = max((depth for depth, stack in enumerate(stacks) if stack), default=0)
    name = _CLASS.match(chain[root].heading)
    return Crash(tool=UNCAUGHT, kind=name[0] if name else "unknown", stack=stacks[root], text=text)


def _from_cycle(stack: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """Where the stack runs out is chance, so it is made to begin at one frame of the recursion."""
    counts = Counter(stack)
    often = (frame for frame in counts if 2 * counts[frame] > max(counts.values()) > 2)
    first = min(often, key=lambda frame: (frame.module, frame.line), default=None)
    return stack[stack.index(first) :][:_DEEPEST] if first else stack


def _chain(lines: Sequence[str]) -> list[_Throwable]:
    """The exception and its causes. Suppressed ones are indented further, and so passed over."""
    chain = [_Throwable(lines[0].partition(_START)[2])]
    for line in lines[1:]:
        if line.startswith(_CAUSE):
            chain.append(_Throwable(line.removeprefix(_CAUSE)))
        elif _FRAME.fullmatch(line):
            chain[-1].lines.append(line)
        elif (more := _MORE.fullmatch(line)) and len(chain) > 1 and int(more[1]):
            chain[-1].lines += chain[-2].lines[-int(more[1]) :]
    return chain


def _frames(lines: Iterable[str]) -> tuple[Frame, ...]:
    return tuple(filter(None, map(_frame, lines)))


def _frame(line: str) -> Frame | None:
    found = _FRAME.match(line)
    if not found or _JDK_MODULE.match(found[1]) or "$$Lambda" in found[1]:
        return None
    owner, _, method = found[1].rpartition("/")[2].rpartition(".")
    if not owner or _NOT_OWN.match(owner) or method.startswith("access$"):
        return None
    *package, name = owner.split(".")
    if inside := _LAMBDA.fullmatch(method):
        method = inside[1]
    if method in ("<init>", "new"):
        method = name.rpartition("$")[2].lstrip("0123456789") or name
    file = found[2] if "." in found[2] else f"{name.partition('$')[0]}.java"
    path = "/".join([*package, file])
    return Frame(
        function=method, file=path, line=int(found[3] or 0), module=owner, helper=name in _CHECKS
    )


PARSERS = (
    Parser(re.compile(_START), _read, end=re.compile("^== libFuzzer crashing input ==")),
    Parser(libfuzzer.PARSER.start, _read_libfuzzer),
)

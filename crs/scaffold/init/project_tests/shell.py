"""Reads shell code from a CI file or a README, for the part that builds and runs tests."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from crs.scaffold.init.build_systems import TEST_TARGET

_BASH = Language(tree_sitter_bash.language())
_LAUNCHER = re.compile(r"sudo|env|time|exec|travis_\w+|xvfb-run|timeout|\d+[smh]?|-.*|\w+=.*")
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|perl|source|\.")
# Installers, the network, coverage and linters. git could also change the revision.
_UNWANTED = re.compile(
    r"(add-)?apt(-\w+|itude)?|dpkg|update-alternatives|brew|port|yum|dnf|apk|pacman|pkg(_add)?"
    r"|zypper|choco|vcpkg|conan|pip[\dx.]*|npm|gem|cpanm?|curl|wget|git|svn|docker|podman|sysctl"
    r"|ldconfig|codecov|(cpp-)?coveralls|[lg]covr?|genhtml|clang-(format|tidy).*|cppcheck"
    r"|shellcheck|codespell|doxygen"
)
_RUNNERS = ("ctest", "prove", "pytest", "bats", "unittest")
_DRIVERS = re.compile(r"[gb]?make|ninja|meson|scons|cmake")
_COMPILERS = re.compile(r"(g?cc|[gc]\+\+|clang(\+\+)?)(-[\d.]+)?|\$\{?(CC|CXX)\}?|configure")
_PROGRAM = re.compile(r"\S*/[^\s/.]+|\S+\.(sh|bash|py|pl|t|test|out|bin)")
_NOT_TESTS = re.compile(
    r"(?i)format|lint|style|tidy|spell|licen[cs]e|cppcheck|fuzz|bench|perf|conftest"
)

Reader = Callable[[str], str]
"""Gives the text of the repository's script at a path, or nothing."""


def _parse(script: str) -> Node:
    return Parser(_BASH).parse(script.encode(errors="replace")).root_node


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def _words(command: Node) -> list[str]:
    """From the program that does the work, so without `sudo` or `bash` before it."""
    words = [re.sub("[\"']", "", _text(child)) for child in command.named_children]
    while words[1:] and (_LAUNCHER.fullmatch(words[0]) or _INTERPRETER.fullmatch(words[0])):
        del words[0]
    return words or [""]


@lru_cache(maxsize=64)
def commands(script: str) -> list[list[str]]:
    return [_words(node) for node in _nodes(_parse(script)) if node.type == "command"]


def is_valid(script: str) -> bool:
    return not _parse(script).has_error


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_test(words: Sequence[str]) -> bool:
    program = _name(words[0])
    if _DRIVERS.fullmatch(program):
        builds = program != "cmake" or "--build" in words
        return builds and any(TEST_TARGET.fullmatch(word.rstrip("/")) for word in words[1:])
    named = re.search(r"(?i)test|check", words[0]) and _PROGRAM.fullmatch(words[0])
    return program in _RUNNERS or bool(named and not _NOT_TESTS.search(words[0]))


def runs_tests(script: str, read: Reader) -> bool:
    """Whether it seems to, itself or through a script of the repository."""
    return any(
        _is_test(words) or any(map(_is_test, commands(read(words[0]))))
        for words in commands(script)
    )


def builds(script: str, read: Reader) -> bool:
    """Whether it starts a compiler or a build system, itself or through such a script."""
    own = commands(script)
    every = [*own, *(inner for words in own for inner in commands(read(words[0])))]
    names = (_name(words[0]) for words in every)
    return any(_DRIVERS.fullmatch(name) or _COMPILERS.fullmatch(name) for name in names)


def offline(script: str) -> str:
    """With each command that installs, downloads, lints or uploads made to do nothing."""
    kept = []
    root = _parse(script)
    for statement in (node for node in root.named_children if node.type != "comment"):
        data, end = statement.text or b"", statement.end_byte
        unwanted = {_whole(node) for node in _nodes(statement) if _is_unwanted(node)}
        for node in sorted(unwanted, key=lambda node: (-node.end_byte, node.start_byte)):
            if node.end_byte <= end:
                first, last = (at - statement.start_byte for at in node.byte_range)
                data, end = data[:first] + b":" + data[last:], node.start_byte
        text = re.sub(r"^(:\s*&&\s*)+|(\s*&&\s*:)+$", "", data.decode(errors="replace"))
        after = statement.next_sibling
        if text.strip(":&| \\\n"):
            kept.append(text + " &" * bool(after and after.type == "&"))
    return "\n".join(kept)


def _is_unwanted(node: Node) -> bool:
    if node.type != "command":
        return False
    words = _words(node)
    # Without `sudo`, it may install to a folder of its own, where the tests then look.
    installs = _text(node).startswith("sudo ") and {"install", "--install"} & {*words[1:]}
    return bool(_UNWANTED.fullmatch(_name(words[0])) or (installs and not _is_test(words)))


def _whole(node: Node) -> Node:
    """With what takes its output, as `sh` does in `curl URL | sh`."""
    through = ("pipeline", "command", "process_substitution", "command_substitution", "string")
    whole = node
    while (parent := node.parent) and parent.type in through:
        node = parent
        whole = node if node.type in ("pipeline", "command") else whole
    return whole


def through_last_test(script: str, read: Reader) -> str:
    """Without what follows the tests, such as packaging, whose result would hide theirs."""
    root = _parse(script)
    ends = [node.end_byte for node in root.named_children if runs_tests(_text(node), read)]
    return script.encode(errors="replace")[: max(ends, default=0)].decode(errors="replace")

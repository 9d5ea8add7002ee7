"""The Debian packages that a challenge's Dockerfile installs, itself or through its scripts."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from crs.challenge import dockerfile
from crs.errors import BadInput
from crs.sandbox.bubblewrap_mounts import SYSTEM_PATH

_BASH = Language(tree_sitter_bash.language())
_DEEPEST = 5
# Variables that hold each other would otherwise grow without bound.
_LONGEST = 1 << 13
_PACKAGE = re.compile(r"([a-z0-9][a-z0-9+.-]+)(?::\w+)?(?:=\S+|/[a-z-]+)?")
_VARIABLE = re.compile(r"\$(?:(\w+|[@*])|\{(\w+|[@*])(?:\[[@*]\])?(?::?-([^}]*))?\})")
_LISTING = re.compile(r"\$\((?:cat |< ?|grep [^)]* )([^\s)]+)\)")
_GUARD = re.compile(r"(?:command -v|which|type) ([\w+.-]+)[^|&;]*(?:&1)?\s*")
_APT = ("apt", "apt-get", "aptitude")
_APT_VALUES = ("-o", "-t", "-c", "--option", "--target-release")
_SHELLS = ("sh", "bash", "dash", "source", ".")
_LAUNCHERS = ("sudo", "env", "exec", "eatmydata", "xargs")


def packages_of(context: Path) -> list[str]:
    """Those in the last stage of the Dockerfile in a folder. Raises `BadInput`."""
    stage = _Stage(context)
    named: dict[str, _Stage] = {}
    common: dict[str, str] | None = None
    for step in dockerfile.instructions(context / "Dockerfile"):
        words = [word for word in step.argv or step.text.split() if not word.startswith("--")]
        if step.verb == "FROM" and words:
            common = stage.variables if common is None else common
            base = named.get(words[0].lower(), _Stage(context, dict(common)))
            stage = named[words[-1].lower()] = deepcopy(base)
        elif step.verb == "ENV" and words and "=" not in words[0]:
            stage.variables[words[0]] = " ".join(stage.expand(" ".join(words[1:])))
        elif step.verb in ("ENV", "ARG"):
            stage.run(f"export {step.text}")
        elif step.verb in ("COPY", "ADD") and "--from" not in step.text:
            stage.copy(stage.expand(" ".join(words)))
        elif step.verb == "RUN" and step.argv:
            stage.command(step.argv, 0)
        elif step.verb == "RUN":
            # A bind mount shows the context, or the part of it that is named.
            for mount in re.findall(r"--mount=(\S*type=bind\S*)", step.text):
                stage.copy([*(re.findall(r"(?:source|src)=([^,]+)", mount) or ["."]), "."])
            line = re.sub(r"^(--\S+\s+)+|<<-?\S+", "", step.text)
            stage.run("\n".join([line, *step.heredocs]))
    return list(stage.packages)


@dataclass
class _Stage:
    """A reading of shell code that takes every branch, and follows variables and calls."""

    context: Path
    variables: dict[str, str] = field(default_factory=dict)
    packages: dict[str, None] = field(default_factory=dict)
    copied: list[tuple[Path, str]] = field(default_factory=list)
    """What was copied in, with the last name of its destination."""
    functions: dict[str, str] = field(default_factory=dict)
    called: set[tuple[str, ...]] = field(default_factory=set)

    def copy(self, words: Sequence[str]) -> None:
        for pattern in (PurePosixPath(w.lstrip("/")) for w in words[:-1] if ".." not in w):
            with suppress(ValueError):
                found = self.context.glob(str(pattern)) if pattern.parts else [self.context]
                self.copied += [(path, PurePosixPath(words[-1]).name) for path in found]

    def run(self, script: str, depth: int = 0) -> None:
        for node in _statements(Parser(_BASH).parse(script.encode()).root_node):
            if node.type == "command":
                self.command(self.expand(_text(node)), depth, node)
                continue
            name = _text(node.child_by_field_name("name") or node.child_by_field_name("variable"))
            if node.type == "function_definition":
                self.functions[name] = _text(node.child_by_field_name("body"))
                continue
            given = node.children_by_field_name("value")
            values = (v.named_children if v.type == "array" else [v] for v in given)
            kept = [f"${name}"] * any(child.type == "+=" for child in node.children)
            text = "\n".join([*kept, *(_text(part) for parts in values for part in parts)])
            self.variables[name] = " ".join(self.expand(text))

    def _call(self, script: str, args: Sequence[str], depth: int) -> None:
        if script and depth < _DEEPEST and (script, *args) not in self.called:
            self.called.add((script, *args))
            self.variables |= dict.fromkeys("@*", " ".join(args)) | {"1": "".join(args[:1])}
            self.run(script, depth + 1)

    def expand(self, text: str) -> list[str]:
        """Quotes are dropped, since no package's name has a space."""
        known, text = self.variables, text[:_LONGEST]
        text = _VARIABLE.sub(lambda m: known.get(m[1] or m[2]) or m[3] or "$?", text)[:_LONGEST]
        text = _LISTING.sub(lambda match: self._read(match[1])[:_LONGEST], text)[:_LONGEST]
        text = re.sub(r"(?m)(^|\s)#.*|\\\n", " ", text)
        return re.sub(r"\$\([^)]*\)?|`[^`]*`", "$?", re.sub("[\"']", "", text)).split()

    def command(self, words: Sequence[str], depth: int, node: Node | None = None) -> None:
        if "xargs" in words and node and node.parent:
            # Its arguments are in a file that this line names.
            files = (self._read(word.lstrip("<")) for word in _text(node.parent).split())
            words = [*words, *self.expand("\n".join(files))]
        words = [w for w, before in zip(words, ["", *words], strict=False) if before != "-a"]
        while words and (words[0] in _LAUNCHERS or words[0][:1] == "-" or "=" in words[0]):
            words = words[1:]
        program = PurePosixPath(words[0]).name or words[0] if words else ""
        if program in _APT:
            self._apt(words[1:])
        elif program in _SHELLS:
            rest = [word for word in words[1:] if not word.startswith("-")]
            inline = words[1:] and re.fullmatch(r"-\w*c", words[1])
            script = " ".join(words[2:]) if inline else self._read(rest[0]) if rest else ""
            self._call(script, rest[1:], depth)
        elif program:
            self._call(self.functions.get(program) or self._read(words[0]), words[1:], depth)

    def _apt(self, args: Sequence[str]) -> None:
        pairs = zip(args, ["", *args], strict=False)
        plain = [arg for arg, before in pairs if arg[:1] != "-" and before not in _APT_VALUES]
        matches = (_PACKAGE.fullmatch(word) for word in plain[1:] if not word.endswith(".deb"))
        for name in (match[1] for match in matches if match):
            if plain[0] == "install":
                self.packages[name] = None
            elif plain[0] in ("remove", "purge", "autoremove"):
                self.packages.pop(name, None)

    def _read(self, name: str) -> str:
        """The copied file whose path ends as `name` does. No link leads out of the context."""
        parts = PurePosixPath(name.lstrip("/")).parts
        for source, destination in reversed(self.copied) if parts else ():
            paths = [source.joinpath(*parts[start:]) for start in range(len(parts))]
            for path in [source, *paths] if parts[-1] in (source.name, destination) else paths:
                with suppress(BadInput, OSError, RuntimeError):
                    if path.is_file() and path.resolve().is_relative_to(self.context.resolve()):
                        return dockerfile.read_text(path)
        return ""


def _statements(root: Node) -> Iterator[Node]:
    """In order, but for what `command -v TOOL ||` would skip on this machine."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in ("command", "variable_assignment", "for_statement", "function_definition"):
            yield node
        guarded = node.type == "list" and node.children[1].type == "||"
        guard = guarded and _GUARD.fullmatch(_text(node.children[0]))
        skipped = guard and shutil.which(guard[1], path=SYSTEM_PATH)
        if not skipped and node.type not in ("command", "function_definition"):
            waiting += reversed(node.children)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""

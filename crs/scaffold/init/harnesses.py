"""Finding a repository's harnesses."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, without_comments
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.repository import Repository, plain_name
from crs.store import safe_fs

UNITS = (".c", ".cc", ".cpp", ".cxx")

_VENDORED = re.compile(
    r"(?i)(^|/)((third|3rd)[-_]?party|vendor(ed)?|extern(als?)?|deps|subprojects)/"
)
_OUTSIDE = "uncommitted"
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)')
# Not one that the compiler defines, nor one that a value of 1 would fail.
_TESTED_MACRO = re.compile(
    r"\s*(!)?\s*(?:defined\b)?[\s(]*(?!defined\b)([A-Za-z]\w*)\b(?!\s*(?:==\s*0|<|>=?\s*[2-9]))"
)
_LARGEST_FILE = 4 << 20
_ARGUMENTS = r"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\)"


@dataclass(frozen=True)
class HarnessSource:
    """A harness in the repository. `args` are the other files and flags that it needs."""

    name: str
    path: str
    args: tuple[str, ...] = ()
    shared: bool = False
    """Whether its file holds code of the library too, and so is not copied."""
    files: Mapping[str, bytes] = field(default_factory=dict, hash=False)
    """If it is not committed, its text and that of the uncommitted files that go with it."""

    def source(self, project: str) -> str:
        """Its path in a challenge whose source is called `project`."""
        return f"src/{project if self.shared else 'harnesses'}/{self.path}"


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))


def definition(code: str, function: str) -> re.Match[str] | None:
    """A driver declares and calls a function, but only its definition has a body."""
    tail = r"(?:[\w\s,.]*|\s*:[^{};]*)\{"
    return re.search(rf"(?<![\w.>]){re.escape(function)}\s*{_ARGUMENTS}{tail}", code)


def find_harnesses(repository: Repository, chosen: Sequence[str] = ()) -> list[HarnessSource]:
    """All of them, or those `chosen` by path or name. Vendored ones count only if no other does."""
    code = repository.code_naming([LIBFUZZER_ENTRY, JAVA.entry])
    found = {
        path: _switches(text[: match.start()])
        for path, text in code.items()
        if path.endswith((*UNITS, *JAVA.units))
        if (match := definition(text, JAVA.entry if JAVA.claims(path) else LIBFUZZER_ENTRY))
    }
    loose: dict[str, dict[str, bytes]] = {}
    if chosen:
        paths = []
        for word in chosen:
            if files := _uncommitted(repository, word):
                paths.append(path := next(iter(files)))
                if loose.setdefault(path, files) != files:
                    raise BadInput(f"--harness: two files are called {Path(word).name}; rename one")
            else:
                paths += _matching(repository, word, list(found))
    else:
        paths = [path for path in found if not is_vendored(path)] or list(found)
    names = _names(list(dict.fromkeys(paths)))
    return [
        HarnessSource(name, path, found.get(path, ()), files=loose.get(path, {}))
        for path, name in names.items()
    ]


def harness_inputs(repository: Repository, chosen: Sequence[str]) -> dict[str, bytes]:
    """The present text of the uncommitted harnesses among those named, and of their helpers."""
    return {path: data for word in chosen for path, data in _uncommitted(repository, word).items()}


def _uncommitted(repository: Repository, word: str) -> dict[str, bytes]:
    """The file that is named, then its `.options` and the headers that git lacks too.

    Each is under its path in the repository, or for a harness from elsewhere, in `_OUTSIDE`.
    """
    root = repository.path.resolve()
    named = next((path for path in (root / word, Path(word)) if path.is_file()), None)
    if not named or not word.endswith((*UNITS, *JAVA.units)):
        return {}
    if os.path.normpath(word) in repository.sizes:
        return {}
    file = named.parent.resolve() / named.name
    top, prefix = (root, "") if file.is_relative_to(root) else (file.parent, f"{_OUTSIDE}/")
    found: dict[str, bytes] = {}
    waiting = [file, file.with_suffix(".options")]
    for each in waiting:
        path = prefix + os.path.relpath(each, top)
        if path in repository.sizes and each is file:
            return {}
        if each.is_relative_to(top) and path not in found and path not in repository.sizes:
            # The user has named the harness, but a link beside it could lead anywhere.
            within = None if each is file else top
            data = safe_fs.read_file(each.resolve(), _LARGEST_FILE, within)
            if data is not None:
                found[path] = data
                names = _INCLUDE.findall(without_comments(decode(data)))
                waiting += [Path(os.path.normpath(each.parent / name)) for name in names]
            elif each is file:
                raise BadInput(f"--harness: cannot read {word}, or it is over 4 MiB")
    return found


def _matching(repository: Repository, word: str, found: Sequence[str]) -> list[str]:
    """A file that is named outright is taken, since a macro may define its entry point."""
    outside = os.path.relpath(Path(word).resolve(), repository.path.resolve())
    for path in (os.path.normpath(word), outside):
        if path in repository.sizes and path.endswith((*UNITS, *JAVA.units)):
            return [path]
    if named := [path for path in found if PurePosixPath(path).stem == word]:
        return named
    known = f"; these are: {', '.join(found)}" if found else ""
    raise BadInput(f"--harness: {word} is no C, C++ or Java file, nor a harness{known}")


def _names(paths: Sequence[str]) -> dict[str, str]:
    stems = [plain_name(PurePosixPath(path).stem) for path in paths]
    # run.sh keeps its logs in out/output.
    return {
        path: stem if stems.count(stem) == 1 and stem != "output" else plain_name(path)
        for path, stem in zip(paths, stems, strict=True)
    }


def _switches(before: str) -> tuple[str, ...]:
    """The macros that must be defined for the code after this text to be compiled."""
    wanted: list[tuple[str, bool]] = []
    for word, rest in re.findall(r"(?m)^[ \t]*#[ \t]*(if\w*|el\w+|endif)\b(.*)", before):
        macro = _TESTED_MACRO.match(rest)
        name, on = (macro[2], not macro[1] and word != "ifndef") if macro else ("", False)
        last = wanted.pop() if wanted and not word.startswith("if") else ("", False)
        if word != "endif":
            wanted.append((last[0], not last[1]) if word == "else" else (name, on))
    return tuple(f"-D{name}" for name, on in wanted if name and on)

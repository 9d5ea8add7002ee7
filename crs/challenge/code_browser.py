"""Looking things up in the code at the head.

Sources are read from git's objects and loose files by their listed names, so no path or link that
a caller supplies can lead anywhere else.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

from crs.challenge.challenge import Challenge
from crs.code.file_roles import is_test
from crs.code.source_file import Function, SourceFile
from crs.code.text import decode, is_name, printable, tokens
from crs.store import safe_fs

_LOOSE_LIMIT = 1 << 20
_FILES_OPENED = 40
_CALL = re.compile(r"(?:(\w+) (?:\.|: ?:) )?\b([A-Za-z_]\w*) \(")

Hit = tuple[str, int, str]


@dataclass(frozen=True)
class Excerpt:
    """A range of lines. `path` starts at the challenge's `src/`, so with the source's name."""

    path: str
    file: SourceFile = field(compare=False)
    first: int
    last: int

    @property
    def place(self) -> tuple[str, int, int]:
        return self.path, self.first, self.last

    @property
    def code(self) -> str:
        return "\n".join(self.file.code[self.first - 1 : self.last])

    def around(self, line: int, most: int) -> "Excerpt":
        """At most so many of its lines, with the given one among them."""
        first = max(self.first, min(line - most * 2 // 3, self.last - most + 1))
        return Excerpt(self.path, self.file, first, min(self.last, first + most - 1))


class Browser:
    """Finds files, definitions, callers and callees in a challenge's code."""

    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge
        self.split = challenge.split
        self._loose = challenge.loose_files

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Every path, by its last part."""
        sources = self.challenge.sources.items()
        found = defaultdict(list)
        for path in (*(f"{name}/{p}" for name, each in sources for p in each.paths), *self._loose):
            found[path.rpartition("/")[2]].append(path)
        return dict(found)

    def resolve(self, name: str) -> list[str]:
        """The files that a name may mean: a whole path, or the end of one."""
        wanted = str(PurePosixPath(name.strip())).removeprefix("/")
        paths = self.by_name.get(wanted.rpartition("/")[2], [])
        for exact in (wanted, wanted.removeprefix("src/")):
            if exact in paths:
                return [exact]
        return [path for path in paths if path.endswith(f"/{wanted}")]

    def file(self, path: str) -> SourceFile | None:
        if place := self.split(path):
            history = self.challenge.sources[place[0]]
            return history.file(history.head, place[1])
        data = safe_fs.read_file(self._loose[path], _LOOSE_LIMIT) if path in self._loose else None
        return None if data is None else self.challenge.parse(path, data)

    def function_at(self, path: str, line: int) -> Excerpt | None:
        """The function or definition that holds a line, or else the lines near it."""
        if (file := self.file(path)) is None or not 0 < line <= len(file.lines):
            return None
        near = Function("", max(1, line - 3), min(len(file.lines), line + 3))
        found = file.function_at(line) or file.definition_at(line) or near
        return Excerpt(path, file, found.first, found.last)

    def search(self, text: str, *, word: bool = False) -> list[Hit]:
        """The path, number and text of each line that holds some text. Tests come last."""
        if not text.strip() or re.search(r"[\0\n]", text):
            return []
        hits = []
        for name, history in self.challenge.sources.items():
            flags = "-znIF" + "w" * word
            found = history.git.attempt("grep", flags, "-m", "50", "-e", text, history.head)
            rows = re.findall(r"^\w{40}:([^\0\n]*)\0(\d+)\0(.*)", decode(found.stdout), re.M)
            hits += [(f"{name}/{path}", int(number), line) for path, number, line in rows]
        pattern = re.compile(rf"\b{re.escape(text)}\b" if word else re.escape(text))
        for path in filter(self.challenge.languages.of, self._loose):
            lines = file.lines if (file := self.file(path)) else []
            hits += [(path, n, line) for n, line in enumerate(lines, 1) if pattern.search(line)]
        hits.sort(key=lambda hit: (is_test(hit[0]), not self.challenge.languages.of(hit[0])))
        return [(path, number, printable(line).strip()) for path, number, line in hits]

    def definitions(self, name: str) -> list[Excerpt]:
        hits = sorted(self.search(name, word=True), key=lambda hit: not _may_define(name, hit[2]))
        found = list(self._defined_in(hits, name))
        return outermost([e for e in found if not is_test(e.path)] or found)

    def callers(self, name: str) -> list[tuple[str, int, Function | None]]:
        """Each line that names a function, with the function that it lies in, if any."""
        pattern = re.compile(rf"\b{re.escape(name)}\b")
        return [
            (path, number, holder)
            for path, file in self._files_of(self.search(name, word=True))
            for number, line in enumerate(file.code, 1)
            if pattern.search(line)
            if not ((holder := file.function_at(number)) and holder.name == name)
        ]

    def called_by(self, excerpts: list[Excerpt], most: int) -> list[Excerpt]:
        """The project's functions that some code calls, and then those that they call."""
        found, asked = list(excerpts), set[str]()
        for excerpt in found:
            for owner, name in _CALL.findall(" ".join(tokens(excerpt.code))):
                wanted = len(asked) < 8 * most and len(found) < len(excerpts) + 2 * most
                if wanted and is_name(name) and name not in asked:
                    asked.add(name)
                    found += self._callee(excerpt, owner, name)
        return [each for each in outermost(found) if each not in excerpts][:most]

    def used_by(self, excerpts: list[Excerpt], most: int) -> list[Excerpt]:
        """The types, macros and globals that some code names, and then those that they name."""
        nearby = self._headers_of({excerpt.path for excerpt in excerpts})
        known: dict[str, list[Excerpt]] = {}
        for path, file in nearby.items():
            for each in file.definitions:
                known.setdefault(each.name, []).append(Excerpt(path, file, each.first, each.last))
        found = list(excerpts)
        for excerpt in found:
            for name in dict.fromkeys(filter(is_name, tokens(excerpt.code))):
                if len(found) < len(excerpts) + 3 * most:
                    found += known.pop(name, [])[:2]
        return [each for each in outermost(found) if each not in excerpts][:most]

    def _callee(self, caller: Excerpt, owner: str, name: str) -> list[Excerpt]:
        """In the file of the class that the call names, or else the caller's, or else any."""
        suffix = PurePosixPath(caller.path).suffix
        for path in (*self.by_name.get(owner + suffix, ()), caller.path):
            if (file := self.file(path)) and (own := file.function(name)):
                return [Excerpt(path, file, own.first, own.last)]
        # A common name is in thousands of a kernel's files, and each would have to be parsed.
        hits = [hit for hit in self.search(name, word=True) if _may_define(name, hit[2])]
        return list(islice(self._defined_in(hits, name), 1))

    def _defined_in(self, hits: list[Hit], name: str) -> Iterator[Excerpt]:
        for path, file in self._files_of(hits):
            for each in (*file.functions, *file.definitions):
                if each.name == name:
                    yield Excerpt(path, file, each.first, each.last)

    def _headers_of(self, paths: set[str]) -> dict[str, SourceFile]:
        files: dict[str, SourceFile] = {}
        waiting = sorted(paths)
        for path in waiting:
            if path not in files and len(files) < _FILES_OPENED and (file := self.file(path)):
                files[path] = file
                for name in re.findall(r'#\s*include\s*["<]([^">]+)', "\n".join(file.code)):
                    waiting += self.resolve(name.replace("../", ""))[:1]
        return files

    def _files_of(self, hits: list[Hit]) -> Iterator[tuple[str, SourceFile]]:
        paths = dict.fromkeys(path for path, _, _ in hits)
        for path in list(filter(self.challenge.languages.of, paths))[:_FILES_OPENED]:
            if file := self.file(path):
                yield path, file


def _may_define(name: str, line: str) -> bool:
    """Whether a line looks like the start of a function or macro, and not like a call."""
    before, _, after = line.partition(name)
    is_header = re.fullmatch(r"(?!(return|else|new|throw)\b)[\w\s*&:<>,.@#\[\]]*(?<!\.)", before)
    is_statement = line.endswith(";") and not line.startswith("#")
    return bool(is_header and after.lstrip().startswith("(") and not is_statement)


def outermost(excerpts: list[Excerpt]) -> list[Excerpt]:
    """Without repeats, and without those that lie inside another."""
    unique = {e.place: e for e in reversed(excerpts)}
    order = dict.fromkeys(e.place for e in excerpts)
    return [
        unique[key]
        for key in order
        if not any(o != key and o[0] == key[0] and o[1] <= key[1] <= key[2] <= o[2] for o in order)
    ]

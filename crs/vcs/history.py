"""Reading the commits, files, diffs and blame of one source."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from crs.code.diff import FileDiff, read_diff
from crs.code.languages import Languages
from crs.code.source_file import SourceFile
from crs.code.text import decode, encode, printable, squeeze
from crs.errors import BadInput
from crs.vcs.git import Git

_DIFF = ("diff-tree", "-r", "-p", "-U0", "-M", "--histogram")
SUBMODULE_REFS = "refs/submodules/"
"""Where `crs init` keeps the tree of each commit of a submodule, under that commit's name."""
_INCLUDED_UNIT = re.compile(r'\s*#\s*include\s*["<]([^">]*\.(?:c|cc|cpp|cxx))[">]')
_BATCH = 100
_LONG_HISTORY = 500
# The least that `git blame -C` takes for a move.
_MOVED_CHARACTERS = 40


class History:
    """A source's commits and files. `ref` names its `head`; `checked_out` is the user's HEAD."""

    def __init__(
        self, name: str, git: Git, ref: str | None, checkout: Path, languages: Languages
    ) -> None:
        self.name = name
        self.git = git
        self.languages = languages
        self.file = lru_cache(maxsize=64)(self._file)
        # Most commits leave a file as it was, and it need not be parsed again.
        self._parsed = lru_cache(maxsize=32)(self._parse)
        self.paths_by_name = lru_cache(maxsize=4)(self._paths_by_name)
        self.tree = lru_cache(maxsize=256)(self._tree)
        checked_out = git.resolve("HEAD")
        wanted = (ref, f"origin/{ref}") if ref else ("main", "origin/main", "HEAD")
        head = next(filter(None, map(git.resolve, wanted)), None)
        head = head or (self._in_any_case(ref) if ref else None)
        if head is None and checked_out is None:
            raise BadInput(f"the source {checkout} has no commits")
        if head is None:
            raise BadInput(f"the source {checkout} has no branch, tag or commit called {ref!r}")
        self.head: str = head
        self.checked_out = checked_out or head

    def _parse(self, path: str, data: bytes) -> SourceFile:
        return SourceFile(path, data, self.languages.of(path, data))

    def _in_any_case(self, ref: str) -> str | None:
        """`Main` names `main` where file names ignore case, as they may for its writer."""
        names = self.git("for-each-ref", "--format=%(refname:short)").splitlines()
        matches = [name for name in names if name.lower() == ref.lower()]
        return self.git.resolve(matches[0]) if len(matches) == 1 else None

    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        """Every commit that the head reaches, children before parents."""
        lines = self.git("rev-list", "--topo-order", "--parents", self.head).splitlines()
        return {sha: tuple(parents) for sha, *parents in map(str.split, lines)}

    @cached_property
    def subjects(self) -> dict[str, str]:
        entries = self.git.names("log", "--format=%H%s", self.head)
        return {entry[:40]: printable(entry[40:]) for entry in entries}

    def chain(self, commit: str) -> list[str]:
        """The first-parent line from an initial commit up to `commit`."""
        line = [commit]
        while parents := self.parents[line[-1]]:
            line.append(parents[0])
        return line[::-1]

    @cached_property
    def initial(self) -> str:
        """The commit at which the head's first-parent line begins: the base, if there is one."""
        return self.chain(self.head)[0]

    @cached_property
    def paths(self) -> list[str]:
        """The files at the head."""
        return self.git.names("ls-tree", "-r", "--name-only", self.head)

    @cached_property
    def submodules(self) -> list[str]:
        """Their paths at the head."""
        return list(self.git.gitlinks(self.head))

    @cached_property
    def held(self) -> set[str]:
        """The commits of submodules whose files the repository holds."""
        return set(self.git("for-each-ref", "--format=%(refname:lstrip=2)", SUBMODULE_REFS).split())

    def _tree(self, commit: str) -> str:
        """What is checked out for a commit: its files, with those of its submodules if held."""
        pending = list(self.git.gitlinks(commit).items()) if self.held else []
        if not pending:
            return commit
        with tempfile.TemporaryDirectory() as folder:
            git = self.git.on(Path(folder), Path(folder, "index"))
            git("read-tree", commit)
            for path, sha in pending:
                if sha in self.held:
                    git("update-index", "--force-remove", "--", path)
                    git("read-tree", f"--prefix={path}/", SUBMODULE_REFS + sha)
                    inner = git.gitlinks(SUBMODULE_REFS + sha).items()
                    pending += [(f"{path}/{name}", each) for name, each in inner]
            return git("write-tree").strip()

    def sizes(self) -> dict[str, int]:
        """The regular files at the head, with their sizes."""
        entries = (entry.partition("\t") for entry in self.git.names("ls-tree", "-rl", self.head))
        return {path: int(info.split()[3]) for info, _, path in entries if info.startswith("100")}

    def _paths_by_name(self, commit: str) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.git.names("ls-tree", "-r", "--name-only", commit):
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    @cached_property
    def included(self) -> set[str]:
        """The names of the `.c` and C++ files that some file at the head includes."""
        # git's regular expressions take minutes on a megabyte of blanks, which test data may hold.
        ends = [f"-e.{suffix}{mark}" for suffix in ("c", "cc", "cpp", "cxx") for mark in '">']
        lines = decode(self.git.attempt("grep", "-hIF", *ends, self.head).stdout).split("\n")
        paths = filter(None, map(_INCLUDED_UNIT.match, lines))
        return {path[1].rpartition("/")[2] for path in paths}

    def _file(self, commit: str, path: str) -> SourceFile | None:
        return self.files([(commit, path)]).get((commit, path))

    def files(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], SourceFile]:
        """Many (commit, path) pairs with one process. Those that are no file are left out."""
        keys = [key for key in dict.fromkeys(wanted) if "\n" not in key[1]]
        request = "".join(f"{commit}:{path}\n" for commit, path in keys)
        answer = self.git.raw("cat-file", "--batch", stdin=encode(request))
        found, at = {}, 0
        for key in keys:
            end = answer.index(b"\n", at)
            header, at = re.fullmatch(rb"[0-9a-f]{40} (\w+) (\d+)", answer[at:end]), end + 1
            if header:
                size = int(header[2])
                if header[1] == b"blob":
                    found[key] = self._parsed(key[1], answer[at : at + size])
                at += size + 1
        return found

    def diff(self, old: str, new: str, *, ignore_spacing: bool = False) -> list[FileDiff]:
        return read_diff(self.git(*_DIFF, *(["-w"] if ignore_spacing else []), old, new))

    def diffs(self, commits: Sequence[str]) -> Iterator[tuple[str, list[FileDiff]]]:
        """What each commit changed, spacing aside. A merge has no change of its own here."""
        for start in range(0, len(commits), _BATCH):
            request = "".join(f"{sha}\n" for sha in commits[start : start + _BATCH])
            text = self.git(*_DIFF, "-w", "--always", "--stdin", stdin=request.encode())
            parts = re.split(r"^([0-9a-f]{40})\n", text, flags=re.MULTILINE)
            for sha, diff in zip(parts[1::2], parts[2::2], strict=True):
                yield sha, read_diff(diff)

    def changed_paths(self, old: str, new: str) -> list[str]:
        return self.git.names("diff-tree", "-r", "--name-only", old, new)

    def uncommitted(self, checkout: Path) -> list[str]:
        """The tracked files that differ in the user's own folder, which is only read."""
        with tempfile.TemporaryDirectory() as folder:
            git = self.git.on(checkout, Path(folder, "index"))
            git.raw("read-tree", self.checked_out)
            git.refresh()
            return git.modified()

    def blame(self, path: str, ignored: Iterable[str] = ()) -> dict[str, list[int]]:
        """The lines of a file at the head, by the commit that wrote them, wherever it put them.

        A line that an `ignored` commit edited goes to the author of the line that it replaced.
        """
        lines: dict[str, list[int]] = defaultdict(list)
        copies = ["-C"] if len(self.parents) <= _LONG_HISTORY or path in self._move_targets else []
        options = ["--incremental", "-w", "-M", *copies, *(f"--ignore-rev={c}" for c in ignored)]
        text = self.git("blame", *options, *self._range, "--", path)
        for sha, first, count in re.findall(
            r"^([0-9a-f]{40}) \d+ (\d+) (\d+)$", text, re.MULTILINE
        ):
            lines[sha] += range(int(first), int(first) + int(count))
        return {sha: sorted(numbers) for sha, numbers in lines.items()}

    @cached_property
    def _range(self) -> list[str]:
        """Its commits as git names them. The repository may go further back than its roots."""
        roots = (sha for sha, parents in self.parents.items() if not parents and sha != self.head)
        return [self.head, *(f"^{sha}" for sha in roots)]

    @cached_property
    def _move_targets(self) -> set[str]:
        """The files to which some commit moved lines from another.

        For all others, an index of changed paths lets blame skip most commits of a long history.
        git does not use it when it looks for copies.
        """
        index = ("commit-graph", "write", "--changed-paths", "--stdin-commits")
        self.git.attempt(*index, stdin=self.head.encode())
        found: set[str | None] = set()
        for _, files in self.diffs(list(reversed(self.parents))):
            lost: dict[str, set[str | None]] = defaultdict(set)
            for file in files:
                for line in (line for hunk in file.hunks for line in hunk.removed):
                    lost[squeeze(line)].add(file.old_path)
            for file in files:
                added = (squeeze(line) for hunk in file.hunks for line in hunk.added)
                moved = (s for s in added if any(path != file.old_path for path in lost.get(s, ())))
                inherits = file.old_path and file.old_path in found
                if inherits or sum(map(len, moved)) >= _MOVED_CHARACTERS:
                    found.add(file.new_path)
        return set(filter(None, found))

"""A challenge, opened: its description and the history of each source."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from crs.challenge.harness_contents import HarnessContents
from crs.challenge.lint import lint_warnings
from crs.challenge.project import load_project
from crs.code import server_patch_rules
from crs.code.file_roles import FileRole, is_harness, is_test
from crs.code.languages import Languages
from crs.code.source_file import SourceFile
from crs.crash.signature import project_frames
from crs.domain import HEAD, BuildSpec, Frame, Record
from crs.errors import BadInput
from crs.sandbox.protocol import read_env_file
from crs.store import safe_fs
from crs.store.files import write_atomically
from crs.vcs.base_branch import SinceBase, since_base
from crs.vcs.git import mirror
from crs.vcs.history import History

_LARGEST_HASHED = 256 << 20
_REF = re.compile(rb"(?m)^[ \t]+ref:.*$")


class Location(Record):
    """A stack frame, placed in a source. `path` is relative to that source's root."""

    source: str
    path: str
    line: int
    function: str


class Challenge:
    """An opened challenge. `root` is only read, and its repositories' mirrors go in `scratch`.

    A source's history starts at its base, if it has one. The scoring server knows of no base, so
    whatever stands for the server asks for the `whole` history.
    """

    def __init__(
        self, root: Path, scratch: Path, languages: Languages, *, whole: bool = False
    ) -> None:
        self.project = load_project(root)
        self.root = root.resolve()
        self.scratch = scratch.resolve()
        self.languages = languages
        self.sources: dict[str, History] = {}
        self._contents: HarnessContents | None = None
        self._held: dict[tuple[str, str], bool] = {}
        followed = [f"src/{name}" for name in self.project.cp_sources]
        for name in ("src", "container_scripts", ".env.docker", *followed):
            if not Path(os.path.realpath(root / name)).is_relative_to(self.root):
                raise BadInput(f"{root / name} is a link to somewhere outside the challenge")
        for name in ("src", *followed):
            if (root / name).is_symlink():
                raise BadInput(f"{root / name} is a link; move the folder itself there")
        read_env_file(root)
        for name, source in self.project.cp_sources.items():
            checkout = root / "src" / name
            git = mirror(checkout, self.scratch / "mirrors", within=self.root)
            history = History(name, git, source.ref, checkout, languages)
            self.sources[name] = history if whole else since_base(history, checkout)

    @property
    def sources_with_base(self) -> tuple[str, ...]:
        """The sources whose history starts at a base."""
        return tuple(name for name, each in self.sources.items() if isinstance(each, SinceBase))

    @property
    def patchable(self) -> tuple[str, ...]:
        """The endings that a patch may change: the server's, if this could be its challenge."""
        if self.project.language in server_patch_rules.LANGUAGES and not self.project.made_by_init:
            return server_patch_rules.SUFFIXES
        return tuple(dict.fromkeys((*server_patch_rules.SUFFIXES, *self.languages.suffixes)))

    def parse(self, path: str, data: bytes) -> SourceFile:
        """A file that belongs to no source."""
        return SourceFile(path, data, self.languages.of(path, data))

    @property
    def heads(self) -> dict[str, str]:
        return {name: history.head for name, history in self.sources.items()}

    @cached_property
    def fingerprint(self) -> str:
        """A digest of what, beside the commits, decides a build: scripts, harnesses and tests."""
        digest, loose = hashlib.sha256(), self.loose_files.values()
        files = [path for path in sorted(self.root.iterdir()) if path.is_file()]
        scripts = safe_fs.walk(self.root / "container_scripts")
        for path in [*files, *scripts, *loose, *self._untracked_files()]:
            name = str(path.relative_to(self.root))
            # A ref may be a commit's hash, which moves with the head.
            ignored = _REF if name == "project.yaml" else None
            digest.update(os.fsencode(name) + b"\0" + _file_digest(path, ignored))
        return digest.hexdigest()

    def _untracked_files(self) -> Iterator[Path]:
        """They are built as they lie, at every commit. A submodule's files may be among them."""
        folders = [self.root / "src" / name for name in self.sources]
        for folder, history in zip(folders, self.sources.values(), strict=True):
            tree = history.tree(history.checked_out)
            names = history.git.names("ls-tree", "-r", "--name-only", tree)
            tracked = {f"{folder}/{name}" for name in names}
            files = safe_fs.walk(folder, skip=folders)
            yield from (p for p in files if str(p) not in tracked and p.name != ".git")

    def holds(self, commits: Mapping[str, str]) -> bool:
        """Whether the sources have these commits' files, if only from before a forced push."""
        for source, commit in commits.items() - self._held.keys():
            check = ("rev-list", "--objects", "--no-walk", "--quiet", commit)
            self._held[source, commit] = self.sources[source].git.attempt(*check).ok
        return all(self._held[each] for each in commits.items())

    @cached_property
    def loose_files(self) -> dict[str, Path]:
        """The files under `src/` that belong to no source, by their path from there."""
        src = self.root / "src"
        files = safe_fs.walk(src, skip=[src / name for name in self.sources])
        return {str(path.relative_to(src)): path for path in files}

    def split(self, path: str) -> tuple[str, str] | None:
        """Of a path from `src/`: the innermost source that holds it, and its path there."""
        names = (name for name in self.sources if path.startswith(f"{name}/"))
        source = max(names, key=len, default=None)
        return (source, path.removeprefix(f"{source}/")) if source else None

    @property
    def contents(self) -> HarnessContents | None:
        """What went into the harnesses. None until a recorded build of the head is made."""
        if self._contents is None and (data := safe_fs.read_file(self._contents_file, 1 << 30)):
            self._contents = HarnessContents.model_validate_json(data)
        return self._contents

    def keep_contents(self, contents: HarnessContents) -> None:
        """Store them for every process of the run."""
        write_atomically(self._contents_file, contents.model_dump_json().encode())
        self._contents = contents

    @cached_property
    def _contents_file(self) -> Path:
        digest = hashlib.sha256(repr((self.fingerprint, self.heads)).encode()).hexdigest()
        return self.scratch / "contents" / f"{digest[:20]}.json"

    def role(self, source: str, path: str) -> FileRole:
        """What a file at the head is for. Its name decides only what the build leaves open."""
        place, by_init, contents = f"{source}/{path}", self.project.made_by_init, self.contents
        if by_init and f"harnesses/{path}" in self.loose_files:
            return FileRole.HARNESS
        if any(harness.source == f"src/{place}" for harness in self.project.harnesses.values()):
            # `crs init` leaves a harness in its source only if the file is the library's.
            return FileRole.PROJECT if by_init else FileRole.HARNESS
        if contents and place in contents.project:
            return FileRole.PROJECT
        if is_harness(path) or is_test(path):
            return FileRole.HARNESS if is_harness(path) else FileRole.TEST
        unused = contents and contents.used is not None and place not in contents.used
        return (
            FileRole.UNUSED
            if unused and path.endswith(self.languages.suffixes)
            else FileRole.PROJECT
        )

    def warnings(self) -> list[str]:
        """Ways in which what will be searched differs from what the user may expect."""
        found = []
        for name, history in self.sources.items():
            if history.checked_out != history.head:
                found.append(
                    f"src/{name} has {history.checked_out[:10]} checked out, but its ref is "
                    f"{history.head[:10]}, and the ref is what gets searched"
                )
            if changed := history.uncommitted(self.root / "src" / name):
                found.append(f"src/{name} has uncommitted changes, which are ignored: {changed[0]}")
            if len(history.parents) == 1:
                found.append(
                    f"src/{name} has only its initial commit, so no bug in it can be submitted"
                )
            for path in history.submodules:
                if not any((self.root / "src" / name / path).glob("*")):
                    found.append(
                        f"the submodule src/{name}/{path} is empty; if the build needs it, "
                        f"run `git submodule update --init --recursive` in src/{name}"
                    )
        return [*found, *lint_warnings(self.root, self.project)]

    def source_of(self, commit: str) -> History | None:
        return next((h for h in self.sources.values() if commit in h.parents), None)

    def commits_of(self, spec: BuildSpec) -> dict[str, str]:
        """The commit at which a build spec has each source."""
        moved = {spec.source: spec.commit} if spec.source and spec.commit else {}
        return {**self.heads, **moved}

    def locate(self, stack: Sequence[Frame], spec: BuildSpec = HEAD) -> list[Location]:
        """The frames that lie in a source, of a stack that the spec's build printed.

        A build may compile from a copy or by a relative path, so the longest shared ending wins.
        """
        commits = self.commits_of(spec)
        located = []
        for frame in project_frames(stack):
            printed = PurePosixPath(frame.file)
            if printed.is_relative_to("/src") and self._is_foreign(printed):
                continue
            language = self.languages.of(printed.name)
            matches = [
                (name, path)
                for name, history in self.sources.items()
                for path in history.paths_by_name(commits[name]).get(printed.name, ())
                if not language
                or language.may_hold(frame, partial(_read, history, commits[name], path))
            ]
            if matches:
                matches.sort(key=lambda m: len("/".join(m)))
                source, path = max(matches, key=lambda m: shared_ending(str(printed), "/".join(m)))
                located.append(
                    Location(source=source, path=path, line=frame.line, function=frame.function)
                )
        return located

    def _is_foreign(self, printed: PurePosixPath) -> bool:
        """Whether it is a loose file or a submodule's, which may share its name with a source's."""
        if not (place := self.split(str(printed.relative_to("/src")))):
            return (self.root / printed.relative_to("/")).is_file()
        return any(map(PurePosixPath(place[1]).is_relative_to, self.sources[place[0]].submodules))


def _file_digest(path: Path, ignored: re.Pattern[bytes] | None) -> bytes:
    if path.is_symlink():
        return os.fsencode(path.readlink())
    if (data := safe_fs.read_file(path, _LARGEST_HASHED)) is None:
        data = b"%d %d" % (path.stat().st_size, path.stat().st_mtime_ns)
    runs = b"x" if os.access(path, os.X_OK) else b"-"
    return runs + hashlib.sha256(ignored.sub(b"", data) if ignored else data).digest()


def _read(history: History, commit: str, path: str) -> bytes:
    return file.data if (file := history.file(commit, path)) else b""


def shared_ending(one: str, other: str) -> int:
    """How many of their last parts two paths have in common."""
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return [*(a == b for a, b in pairs), False].index(False)

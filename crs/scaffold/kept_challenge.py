"""The challenge that `crs run REPO` keeps in its output folder, brought up to date each time."""

import hashlib
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from crs.challenge.project import load_project
from crs.code.file_roles import is_test
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode
from crs.config import Settings
from crs.domain import Record
from crs.platforms.jvm.language import JAVA
from crs.sandbox.host_checks import Check
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.harnesses import UNITS, harness_inputs
from crs.scaffold.init.java_systems import DEPENDENCY_FOLDERS
from crs.scaffold.init.make_challenge import complete_clone, make_challenge
from crs.scaffold.init.repository import Repository
from crs.store import safe_fs
from crs.store.files import write_atomically

_BUILD_FILE = re.compile(
    r"(^|/)(CMakeLists\.txt|(GNU)?[Mm]akefile[^/]*|configure[^/]*|meson[._][^/]*|pom\.xml"
    r"|gradle\.properties|libs\.versions\.toml)$|\.(cmake|mk|gradle|gradle\.kts|options)$"
)
_INTERFACE = (".h", ".hh", ".hpp", ".hxx")
_JAVA_INTERFACE = re.compile(r"\bpublic\b[^{;=]*|@(?:throws|exception)\s+\S+")
_JAVA_THROWN = re.compile(r"\bnew\s+([\w.]*(?:Exception|Error))\b")
_LARGEST = 1 << 20


class _Stamp(Record):
    """What a challenge was made from, and whether its harnesses were written for it."""

    digest: str
    generated: bool
    fetched: bool = False


class KeptChallenge:
    """Making one takes several builds, so where it will do, new commits are only fetched."""

    def __init__(self, root: Path, settings: Settings, tell: Callable[[Check], object]) -> None:
        self.root, self._settings, self._tell = root, settings, tell
        self._stamp = root.with_suffix(".json")
        self._generated = root.with_suffix(".generated")

    def update(self, options: InitOptions) -> None:
        with tempfile.TemporaryDirectory(prefix="crs-repository-") as folder:
            repository = Repository(options.repository, Path(folder))
            base = repository.fork_point(options.base) if options.base is not None else None
            stamp = self._read_stamp()
            fits = stamp and stamp.digest == self._digest(repository, options, stamp.generated)
            # Should this be cut short, the next start makes it anew.
            self.distrust()
            if stamp and fits and (stamp.fetched or not options.fetch):
                self._fetch(repository, base)
            else:
                generated = self._make(replace(options, destination=Path(folder, "challenge")))
                digest = self._digest(repository, options, generated)
                stamp = _Stamp(digest=digest, generated=generated, fetched=options.fetch)
        write_atomically(self._stamp, stamp.model_dump_json().encode())

    def distrust(self) -> None:
        """Have the next `update` make it anew."""
        self._stamp.unlink(missing_ok=True)

    def _read_stamp(self) -> _Stamp | None:
        with suppress(ValidationError):
            if (self.root / "project.yaml").is_file():
                return _Stamp.model_validate_json(safe_fs.read_file(self._stamp, _LARGEST) or b"")
        return None

    def _fetch(self, repository: Repository, base: str | None) -> None:
        (name,) = load_project(self.root).cp_sources
        repository.update(clone := self.root / "src" / name, base)
        complete_clone(repository, clone, base, self._tell)

    def _make(self, options: InitOptions) -> bool:
        """Returns whether it wrote the harnesses."""
        earlier = {
            str(path.relative_to(self._generated)): safe_fs.read_file(path, _LARGEST) or b""
            for path in safe_fs.walk(self._generated)
            if path.name.endswith((*UNITS, *JAVA.units))
        }
        options = replace(
            options,
            earlier=earlier,
            needs_own=self._generated.exists() and not earlier,
            extras=[*options.extras, *self._fetched(options)],
        )
        generated = make_challenge(options, self._settings, self._tell)
        safe_fs.copy(options.destination, self.root)
        safe_fs.remove(self._generated)
        # If it stays empty, it says that the repository's own harnesses have worked.
        self._generated.mkdir()
        for name, data in generated.items():
            (file := self._generated / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        return bool(generated)

    def _fetched(self, options: InitOptions) -> list[Path]:
        """What an earlier `--fetch` brought, so that only new dependencies need another."""
        given = {path.resolve().name for path in options.extras}
        folders = (self.root / "src" / name for name in DEPENDENCY_FOLDERS if name not in given)
        return [folder for folder in folders if folder.is_dir()]

    def _digest(self, repository: Repository, options: InitOptions, generated: bool) -> str:
        digest = hashlib.sha256()
        named = harness_inputs(repository, options.harnesses).items()
        for part in (*_choices(options), *named, *self._deciding_files(repository, generated)):
            digest.update(repr(part).encode())
        return digest.hexdigest()

    def _deciding_files(self, repository: Repository, generated: bool) -> Iterator[tuple[str, str]]:
        """Those that the scripts and harnesses were worked out from, and all units' names."""
        copies = self.root / "src" / "harnesses"
        copied = {str(path.relative_to(copies)) for path in safe_fs.walk(copies)}
        entries = repository.paths_naming([LIBFUZZER_ENTRY, JAVA.entry, "FuzzTest"])
        for path, blob in repository.blobs().items():
            deciding = path in copied or path in entries or _BUILD_FILE.search(path)
            if deciding or (generated and path.endswith(_INTERFACE)):
                yield path, blob
            elif path.endswith(UNITS):
                yield path, ""
        if generated:
            yield from self._java_interface(repository)

    def _java_interface(self, repository: Repository) -> Iterator[tuple[str, str]]:
        """What a generated harness calls, and the ways in which the library may refuse it."""
        texts = (safe_fs.read_file(path, _LARGEST) or b"" for path in safe_fs.walk(self._generated))
        named = set(re.findall(r"\w+", decode(b" ".join(texts))))
        files = repository.read(p for p in repository.sizes if JAVA.claims(p) and not is_test(p))
        for path, data in files.items():
            code = decode(data)
            if Path(path).stem in named:
                yield path, repr(_JAVA_INTERFACE.findall(code))
            if thrown := sorted(set(_JAVA_THROWN.findall(code))):
                yield path, repr(thrown)


def _choices(options: InitOptions) -> Iterator[object]:
    """With the files that they name, and this release's own way of making a challenge."""
    yield options.system, options.configure, options.build, options.test, options.undefined
    yield list(options.flags), options.repository.resolve().name
    yield [Path(word).name for word in options.harnesses]
    files: list[Path] = []
    for folder in (options.oss_fuzz, *options.extras, Path(__file__).parent):
        if folder:
            files += [folder, *(p for p in safe_fs.walk(folder) if "__pycache__" not in p.parts)]
    for path in filter(Path.is_file, files):
        # A checkout gives every file a new time, so that says nothing.
        yield path.name, safe_fs.read_file(path.resolve(), _LARGEST) or path.stat().st_size

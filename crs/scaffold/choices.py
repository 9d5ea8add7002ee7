"""The user's choices for a repository: today's flags, over those that `crs.toml` has kept."""

import shlex
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import tomlkit

from crs.errors import BadInput
from crs.scaffold import project_file
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.repository import Repository
from crs.store import safe_fs


@dataclass(frozen=True, kw_only=True)
class Flags:
    """As they were given. An empty value takes a kept one back, and None leaves it."""

    base: str | None = None
    harness: Sequence[str] | None = None
    system: str | None = None
    configure: str | None = None
    build: str | None = None
    test: str | None = None
    cflags: str | None = None
    libs: str | None = None
    oss_fuzz: Path | None = None
    extra: Sequence[Path] | None = None
    no_ubsan: bool = False
    fetch: bool = False

    def given(self) -> list[str]:
        """By their names on the command line."""
        names = (f.name for f in fields(self) if getattr(self, f.name) not in (None, False))
        return ["--with" if name == "extra" else f"--{name.replace('_', '-')}" for name in names]


class Choices:
    """`corpus` is the `--corpus` that was given, and afterwards the one to use."""

    def __init__(self, repository: Path, flags: Flags, corpus: Path | None = None) -> None:
        self._repository, self._flags = repository, flags
        self.kept = project_file.read(repository)
        self._given_corpus = corpus
        self.corpus = corpus or self._inside("corpus", self.kept.corpus)
        if self.corpus and repository.resolve().is_relative_to(self.corpus.resolve()):
            raise BadInput(
                f"--corpus: {self.corpus} holds the repository; name a folder of its own"
            )

    def options(self, destination: Path, jobs: int) -> InitOptions:
        flags, kept = self._flags, self.kept

        def text(name: str) -> str:
            return str(getattr(kept, name) if (given := getattr(flags, name)) is None else given)

        oss_fuzz = flags.oss_fuzz or self._inside("oss-fuzz", kept.oss_fuzz)
        if oss_fuzz and not flags.oss_fuzz and (file := self._first_uncommitted(oss_fuzz)):
            raise BadInput(
                f"{self._repository / project_file.NAME}: oss-fuzz: {file} is not committed; "
                "commit it, or give its folder as --oss-fuzz"
            )
        if oss_fuzz and (text("build") or text("cflags") or text("libs")):
            raise BadInput(
                "with --oss-fuzz, build.sh takes the place of --build, --cflags and --libs"
            )
        harnesses = [*map(self._kept_harness, kept.harness)]
        return InitOptions(
            repository=self._repository,
            destination=destination,
            jobs=jobs,
            base=flags.base,
            harnesses=harnesses if flags.harness is None else [*filter(None, flags.harness)],
            system=flags.system or kept.system,
            configure=shlex.join(_words("--configure", text("configure"))),
            build=text("build") or None,
            test=text("test") or None,
            flags=[*_words("--cflags", text("cflags")), *_words("--libs", text("libs"))],
            oss_fuzz=oss_fuzz,
            extras=flags.extra or (),
            undefined=not (flags.no_ubsan or kept.no_ubsan),
            fetch=flags.fetch,
        )

    def may_read(self, file: Path) -> bool:
        """For a file of the corpus. What is not committed may be a secret, as in a CI job."""
        return bool(self._given_corpus) or self._from_root(file) in self._committed

    def _first_uncommitted(self, folder: Path) -> Path | None:
        files = safe_fs.walk(folder)
        return next((file for file in files if self._from_root(file) not in self._committed), None)

    @cached_property
    def _committed(self) -> Collection[str]:
        with tempfile.TemporaryDirectory(prefix="crs-repository-") as scratch:
            return Repository(self._repository, Path(scratch)).sizes

    def keep(self) -> list[str]:
        """Write the flags that hold on any machine to the file. Returns the keys that changed."""
        flags = self._flags
        values: dict[str, object] = {
            name: getattr(flags, name)
            for name in ("system", "configure", "build", "test", "cflags", "libs")
        }
        values["no-ubsan"] = flags.no_ubsan or None
        for key, path in (("oss-fuzz", flags.oss_fuzz), ("corpus", self._given_corpus)):
            values[key] = path and self._from_root(path)
        if flags.harness is not None:
            named = [self._harness_to_keep(word) for word in flags.harness if word]
            values["harness"] = named if all(named) else None
        changed = []

        def write(document: tomlkit.TOMLDocument) -> None:
            for key, value in values.items():
                if value and document.get(key) != value:
                    document[key] = value
                elif value is None or value or document.pop(key, None) is None:
                    continue
                changed.append(key)

        project_file.edit(self._repository, write)
        return changed

    def _harness_to_keep(self, word: str) -> str | None:
        is_from_root = (self._repository / word).is_file()
        if is_from_root or Path(word).is_file():
            return self._from_root(self._repository / word if is_from_root else Path(word))
        return word

    def _kept_harness(self, word: str) -> str:
        """A path is from the repository's root, wherever the command is run."""
        path = self._inside("harness", word)
        return str(path) if path and path.is_file() else word

    def _from_root(self, path: Path) -> str | None:
        root, real = self._repository.resolve(), path.resolve()
        inside = real.is_relative_to(root) and ".git" not in real.relative_to(root).parts
        return str(real.relative_to(root)) if inside else None

    def _inside(self, key: str, kept: str) -> Path | None:
        if not kept:
            return None
        if self._from_root(path := self._repository / kept) is None:
            raise BadInput(
                f"{self._repository / project_file.NAME}: {key}: a link leads {kept} out of the "
                "repository; give such a path as a flag"
            )
        return path.absolute()


def _words(flag: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}") from None

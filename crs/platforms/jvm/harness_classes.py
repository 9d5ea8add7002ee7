"""A Java challenge's packages, and the target class and class path of one of its harnesses."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cachetools import cached

from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.challenge.project import Harness
from crs.code.file_roles import is_test
from crs.code.text import decode, without_comments
from crs.platforms.engine import Place
from crs.store import safe_fs

FUZZ_TEST = "FuzzTest"
"""The annotation of Jazzer's JUnit tests."""

_SOURCE_LIMIT = 1 << 20
_PACKAGE = re.compile(r"^[\s\ufeff]*package\s+([\w.]+)\s*;", re.MULTILINE)
_DELEGATE = re.compile(r"([\w.]+)\s*\.\s*fuzzerTestOneInput\s*\(")


@dataclass(frozen=True)
class HarnessClasses:
    """The classes of one harness, and the packages that Jazzer instruments for it.

    `candidates` are the target classes to try, in order. `wrapper` is the one that reads
    `POV_FILENAME`. `files` has the project's source files, by the path that a package implies.
    """

    harness: Harness
    candidates: tuple[str, ...]
    wrapper: str | None
    files: dict[str, Place]

    @property
    def packages(self) -> list[str]:
        """The project's and the harness's, each as a folder with its closing slash."""
        paths = [*self.files, *(name.replace(".", "/") for name in self.candidates)]
        return sorted({path[: path.rfind("/") + 1] for path in paths})

    @property
    def globs(self) -> list[str]:
        return [package.replace("/", ".") + "*" for package in self.packages]

    def class_path(self, workspace: Workspace) -> list[str]:
        """Every jar under the binary's folder, and that folder, as the sandbox sees them."""
        folder = self._folder(workspace.root)
        jars = sorted(path for path in safe_fs.walk(folder) if path.suffix == ".jar")
        return [f"/{path.relative_to(workspace.root)}" for path in (*jars, folder)]

    def _folder(self, root: Path) -> Path:
        entries = [name.replace(".", "/") + ".class" for name in self.candidates]
        if self.harness.has_binary:
            binary = self.harness.binary
            # A class file lies as deep below the class path as its package says.
            inner = next((entry for entry in entries if binary.endswith(f"/{entry}")), None)
            return (
                root / binary.removesuffix(inner) if inner else safe_fs.inside(root, binary).parent
            )
        built = list(safe_fs.walk(root / "out"))
        for entry in entries:
            for path in built:
                if str(path).endswith(f"/{entry}"):
                    return Path(str(path).removesuffix(entry))
                if path.suffix == ".jar" and _holds(path, entry):
                    return path.parent
        return root / "out"


def _holds(jar: Path, entry: str) -> bool:
    with suppress(zipfile.BadZipFile, OSError):
        if jar.is_file() and not jar.is_symlink():
            with zipfile.ZipFile(jar) as archive:
                return entry in archive.namelist()
    return False


@cached({}, key=lambda challenge, key: (challenge.scratch, key))
def classes_of(challenge: Challenge, key: str) -> HarnessClasses:
    harness = challenge.project.harnesses[key]
    data = safe_fs.read_file(challenge.root / harness.source, _SOURCE_LIMIT) or b""
    code = without_comments(decode(data))
    package = package_of(code)
    own = ".".join(filter(None, (package, PurePosixPath(harness.source).stem)))
    if challenge.project.made_by_init and FUZZ_TEST in code:
        # Each fuzz test has a class of the harness's name, which calls it.
        adapter = ".".join(filter(None, (package, harness.name)))
        return HarnessClasses(
            harness, tuple(dict.fromkeys([adapter, own])), None, _files(challenge)
        )
    if "POV_FILENAME" not in code:
        return HarnessClasses(harness, (own,), None, _files(challenge))
    delegates = (name for used in _DELEGATE.findall(code) for name in _meanings(used, code))
    return HarnessClasses(harness, tuple(dict.fromkeys([*delegates, own])), own, _files(challenge))


def package_of(code: str) -> str:
    found = _PACKAGE.search(code)
    return found[1] if found else ""


def _meanings(name: str, code: str) -> list[str]:
    """The classes that a name may stand for in a file."""
    imports = re.findall(r"\bimport\s+([\w.]+)\.(\w+|\*)\s*;", code)
    packages = [package for package, last in imports if last in (name, "*")]
    return [*(f"{package}.{name}" for package in (*packages, package_of(code)) if package), name]


def _files(challenge: Challenge) -> dict[str, Place]:
    """One file of each folder is read for the package of all."""
    files: dict[str, Place] = {}
    for name, history in challenge.sources.items():
        paths = [p for p in history.paths if p.endswith(".java") and not is_test(p)]
        paths = [p for p in paths if not p.endswith("module-info.java")]
        one_each = {path.rpartition("/")[0]: path for path in paths}
        read = history.files((history.head, path) for path in one_each.values())
        packages = {
            path.rpartition("/")[0]: package_of("\n".join(file.code)).replace(".", "/")
            for (_, path), file in read.items()
        }
        for path in paths:
            folder, _, base = path.rpartition("/")
            files.setdefault(f"{packages.get(folder, '')}/{base}".lstrip("/"), (name, path))
    return files

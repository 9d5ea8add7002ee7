"""An OSS-Fuzz or ClusterFuzzLite project folder. Its Dockerfile is read, and never run."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from string import Template

import yaml

from crs.challenge.dockerfile import instructions
from crs.errors import BadInput
from crs.scaffold.init.repository import plain_name
from crs.store import safe_fs

_LARGEST = 256 << 20
_CLONE_VALUES = ("--depth", "-b", "--branch", "-j", "--jobs", "-c", "-o", "--filter")
_FIXED_SRC = re.compile(rb'(?:(?<=[\s=])|(?<=[\s=]"|-[IL]))/src\b(?![-.])')
_FOLDERS = {"SRC": "/src", "OUT": "/out", "WORK": "/work"}


@dataclass
class OssFuzzFolder:
    """What such a folder says. Paths start at /src, and `clones` has a URL for each folder."""

    folder: Path
    language: str = "c++"
    undefined: bool = True
    source: str = ""
    workdir: str = "."
    files: dict[str, bytes] = field(default_factory=dict)
    clones: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def read_folder(folder: Path, repository: Path) -> OssFuzzFolder:
    if not folder.is_dir():
        raise BadInput(f"--oss-fuzz: {folder} is not a folder")
    project = OssFuzzFolder(folder)
    described = _description(folder / "project.yaml")
    project.language = str(described.get("language") or "c++").lower()
    if project.language not in ("c", "c++", "jvm"):
        raise BadInput(f"--oss-fuzz: {folder} is for {project.language}, not C, C++ or Java")
    project.undefined = "undefined" in str(described.get("sanitizers") or "undefined")
    # ClusterFuzzLite builds its image at the root of the repository.
    context = repository if folder.resolve().name == ".clusterfuzzlite" else folder
    if (folder / "Dockerfile").is_file():
        for verb, words in _instructions(folder / "Dockerfile"):
            _follow(project, context, repository, verb, words)
    else:
        project.files = dict(_files(folder, folder, "."))
    if "build.sh" not in project.files and (folder / "build.sh").is_file():
        project.files |= _files(folder, folder / "build.sh", "build.sh")
    names = [_project_name(str(described.get("main_repo"))), repository.resolve().name.lower()]
    clones = project.clones
    known = (k for n in names for k, url in clones.items() if n in (_project_name(url), k.lower()))
    project.source = project.source or next(known, "") or next(iter(clones), "")
    clones.pop(project.source, None)
    if project.source != plain_name(project.source):
        project.source = plain_name(repository.resolve().name)
    if project.workdir == "." and not (folder / "Dockerfile").is_file():
        project.workdir = project.source
    return project


def _description(path: Path) -> dict[str, object]:
    try:
        data = yaml.safe_load(path.read_bytes()) if path.is_file() else None
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(data, dict | None):
        raise BadInput(f"{path} must hold keys such as language and main_repo")
    return data or {}


def _project_name(url: str) -> str:
    return re.split(r"[/:]", url.rstrip("/"))[-1].removesuffix(".git").lower()


def _instructions(dockerfile: Path) -> Iterator[tuple[str, list[str]]]:
    for step in instructions(dockerfile):
        try:
            yield step.verb, step.argv or _words(step.text)
        except ValueError as error:
            said = f"{step.verb} {step.text[:60]}"
            raise BadInput(f"{dockerfile}: cannot read `{said}`: {error}") from None


def _words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _follow(
    project: OssFuzzFolder, context: Path, repository: Path, verb: str, words: list[str]
) -> None:
    if verb == "ENV":
        pairs = [word.partition("=")[::2] for word in words]
        if words and "=" not in words[0]:
            pairs = [(words[0], " ".join(words[1:]))]
        project.env |= {name: value for name, value in pairs if name.isidentifier()}
        return
    words = [Template(word).safe_substitute(project.env | _FOLDERS) for word in words]
    if verb == "WORKDIR" and words:
        project.workdir = _place(project.workdir, words[0]) or "."
    elif verb in ("COPY", "ADD"):
        _copy(project, context, repository, words)
    elif verb == "RUN":
        folder = project.workdir
        for command in " \0".join(words).replace("\0;", "\0&&").split("\0&&"):
            args = [word.strip() for word in command.split("\0") if word.strip()]
            if args[:1] == ["cd"] and args[1:]:
                folder = _place(folder, args[1]) or "."
            elif args:
                _run(project, folder, args)


def _place(folder: str, path: str) -> str | None:
    """Where a path leads from a folder of /src, or None if that is outside it."""
    place = os.path.relpath(PurePosixPath("/src", folder, path), "/src")
    return None if place.split("/")[0] == ".." else place


def _run(project: OssFuzzFolder, folder: str, args: Sequence[str]) -> None:
    plain = [
        arg
        for before, arg in zip(["", *args], args, strict=False)
        if not arg.startswith("-") and before not in _CLONE_VALUES
    ]
    if "apt-get" in plain or "apt" in plain:
        names = plain[plain.index("install") + 1 :] if "install" in plain else []
        project.packages += [name for name in names if re.fullmatch(r"[a-z0-9][\w.+:-]*", name)]
    elif plain[:2] == ["git", "clone"] and plain[2:]:
        name = plain[3] if plain[3:] else plain[2].rstrip("/").split("/")[-1].removesuffix(".git")
        project.clones[_place(folder, name) or name] = plain[2]
    elif plain[:1] == ["cp"] and len(plain) == 3 and _is_script(folder, plain[2], plain[1]):
        project.files["build.sh"] = f'bash -eu "$SRC/{_place(folder, plain[1])}"\n'.encode()
    else:
        project.skipped.append(f"RUN {' '.join(args)}")


def _is_script(folder: str, destination: str, source: str) -> bool:
    """Many projects keep build.sh in their own repository, and copy it out."""
    place = _place(folder, destination)
    named = place == "build.sh" or (place == "." and source.endswith("/build.sh"))
    return named and _place(folder, source) is not None


def _copy(project: OssFuzzFolder, context: Path, repository: Path, words: Sequence[str]) -> None:
    *patterns, destination = [word for word in words if not word.startswith("--")] or [""]
    place = _place(project.workdir, destination)
    if place is None or any(word.startswith("--from") or "://" in word for word in words):
        project.skipped.append(f"COPY {' '.join(words)}")
        return
    for pattern in (os.path.normpath(pattern.lstrip("/") or ".") for pattern in patterns):
        if pattern == "." and context.resolve() == repository.resolve():
            project.source = place
            continue
        matches = [context] if pattern == "." else sorted(context.glob(pattern))
        if not matches and not re.search(r"[*?\[]", pattern):
            raise BadInput(f"{project.folder / 'Dockerfile'} copies {pattern}, which is missing")
        into = destination.endswith("/") or place in (".", *project.clones) or patterns[1:]
        for match in matches:
            inner = match.name if into and not match.is_dir() else "."
            project.files |= _files(context, match, f"{place}/{inner}")


def _files(context: Path, source: Path, place: str) -> Iterator[tuple[str, bytes]]:
    for path in safe_fs.walk(source) if source.is_dir() else [source]:
        data = safe_fs.read_file(path.resolve(), _LARGEST, within=context.resolve())
        if data is not None:
            if path.suffix == ".sh":
                # Each build has a /src of its own, and bash takes no other line ending.
                data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
                data = _FIXED_SRC.sub(b"${SRC}", data)
            yield os.path.normpath(PurePosixPath(place, path.relative_to(source))), data

"""An OSS-Fuzz or ClusterFuzzLite project folder. Its Dockerfile becomes steps of a script."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from string import Template

import yaml

from crs.build.diagnosis.dockerfile_packages import packages_of
from crs.challenge.dockerfile import Instruction, instructions
from crs.code.text import decode, encode
from crs.errors import BadInput
from crs.scaffold.init.repository import plain_name
from crs.store import safe_fs

_LARGEST = 256 << 20
_CLONE_VALUES = ("--depth", "-b", "--branch", "-j", "--jobs", "-c", "-o", "--filter")
_FIXED_SRC = re.compile(rb'(?:(?<=[\s=])|(?<=[\s=]"|-[IL]))/src\b(?![-.])')
_PIP = re.compile(r"\S*python[\d.]* +-m +pip\b")
_ARCHIVE = re.compile(r"[^:]*\.(tar(\.\w+)?|tgz)")
_OUTSIDE = "_outside"
_FOLDERS = {"SRC": "/src", "OUT": "/out", "WORK": "/work"}


@dataclass
class OssFuzzFolder:
    """What such a folder says. Paths start at /src, and `clones` has a URL for each folder.

    `steps` are the Dockerfile's instructions, as the commands of `ossfuzz.sh`.
    """

    folder: Path
    language: str = "c++"
    undefined: bool = True
    source: str = ""
    workdir: str = "."
    files: dict[str, bytes] = field(default_factory=dict)
    clones: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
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
    names = [_project_name(str(described.get("main_repo"))), repository.resolve().name.lower()]
    if has_dockerfile := (folder / "Dockerfile").is_file():
        project.packages = packages_of(folder)
        for step in instructions(folder / "Dockerfile"):
            _follow(project, context, repository, step)
    else:
        project.files = dict(_files(folder, folder, "."))
    if "build.sh" not in project.files and (folder / "build.sh").is_file():
        project.files |= _files(folder, folder / "build.sh", "build.sh")
        project.steps.insert(0, 'copy build.sh "$SRC/build.sh"')
    clones = project.clones
    known = (k for n in names for k, url in clones.items() if n in (_project_name(url), k.lower()))
    cloned = project.source or next(known, "") or next(iter(clones), "")
    clones.pop(cloned, None)
    project.source = PurePosixPath(cloned).name
    if project.source != plain_name(project.source):
        project.steps.insert(0, f"export SOURCE_CLONE={shlex.quote(project.source)}")
        project.source = plain_name(repository.resolve().name)
    if not has_dockerfile:
        project.workdir = project.source
        project.steps = ['copy . "$SRC"', 'workdir "$SOURCE"']
    project.steps.insert(0, f"export FUZZING_LANGUAGE={project.language}")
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


def _words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _from_src(text: str) -> str:
    """Each build has a /src of its own."""
    return decode(_FIXED_SRC.sub(b"${SRC}", encode(f" {text}")))[1:]


def _expanding(text: str) -> str:
    """Quoted so that the shell still fills in variables, as Docker does."""
    return '"' + re.sub(r'(["`\\]|\$(?=\())', r"\\\1", _from_src(text)) + '"'


def _path(place: str) -> str:
    """A place, as a word of a step."""
    return _expanding(re.sub(r"^/work(?=/|$)", "${WORK}", os.path.normpath(f"/src/{place}")))


def _follow(project: OssFuzzFolder, context: Path, repository: Path, step: Instruction) -> None:
    if step.verb == "RUN":
        _run(project, step)
    if step.verb not in ("ENV", "ARG", "WORKDIR", "COPY", "ADD"):
        return
    try:
        words = step.argv or shlex.split(step.text)
    except ValueError as error:
        said = f"{step.verb} {step.text[:60]}"
        raise BadInput(f"{project.folder / 'Dockerfile'}: cannot read `{said}`: {error}") from None
    if step.verb in ("ENV", "ARG"):
        pairs = [word.partition("=")[::2] for word in words if "=" in word]
        if step.verb == "ENV" and words and "=" not in words[0]:
            pairs = [(words[0], " ".join(words[1:]))]
        for name, value in pairs:
            if name.isidentifier() and name not in _FOLDERS:
                project.env[name] = _expanded(project, value)
                project.steps.append(f"export {name}={_expanding(value)}")
    elif step.verb == "WORKDIR" and words:
        project.workdir = _place(project.workdir, _expanded(project, words[0]))
        project.folders.add(project.workdir)
        project.steps.append(f"workdir {_path(project.workdir)}")
    elif step.heredocs or any(word.startswith("--from") for word in words):
        project.skipped.append(f"{step.verb} {step.text}")
    else:
        *sources, destination = [_expanded(project, w) for w in words if w[:2] != "--"] or [""]
        for source in sources:
            unpacked = step.verb == "ADD" and bool(_ARCHIVE.fullmatch(source))
            slash = "/" * (unpacked or len(sources) > 1)
            _copy(project, context, repository, source, destination + slash)
            if unpacked:
                folder = _place(project.workdir, destination)
                archive = _path(_place(folder, PurePosixPath(source).name))
                project.steps.append(f"tar xf {archive} -C {_path(folder)} --no-same-owner")


def _expanded(project: OssFuzzFolder, word: str) -> str:
    return Template(word).safe_substitute(project.env | _FOLDERS)


def _place(folder: str, path: str) -> str:
    """Where a path leads from a folder, relative to /src."""
    return os.path.relpath(PurePosixPath("/src", folder, path), "/src")


def _run(project: OssFuzzFolder, step: Instruction) -> None:
    """It runs as written. It is read only for the folders that it makes."""
    script = shlex.join(step.argv) if step.argv else re.sub(r"^(--\S+\s+)+", "", step.text)
    if ends := re.findall(r"<<-?[\"']?(\w+)", script)[: len(step.heredocs)]:
        bodies = (f"{body}\n{end}" for body, end in zip(step.heredocs, ends, strict=False))
        script = step.heredocs[0] if script.startswith("<<") else "\n".join([script, *bodies])
    script = re.sub(r"(&&|;) {2,}", r"\1 ", _PIP.sub("pip", _from_src(script)))
    project.steps.append(f"run {shlex.quote(script)}")
    folder, args = project.workdir, []
    with suppress(ValueError):
        for word in [*_words(re.sub(r"(?m)\s#.*", "", script).replace("\n", " ; ")), ";"]:
            if word.strip(";&|()"):
                args.append(_expanded(project, word))
            else:
                folder, args = _note_folders(project, folder, args), []


def _note_folders(project: OssFuzzFolder, folder: str, args: Sequence[str]) -> str:
    """Gives the folder that the next command starts in."""
    plain = [
        arg
        for before, arg in zip(["", *args], args, strict=False)
        if not arg.startswith("-") and before not in _CLONE_VALUES
    ]
    if plain[:2] in (["git", "clone"], ["hg", "clone"]) and plain[2:]:
        name = plain[3] if plain[3:] else plain[2].rstrip("/").split("/")[-1].removesuffix(".git")
        project.clones[_place(folder, name)] = plain[2]
    elif plain[:1] == ["mkdir"]:
        project.folders |= {_place(folder, name) for name in plain[1:]}
    return _place(folder, plain[1]) if plain[:1] == ["cd"] and plain[1:] else folder


def _is_folder(project: OssFuzzFolder, repository: Path, place: str) -> bool:
    known = {".", "../out", "../work", "../tmp", *project.clones, *project.folders}
    roots = [root for root in (*project.clones, project.source) if place.startswith(f"{root}/")]
    inner = (repository / place.removeprefix(f"{root}/") for root in roots)
    return place in known or place == project.source or any(path.is_dir() for path in inner)


def _copy(
    project: OssFuzzFolder, context: Path, repository: Path, source: str, destination: str
) -> None:
    place = _place(project.workdir, destination)
    into = destination.endswith("/") or _is_folder(project, repository, place)
    if "://" in source:
        option = "-P" if into else "-O"
        project.steps.append(f"wget {shlex.quote(source)} {option} {_path(place)}")
        return
    pattern = os.path.normpath(source.lstrip("/") or ".")
    is_repository = context.resolve() == repository.resolve()
    if pattern == "." and is_repository:
        project.source = place
        if place == "." or "/" in place:
            project.steps.append(f'mkdir -p {_path(place)} && cp -aT "$SRC/$SOURCE" {_path(place)}')
        return
    matches = [context] if pattern == "." else sorted(context.glob(pattern))
    if not matches and not re.search(r"[*?\[]", pattern):
        raise BadInput(f"{project.folder / 'Dockerfile'} copies {pattern}, which is missing")
    for match in matches:
        target = _place(place, match.name if (into or matches[1:]) and not match.is_dir() else ".")
        kept = re.sub(r"^\.\.", _OUTSIDE, target)
        # A script is the head's at every revision, as the folder's own files are.
        is_kept = match.suffix == ".sh" or match.resolve().is_relative_to(project.folder.resolve())
        if is_repository and not is_kept:
            name = shlex.quote(str(match.relative_to(context)))
            project.steps.append(f"copy_source {name} {_path(target)}")
        elif files := dict(_files(context, match, kept)):
            project.files |= files
            project.steps.append(f"copy {shlex.quote(kept)} {_path(target)}")


def _files(context: Path, source: Path, place: str) -> Iterator[tuple[str, bytes]]:
    for path in safe_fs.walk(source) if source.is_dir() else [source]:
        data = safe_fs.read_file(path.resolve(), _LARGEST, within=context.resolve())
        if data is not None:
            if path.suffix == ".sh" or re.match(rb"#!.*\b(ba)?sh\b", data):
                # Each build has a /src of its own, and bash takes no other line ending.
                data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
                data = _FIXED_SRC.sub(b"${SRC}", data)
            yield os.path.normpath(PurePosixPath(place, path.relative_to(source))), data

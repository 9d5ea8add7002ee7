"""`crs.toml`: how a repository is built and which findings are dismissed, fit to be committed."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated

import tomlkit
from pydantic import AfterValidator, BeforeValidator, ConfigDict, ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from crs.domain import Dismissal, Record
from crs.errors import BadInput
from crs.scaffold.system_name import SystemName
from crs.user_files import read_text

NAME = "crs.toml"
_LARGEST = 1 << 20
_EMPTY_ENTRY = re.compile(r"(?m)^[ \t]*\[\[.*\]\].*\n+(?=(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*\[|\Z))")
_HEADER = "# How crs builds this repository, and the findings that are dismissed. Commit it.\n"


def _relative(path: str) -> str:
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or {"..", ".git"} & {*parsed.parts} or "\0" in path:
        raise ValueError(f"{path!r} is not inside the repository; give such a path as a flag")
    return path


_Inside = Annotated[str, AfterValidator(_relative)]
_Paths = Annotated[tuple[_Inside, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class ProjectFile(Record):
    """Each key but `dismissed` is a flag's. Anyone's pull request can edit the file, so it grants
    nothing: no network, and no path outside the repository.
    """

    model_config = ConfigDict(extra="forbid", alias_generator=lambda name: name.replace("_", "-"))

    harness: _Paths = ()
    system: SystemName | None = None
    configure: str = ""
    build: str = ""
    test: str = ""
    cflags: str = ""
    libs: str = ""
    oss_fuzz: _Inside = ""
    corpus: _Inside = ""
    no_ubsan: bool = False
    dismissed: tuple[Dismissal, ...] = ()


def read(folder: Path) -> ProjectFile:
    return _validated(_document(folder / NAME), folder / NAME)


def edit(folder: Path, change: Callable[[tomlkit.TOMLDocument], object]) -> bool:
    """Whether the file changed. Its comments, order and line endings stay."""
    path = folder / NAME
    document = _document(path) if path.exists() else tomlkit.parse(_HEADER)
    before, crlf = document.unwrap(), "\r\n" in document.as_string()
    change(document)
    if document.unwrap() == before:
        return False
    text = _EMPTY_ENTRY.sub("", document.as_string().replace("\r\n", "\n"))
    _parsed(text, path)
    draft = path.with_name(f".{NAME}.new")
    try:
        draft.unlink(missing_ok=True)
        draft.write_text(text, "utf-8", newline="\r\n" if crlf else "\n")
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    return True


def dismiss(folder: Path, dismissal: Dismissal) -> None:
    def add(document: tomlkit.TOMLDocument) -> None:
        _drop(document, lambda each: each.id == dismissal.id)
        entries = document.setdefault("dismissed", tomlkit.aot())
        entries.append(dismissal.model_dump(exclude_defaults=True))

    edit(folder, add)


def undismiss(folder: Path, is_meant: Callable[[Dismissal], bool]) -> bool:
    return edit(folder, lambda document: _drop(document, is_meant))


def _drop(document: tomlkit.TOMLDocument, is_meant: Callable[[Dismissal], bool]) -> None:
    entries = document.get("dismissed", [])
    for at in reversed(range(len(entries))):
        if not is_meant(Dismissal.model_validate(entries[at].unwrap())):
            continue
        if isinstance(entries, AoT):
            # Deleting the table would take along the comments above the next one.
            entries[at].clear()
        else:
            del entries[at]


def _document(path: Path) -> tomlkit.TOMLDocument:
    if path.is_symlink():
        raise BadInput(f"{path} is a link; put the file itself there")
    text = read_text(path, _LARGEST) if path.exists() else ""
    # What is appended must not join the last line.
    return _parsed(text if text.endswith("\n") else f"{text}\n", path)


def _parsed(text: str, path: Path) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from None
    _validated(document, path)
    return document


def _validated(document: tomlkit.TOMLDocument, path: Path) -> ProjectFile:
    try:
        return ProjectFile.model_validate(document.unwrap(), extra="forbid")
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            record = Dismissal if len(problem["loc"]) > 1 else ProjectFile
            known = ", ".join(name.replace("_", "-") for name in record.model_fields)
            raise BadInput(f"{path}: {key} is no key of this file; there are: {known}") from None
        raise BadInput(f"{path}: {key}: {problem['msg'].removeprefix('Value error, ')}") from None

"""The commands that may run a C or C++ project's tests, besides those of its build system."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from json import detect_encoding
from pathlib import PurePosixPath

from crs.scaffold.init.build_systems import (
    TEST_TARGET,
    BuildCommands,
    folder_commands,
    is_aside,
)
from crs.scaffold.init.project_tests import ci_files, documents, shell
from crs.scaffold.init.repository import Repository

_LARGEST = 1 << 20
_MOST_OF_A_KIND = 4
_FOLDER = r"(?:unit[-_]?)?test(?:s|ing|[-_]?suite)?|t|regress|check"
_TEST_FOLDER = re.compile(rf"(?i)([^/]+/)?({_FOLDER})")
_SCRIPT = re.compile(
    r"(?i)([^/]+/){0,2}((build[-_]and|run|do|all|unit|ci)[-_]?)*(tests?|check)"
    r"([-_]?(all|suite|runner))?(\.(sh|bash|py|pl))?"
    rf"|([^/]+/)?({_FOLDER})/(run[\w-]*|all)(\.(sh|bash|py|pl))?"
)
_INTERPRETERS = {".sh": "bash", ".bash": "bash", ".py": "python3", ".pl": "perl"}
# A job with one of these is slower than the plain one, or needs more than a compiler.
_SPECIAL = re.compile(
    r"(?i)valgrind|sanitiz|[atm]san|cov(erage)?\b|-m32|qemu|cross|toolchain|distcheck|android|emcc"
)


def other_candidates(repository: Repository, built: BuildCommands) -> list[BuildCommands]:
    """Likeliest first. `built` builds the project, for a command that does not."""

    @cache
    def read(path: str) -> str:
        path = os.path.normpath(re.sub(r"^\$\{?\w+\}?/", "", path))
        data = (
            repository.read([path])[path] if 0 < repository.sizes.get(path, 0) < _LARGEST else b""
        )
        return text_of(data)

    paths = sorted((p for p in repository.sizes if not is_aside(p)), key=lambda p: p.count("/"))
    folders = {str(folder) for path in repository.sizes for folder in PurePosixPath(path).parents}
    jobs = (
        steps
        for path in filter(ci_files.CI_FILE.fullmatch, paths)
        for steps in _from_blocks(path, ci_files.jobs(read(path)), built, read)
    )
    shown = (
        steps
        for path in filter(documents.DOCUMENT.fullmatch, repository.sizes)
        for steps in _from_blocks(path, documents.blocks(read(path), folders), built, read)
    )
    kinds = (
        _test_folders(repository, paths, built),
        sorted(jobs, key=lambda steps: len(_SPECIAL.findall(steps.system + steps.check))),
        _scripts(paths, built, read),
        shown,
    )
    each = (
        islice({(s.build, s.check): s for s in kind}.values(), _MOST_OF_A_KIND) for kind in kinds
    )
    return list(chain.from_iterable(each))


def text_of(data: bytes) -> str:
    return "\n".join(data.decode(detect_encoding(data), "replace").splitlines()) + "\n"


def _test_folders(
    repository: Repository, paths: Sequence[str], built: BuildCommands
) -> Iterator[BuildCommands]:
    """Those with a build of their own, which may need the project's to have run."""
    folders = dict.fromkeys(path.rpartition("/")[0] for path in paths)
    for folder in filter(_TEST_FOLDER.fullmatch, folders):
        for steps in folder_commands(repository, folder):
            yield steps
            if steps.system == built.system == "Make":
                yield replace(built, check=steps.check)


def _scripts(
    paths: Sequence[str], built: BuildCommands, read: shell.Reader
) -> Iterator[BuildCommands]:
    for path in map(PurePosixPath, filter(_SCRIPT.fullmatch, paths)):
        text = read(str(path))
        line = re.match(r"#! *(?:/usr/bin/env +)?(.+)", text)
        if not (program := line[1].strip() if line else _INTERPRETERS.get(path.suffix)):
            continue
        program = re.sub(r"^\S*python\b", "python3", program)
        checks = [f"{program} {shlex.quote(f'./{path}')}"]
        if path.parent.name and not re.search(r"dirname|BASH_SOURCE|\$\{0%|__file__", text):
            folder, name = shlex.quote(str(path.parent)), shlex.quote(f"./{path.name}")
            checks.append(f"cd {folder}\n{program} {name}")
        if shell.builds(text, read) or "subprocess" in text:
            yield from (BuildCommands(str(path), check=check, fresh=True) for check in checks)
        # It may look for the programs where it is started.
        if "crs-build" in built.configure and re.search(r"(?i)\bbuild[ _]?(dir|folder|tree)", text):
            checks.append(f"cd crs-build\n{program} {shlex.quote(f'../{path}')}")
        yield from (replace(built, system=str(path), check=check) for check in checks)


def _from_blocks(
    path: str, blocks: Sequence[str], built: BuildCommands, read: shell.Reader
) -> Iterator[BuildCommands]:
    """A block that tests may count on an earlier one, or on the project's own build."""
    earlier = ""
    for block in blocks:
        tests = shell.through_last_test(block, read)
        before_them = shell.builds(tests.rpartition("\n")[0], read)
        if tests and not _is_plain(tests):
            if shell.builds(tests, read):
                yield BuildCommands(path, check=tests, fresh=True)
            if not before_them:
                yield replace(built, system=path, check=tests)
        if tests and earlier and not before_them and not _is_plain(f"{earlier}\n{tests}"):
            yield BuildCommands(path, check=f"{earlier}\n{tests}", fresh=True)
        if not tests and shell.builds(block, read):
            earlier = block


def _is_plain(script: str) -> bool:
    """Whether the build system's own candidates have tried the same."""
    usual = r"make|ctest|\./(configure|autogen\.sh)|autoreconf|-j\d*|-[fiv]+|all|install"
    words = re.split(r"\s+|&&|\|\| exit|;", script)
    return all(re.fullmatch(usual, word) or TEST_TARGET.fullmatch(word) for word in words if word)

"""Library code that a challenge builds as the head has it, at every revision.

A bug that a later commit put there shows at the base too, and would pass for older than the base.
"""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from crs.challenge.challenge import Challenge
from crs.code.file_roles import FileRole, lies_with
from crs.code.harness_entry import has_other_use, is_guarded
from crs.code.text import squeeze
from crs.crash.signature import own_frames
from crs.domain import Crash
from crs.store import safe_fs
from crs.vcs.history import History

# A `crs init` that writes this script keeps no file of the library.
_SINCE = "container_scripts/older.sh"
_LARGEST = 32 << 20


def frozen_changes(challenge: Challenge) -> Iterator[str]:
    """A sentence on each such part that differs at the base."""
    for name in challenge.sources_with_base:
        history = challenge.sources[name]
        base = history.initial
        then = history.git.gitlinks(base)
        for path, commit in history.git.gitlinks(history.head).items():
            place = f"{name}/{path}"
            if commit == then.get(path) or commit in history.held or place in challenge.sources:
                continue
            if any((challenge.root / "src" / place).glob("*")):
                yield f"the submodule {path} differs at the base, but only the head's is at hand"
        if challenge.project.made_by_init and not (challenge.root / _SINCE).exists():
            for path in _kept_library_files(challenge, history, base):
                yield f"{path} differs at the base, but the copy in src/harnesses is always built"


def changed_harness_function(challenge: Challenge, crash: Crash) -> str | None:
    """The function that crashes, if it is in a copied harness and the base has it otherwise."""
    for frame in own_frames(crash.stack)[:1]:
        for name in challenge.sources_with_base if challenge.project.made_by_init else ():
            history = challenge.sources[name]
            path = posixpath.normpath(frame.file).removeprefix(f"/src/{name}/")
            path = path.removeprefix("/src/harnesses/")
            now = history.file(history.head, path) if path in history.paths else None
            function = now.function_at(frame.line) if now else None
            if now and function and challenge.role(name, path) is FileRole.HARNESS:
                then = history.file(history.initial, path)
                if not then or squeeze(now.body(function)) not in squeeze("".join(then.code)):
                    return f"{function.name} in {path}"
    return None


def _kept_library_files(challenge: Challenge, history: History, base: str) -> Iterator[str]:
    folder = Path("src/harnesses")
    sources = (Path(harness.source) for harness in challenge.project.harnesses.values())
    harnesses = [str(path.relative_to(folder)) for path in sources if path.is_relative_to(folder)]
    contents = challenge.contents
    for copy in safe_fs.walk(challenge.root / folder):
        path = str(copy.relative_to(challenge.root / folder))
        file = challenge.parse(path, safe_fs.read_file(copy, _LARGEST) or b"")
        then = history.file(base, path)
        if (
            not path.endswith(challenge.languages.suffixes)
            or path not in history.paths
            or (then and then.data == file.data)
        ):
            continue
        if contents and f"{history.name}/{path}" in contents.project:
            yield path
        elif path in harnesses:
            apart = lies_with(path, path) and not is_guarded(file)
            if has_other_use(file) and not apart:
                yield path
        elif not any(lies_with(path, harness) for harness in harnesses):
            yield path

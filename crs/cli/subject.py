"""What a command was pointed at: a challenge, or a repository to make one of."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from crs.errors import BadInput
from crs.store import safe_fs


def is_repository(folder: Path) -> bool:
    """A challenge may be a git repository too, and a repository have some other project.yaml."""
    if not (described := folder / "project.yaml").is_file():
        if folder.is_dir() and not (folder / ".git").exists():
            _refuse(folder)
        return folder.is_dir()
    keys = safe_fs.read_file(described.resolve(), 1 << 20) or b""
    return (folder / ".git").exists() and not (b"cp_" in keys or (folder / "run.sh").exists())


def _refuse(folder: Path) -> None:
    from crs.scaffold.init.repository import check_root

    try:
        check_root(folder)
    except BadInput as error:
        raise BadInput(f"{folder} has no project.yaml, so it is not a challenge. {error}") from None


@contextmanager
def as_challenge(folder: Path, jobs: int, *, tests: bool = True) -> Iterator[Path]:
    """The folder itself, or for a repository a challenge that lasts for this command."""
    if not is_repository(folder):
        yield folder
        return
    from crs.cli import logs
    from crs.cli.checklist import print_check
    from crs.config import load_settings
    from crs.scaffold.choices import Choices, Flags
    from crs.scaffold.init.make_challenge import make_challenge

    logs.configure(lambda line: None)
    with tempfile.TemporaryDirectory(prefix="crs-challenge-") as scratch:
        options = Choices(folder, Flags()).options(Path(scratch, "challenge"), jobs)
        make_challenge(replace(options, tests=tests), load_settings(), print_check)
        yield options.destination

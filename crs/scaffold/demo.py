"""The bundled challenge. A package cannot hold a git repository, so it holds the commits."""

from pathlib import Path

from crs.errors import BadInput
from crs.store import safe_fs
from crs.vcs.git import Git

_HERE = Path(__file__).parent
_AUTHOR = {"GIT_COMMITTER_NAME": "demo", "GIT_COMMITTER_EMAIL": "demo@example.invalid"}


def write_template(root: Path) -> None:
    """The files that any libFuzzer challenge has, whatever its project."""
    safe_fs.copy_bundled(_HERE / "template", root)
    for name in ("src", "out", "work"):
        (root / name).mkdir(exist_ok=True)


def write_demo(root: Path) -> None:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise BadInput(f"{root} exists and is not an empty folder")
    write_template(root)
    safe_fs.copy_bundled(_HERE / "example" / "challenge", root)
    for mailbox in (_HERE / "example").glob("*.mbox"):
        source = root / "src" / mailbox.stem
        source.mkdir()
        git = Git(_AUTHOR, source)
        git("init", "--quiet", "--initial-branch=main")
        git("am", "--committer-date-is-author-date", stdin=mailbox.read_bytes())

"""The scripts and the compiler cache that are mounted into every sandbox."""

import re
import shutil
import uuid
from pathlib import Path

from crs import process

_SCRIPTS = Path(__file__).with_name("tools")


def assemble(parent: Path) -> Path:
    folder = parent / f"tools-{uuid.uuid4().hex[:8]}"
    (folder / "bin").mkdir(parents=True)
    _install(_SCRIPTS / "replay", folder / "replay")
    for compiler in ("clang", "clang++"):
        _install(_SCRIPTS / "compiler", folder / "bin" / compiler)
    if ccache := shutil.which("ccache"):
        _bundle(Path(ccache), folder / "lib")
    return folder


def _bundle(program: Path, folder: Path) -> None:
    """Copy a program with its loader and libraries, so that it runs in any image."""
    listing = process.run(["ldd", program], process.Limits(30)).text
    if loader := re.search(r"^\s*(/\S*/ld[-.]\S+)", listing, re.MULTILINE):
        folder.mkdir()
        _install(Path(loader[1]), folder / "ld.so")
        for name, path in re.findall(r"^\s*([^/\s]+) => (/\S+)", listing, re.MULTILINE):
            _install(Path(path), folder / name)
        _install(program, folder / program.name)


def _install(source: Path, destination: Path) -> None:
    shutil.copyfile(source, destination)
    destination.chmod(0o755)

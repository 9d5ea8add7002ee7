"""The scripts and programs that are mounted into every sandbox."""

import hashlib
import re
import shutil
import sys
import sysconfig
import threading
import uuid
from collections.abc import Sequence
from pathlib import Path

from crs import process
from crs.build.toolchain import Toolchain
from crs.sandbox.protocol import TOOLS
from crs.store import safe_fs

_bundling = threading.Lock()
_SCRIPTS = Path(__file__).with_name("tools")
_NOT_NEEDED = shutil.ignore_patterns(
    *("__pycache__", "*-packages", "config-*", "test", "_test*", "idlelib", "*tkinter*"),
    *("ensurepip", "lib2to3", "pydoc_data", "turtle*", "*curses*", "_ssl*", "*sqlite3*"),
)


def assemble(parent: Path, toolchain: type[Toolchain]) -> Path:
    folder = parent / f"tools-{uuid.uuid4().hex[:8]}"
    (folder / "bin").mkdir(parents=True)
    for name, source in _tools(toolchain).items():
        (safe_fs.copy_bundled if source.is_dir() else _install)(source, folder / name)
    if ccache := shutil.which("ccache"):
        _bundle(Path(ccache), folder / "lib", "ccache")
    return folder


def digest(toolchain: type[Toolchain]) -> str:
    """A digest of the tools, for build keys, since they shape a build."""
    paths = (path for tool in _tools(toolchain).values() for path in (tool, *tool.glob("*")))
    return hashlib.sha256(
        b"".join(p.read_bytes() for p in sorted(paths) if p.is_file())
    ).hexdigest()


def _tools(toolchain: type[Toolchain]) -> dict[str, Path]:
    wrappers = {f"bin/{name}": _SCRIPTS / "compiler" for name in toolchain.compilers}
    return {name: _SCRIPTS / name for name in ("replay", "tracer")} | wrappers | {**toolchain.tools}


def python(tools: Path) -> list[str]:
    """The arguments of `env` that start this interpreter, since an image may have none."""
    with _bundling:
        if not (tools / "python").exists():
            _add_python(tools)
    home = f"{TOOLS}/python"
    loader = [f"{home}/bin/ld.so", "--library-path", f"{home}/bin"]
    return [f"PYTHONHOME={home}", *loader, f"{home}/bin/python", "-SB"]


def clang(tools: Path) -> list[str]:
    """The command that starts this machine's clang to parse, or the image's if there is none."""
    if not (program := shutil.which("clang")):
        return ["clang"]
    with _bundling:
        if not (tools / "clang").exists():
            staged = tools / f".{uuid.uuid4().hex}"
            own = process.run([program, "-print-resource-dir"], process.Limits(30)).text.strip()
            shutil.copytree(Path(own, "include"), staged / "include")
            _bundle(Path(program).resolve(), staged / "bin", "clang")
            staged.rename(tools / "clang")
    home = f"{TOOLS}/clang"
    loader = [f"{home}/bin/ld.so", "--library-path", f"{home}/bin"]
    return [*loader, f"{home}/bin/clang", f"-resource-dir={home}"]


def _add_python(tools: Path) -> None:
    staged = tools / f".{uuid.uuid4().hex}"
    library = Path(sysconfig.get_path("stdlib"))
    copied = staged / sys.platlibdir / library.name
    shutil.copytree(library, copied, ignore=_NOT_NEEDED, ignore_dangling_symlinks=True)
    modules = sorted(copied.glob("lib-dynload/*.so"))
    _bundle(Path(sys.executable).resolve(), staged / "bin", "python", modules)
    staged.rename(tools / "python")


def _bundle(program: Path, folder: Path, name: str, plugins: Sequence[Path] = ()) -> None:
    """Copy a program with its loader and libraries, so that it runs in any image."""
    listing = process.run(["ldd", program, *plugins], process.Limits(30)).text
    if loader := re.search(r"^\s*(/\S*/ld[-.]\S+)", listing, re.MULTILINE):
        folder.mkdir()
        _install(Path(loader[1]), folder / "ld.so")
        for library, path in set(re.findall(r"^\s*(\S+) => (/\S+)", listing, re.MULTILINE)):
            _install(Path(path), folder / Path(library).name)
        # A relocatable Python names its own library by a path from the program.
        for path in re.findall(r"^\s*(/\S+/libpython\S+) \(", listing, re.MULTILINE):
            _install(Path(path), folder.parent / "lib" / Path(path).name)
        _install(program, folder / name)


def _install(source: Path, destination: Path) -> None:
    shutil.copyfile(source, destination)
    destination.chmod(0o755)

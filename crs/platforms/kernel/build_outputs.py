"""Telling a kernel challenge, whose language is only `c`, and finding what its build made."""

import re
from pathlib import Path, PurePosixPath

from crs.challenge.project import Project
from crs.store import safe_fs

_IMAGE = "arch/x86/boot/bzImage"
_BESIDE = (".config", "System.map", "modules.order", "modules.builtin", "modules.builtin.modinfo")


def is_kernel(project: Project) -> bool:
    return project.language == "c" and (
        any(re.search(r"\b(KASAN|KFENCE|KMSAN|KCSAN)\b", s) for s in project.sanitizers.values())
        or any(PurePosixPath(path).name in ("bzImage", "vmlinux") for path in _artifacts(project))
    )


def image(project: Project, root: Path) -> str | None:
    """The kernel that boots, as a path from a workspace's root."""
    listed = [path for path in _artifacts(project) if PurePosixPath(path).name == "bzImage"]
    usual = [f"src/{name}/{_IMAGE}" for name in project.cp_sources]
    return _first(root, [*listed, *usual, "out/bzImage"])


def vmlinux(project: Project, root: Path) -> str | None:
    """The same kernel with its symbols."""
    booted = image(project, root) or ""
    beside = booted.removesuffix(_IMAGE).removesuffix("bzImage") + "vmlinux"
    return _first(root, [beside, *(f"src/{name}/vmlinux" for name in project.cp_sources)])


def products(project: Project, root: Path) -> list[str]:
    """With the modules and the files by which `virtme-run --mods=auto` finds them."""
    symbols = vmlinux(project, root)
    found = [path for path in (image(project, root), symbols) if path]
    tree = Path(symbols or ".").parent
    order = safe_fs.read_file(safe_fs.inside(root, tree / "modules.order"), 1 << 20) or b""
    modules = re.findall(r"(?m)^((?:[\w-]+/)*[\w-]+)\.k?o$", order.decode(errors="replace"))
    return [*found, *(str(tree / name) for name in (*_BESIDE, *(f"{m}.ko" for m in modules)))]


def _artifacts(project: Project) -> list[str]:
    return [path for source in project.cp_sources.values() for path in source.artifacts]


def _first(root: Path, paths: list[str]) -> str | None:
    return next((path for path in paths if safe_fs.inside(root, path).is_file()), None)

"""A guest's files: the harness, its libraries and the agent."""

import re
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path, PurePosixPath

from crs.build.workspace.workspace import Workspace
from crs.sandbox.protocol import EXCHANGE, TOOLS
from crs.store import safe_fs

_FILE_LIMIT = 256 << 20
_SECONDS = 600
_FOLDERS = ("dev", "proc", "sys", "tmp", "out", "work")
# What these do to a process cannot be undone between two calls of its `main`.
_LASTING = re.compile(
    rb"(?m)^(v?fork|clone|daemon|system|popen|exec\w+|posix_spawnp?|pthread_create|unshare|setns"
    rb"|set\w*[ug]id|capset|chroot|pivot_root|f?chdir|prctl|setrlimit\w*|signal|sigaction|alarm"
    rb"|sigprocmask|setitimer|timer_create|dup[23]|atexit|__cxa_atexit)(@|$)"
)


class RunMode(IntEnum):
    """How the agent runs the harness on each input, quickest first."""

    CALL = 0
    FORK = 1
    EXEC = 2


class GuestFailed(Exception):
    """A guest could not be made, or did not boot."""


@dataclass(frozen=True)
class GuestFiles:
    """The files for a guest. `init` is the program that the agent is loaded into."""

    contents: Mapping[str, bytes]
    init: str
    mode: RunMode


_gathered: dict[tuple[Path, str], GuestFiles] = {}


def gather(workspace: Workspace, harness: str) -> GuestFiles:
    """Most builds change only the kernel, so the last files often serve. Raises `GuestFailed`."""
    entry = workspace.challenge.project.harnesses[harness]
    binary = entry.binary if entry.has_binary else f"out/{entry.name}"
    built = safe_fs.read_file(safe_fs.inside(workspace.root, binary), _FILE_LIMIT)
    files = _gathered.get(key := (workspace.challenge.scratch, harness))
    if not (files and files.contents.get("crs/harness") == built):
        files = _gathered[key] = _pack(workspace, binary)
    return files


def _pack(workspace: Workspace, binary: str) -> GuestFiles:
    exchange, folder = workspace.exchange.resolve(), workspace.exchange_folder("pack")
    argv = ["bash", f"{TOOLS}/guest/pack", f"/{binary}", f"{EXCHANGE}/pack"]
    if not (done := workspace.custom(argv, _SECONDS)).ok:
        raise GuestFailed(done.told("gathering the guest's files", 8))

    def read(name: str) -> bytes:
        return safe_fs.read_file(folder / name, _FILE_LIMIT, within=exchange) or b""

    names = ["harness", "carrier", "agent.so", *(f"lib/{p.name}" for p in folder.glob("lib/*"))]
    files = {f"crs/{name}": data for name in names if (data := read(name))}
    files[read("loader-path").decode(errors="replace").strip("/\n")] = read("loader")
    if "crs/carrier" in files:
        return GuestFiles(files, "/crs/carrier", RunMode.EXEC)
    return GuestFiles(files, "/crs/harness", run_mode_for(read("imports")))


def run_mode_for(imports: bytes) -> RunMode:
    return RunMode.FORK if _LASTING.search(imports) else RunMode.CALL


def archive(files: Mapping[str, bytes]) -> bytes:
    """In cpio's "newc" format, which is the one that the kernel reads."""
    folders = {str(folder) for name in files for folder in PurePosixPath(name).parents[:-1]}
    entries = [(name, stat.S_IFDIR, b"") for name in sorted({*folders, *_FOLDERS})]
    entries += [(name, stat.S_IFREG, data) for name, data in files.items()]
    return b"".join(_entries([*entries, ("TRAILER!!!", 0, b"")]))


def _entries(entries: list[tuple[str, int, bytes]]) -> Iterator[bytes]:
    for number, (name, kind, data) in enumerate(entries, 1):
        path = name.encode() + b"\0"
        fields = (number, kind | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), 0)
        for part in (b"070701" + b"%08x" * len(fields) % fields + path, data):
            yield part + bytes(-len(part) % 4)

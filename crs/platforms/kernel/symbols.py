"""Giving files and lines to the frames of a kernel's report, which has only names and offsets."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from crs.build.toolchain import BuiltTree
from crs.code.text import decode
from crs.domain import BuildSpec, Frame
from crs.platforms.kernel import build_outputs
from crs.platforms.kernel.reports.stack import FRAME, plain
from crs.sandbox.protocol import TOOLS

SECONDS = 600
_MOST_FRAMES = 200
_BUILDS_KEPT = 16
_PLACE = re.compile(r"(?m)^(\S+)\n(\S+):(\d{1,9}|\?)")
_DEFINITION = re.compile(r"(?m)^\w+:([^:\s]+\.c):[^(\n]*?(\w+)\(")


def read_addr2line(listing: str) -> list[tuple[int, list[Frame]]]:
    """From `addr2line -afi`: each address with the frames at it, innermost first."""
    _, *parts = re.split(r"(?m)^0x([0-9a-f]{1,16})\n", listing)
    listed = []
    for address, places in zip(parts[::2], parts[1::2], strict=True):
        frames = [
            Frame(function=name, file=posixpath.normpath(file), line=int(line.strip("?") or 0))
            for name, file, line in _PLACE.findall(places)
            # Without debug information it has only the bare name of a static function's file.
            if "/" in file
        ]
        listed.append((int(address, 16), frames))
    return listed


class Symbols:
    """Symbolises reports. It caches, since the same report comes many times."""

    def __init__(self) -> None:
        self._known: dict[BuildSpec, dict[str, list[Frame]]] = {}
        self._files: dict[str, str] = {}

    def annotate(self, workspace: BuiltTree, report: str) -> str:
        """The report with a place on each frame, and a line for each inlined call."""
        printed = report.split("\n")
        frames = [FRAME.match(line) for line in plain(printed)]
        keys = [_key(frame) if frame and not frame["file"] else "" for frame in frames]
        known = self._known.get(workspace.spec, {})
        self._known = dict([*self._known.items(), (workspace.spec, known)][-_BUILDS_KEPT:])
        if new := [key for key in dict.fromkeys(keys) if key and key not in known][:_MOST_FRAMES]:
            known.update(self._look_up(workspace, new))
        lines = []
        for line, frame, key in zip(printed, frames, keys, strict=True):
            if frame and (places := known.get(key)):
                before = line[: line.rindex(frame["name"] + "+")]
                lines += [f"{before}{p.function} {_place(p)} [inline]" for p in places[:-1]]
                line = f"{line.rstrip()} {_place(places[-1])}"
            lines.append(line)
        return "\n".join(lines)

    def _look_up(self, workspace: BuiltTree, keys: list[str]) -> dict[str, list[Frame]]:
        found: dict[str, list[Frame]] = {key: [] for key in keys}
        if vmlinux := build_outputs.vmlinux(workspace.challenge.project, workspace.root):
            argv = ["bash", f"{TOOLS}/guest/symbols", f"/{vmlinux}", *keys]
            listing = workspace.custom(argv, SECONDS).stdout.decode(errors="replace")
            found |= {k: f for k, (_, f) in zip(keys, read_addr2line(listing), strict=False)}
        # A module's functions are not in vmlinux, and some kernels have no debug information.
        names = {key: re.split(r"[.+]", key)[0] for key, frames in found.items() if not frames}
        self._find_files(workspace, set(names.values()) - self._files.keys())
        return found | {k: [Frame(file=self._files[n])] for k, n in names.items() if self._files[n]}

    def _find_files(self, workspace: BuiltTree, names: Collection[str]) -> None:
        """By the kernel's style, only a definition has a function's name on an unindented line."""
        paths = defaultdict(list)
        pattern = rf"^([a-z_][^(=;]*[ *])?({'|'.join(names)})\([^;]*$"
        for source, history in workspace.challenge.sources.items() if names else ():
            changed = set(history.changed_paths(history.initial, history.head))
            done = history.git.attempt("grep", "-IE", pattern, history.head)
            for path, name in _DEFINITION.findall(decode(done.stdout)):
                foreign = path.startswith(("arch/", "tools/")) and not path.startswith("arch/x86/")
                paths[name].append((path not in changed, foreign, f"/src/{source}/{path}"))
        self._files |= {name: min(paths[name])[2] if paths[name] else "" for name in names}


def _key(frame: re.Match[str]) -> str:
    """A return address lies after its call, and may be on another line."""
    offset = int(frame["offset"], 16)
    offset -= offset > 0 and "RIP: " not in frame[0]
    return f"{frame['name']}+{offset}/0x{frame['size']}"


def _place(frame: Frame) -> str:
    return f"{frame.file}:{frame.line}" if frame.line else frame.file

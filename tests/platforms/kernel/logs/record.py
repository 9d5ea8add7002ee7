"""Records the logs in this folder, each in a real guest, from the kernel benchmark's challenge.

python tests/platforms/kernel/logs/record.py CHALLENGE SCRATCH

NAME.txt is the console from the start of the first process, and NAME.placed.txt is the report
with its files and lines. Two whole consoles are kept too.
"""

import sys
from functools import partial
from pathlib import Path

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.config import load_settings
from crs.crash import parse as parsing
from crs.domain import BuildSpec, Patch, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.kernel.reports import PARSERS
from crs.platforms.kernel.symbols import Symbols

parse = partial(parsing.parse, parsers=PARSERS)
HERE = Path(__file__).parent
FAULTS = {
    "kasan_heap_write": 1,
    "kasan_heap_read": 17,
    "kasan_memcpy": 3,
    "kasan_use_after_free": 4,
    "kasan_double_free": 5,
    "kasan_global": 6,
    "kasan_stack": 7,
    "kasan_negative_size": 8,
    "kasan_null": 9,
    "oops_null": 10,
    "oops_wild": 11,
    "oops_bug": 12,
    "oops_divide": 13,
    "ubsan_index": 14,
    "ubsan_shift": 15,
    "kasan_from_user": 16,
    "kfence_use_after_free": 20,
    "kfence_double_free": 21,
    "kfence_out_of_bounds": 22,
    "kfence_corruption": 23,
}
SAME_STACK = ("kasan_heap_write", "kasan_use_after_free", "kasan_from_user", "oops_null")


def with_faults(challenge):
    ((name, history),) = challenge.sources.items()

    def edit(path, change):
        lines = history.file(history.head, path).lines
        return write_diff(path, lines, split_lines(change("".join(lines))))

    def call_them(text):
        start = "static long eventfd_command("
        text = text.replace(start, (HERE / "faults.c").read_text() + start)
        return text.replace("return -ENOTTY;", "return fault(cmd);")

    diff = edit("fs/eventfd.c", call_them)
    diff += edit("fs/Makefile", lambda text: text + "UBSAN_SANITIZE_eventfd.o := y\n")
    return BuildSpec(patches=(Patch(source=name, diff=diff),))


def blob(number):
    return b"FDS1\1\0\0\x08\0\1" + bytes([number])


def record(builds):
    with builds.built(with_faults(builds.challenge)) as workspace:
        for name, number in FAULTS.items():
            console = workspace.run_pov(blob(number), "id_1").text
            start = console.rindex("\n", 0, console.index("Run /init")) + 1
            (HERE / f"{name}.txt").write_text(console[start:])
            if name in SAME_STACK:
                placed = Symbols().annotate(workspace, parse(console).text)
                (HERE / f"{name}.placed.txt").write_text(placed + "\n")
        (HERE / "whole_clean.txt").write_text(workspace.run_pov(b"\n", "id_1").text)
        (workspace.root / "out" / "init").write_bytes(b"")
        (HERE / "whole_no_init.txt").write_text(workspace.run_pov(b"\n", "id_1").text)


if __name__ == "__main__":
    opened = open_challenge(Path(sys.argv[1]), Path(sys.argv[2]))
    with open_builds(opened, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
        record(builds)

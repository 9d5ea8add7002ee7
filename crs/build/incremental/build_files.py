"""Finds the build files: those whose change no rerun of recorded commands would follow."""

from collections.abc import Iterable, Iterator

from crs.build.incremental import programs
from crs.build.incremental.commands import TracedCommand, TracedCommands
from crs.build.incremental.trace import Process, Trace, Version


def find_build_files(
    trace: Trace, commands: TracedCommands, needed: Iterable[Version]
) -> set[Version]:
    """Whatever `make` or a script read outside of any command, and all that it was made from.

    Reading compiled code, as `nm` does, decides nothing. Running it for its output does, and so
    does writing a needed file after reading it.
    """
    waiting = [
        read.version
        for process in trace.processes
        if not commands.of(process)
        if not (programs.copies(process.argv) or programs.only_looks(process.argv))
        for read in process.reads
        if not commands.is_code(read.version)
        or (read.executed and (process.writes or process.stdout not in commands.logs))
    ]
    waiting += (fixed := [v for v in needed if v.writer and not commands.producer(v)])
    writers = {version.writer for version in fixed}
    found: set[Version] = set()
    followed: set[TracedCommand | Process] = set()
    while waiting:
        found.add(version := commands.original(waiting.pop()))
        origin = commands.producer(version) or version.writer
        if origin and origin not in followed:
            followed.add(origin)
            waiting += _behind(origin, trace, commands, writers)
    return found


def _behind(
    origin: TracedCommand | Process,
    trace: Trace,
    commands: TracedCommands,
    writers: set[Process | None],
) -> Iterator[Version]:
    if isinstance(origin, TracedCommand):
        for read in commands.inputs(origin):
            if origin.makes_code or read.executed or not commands.is_code(read.version):
                yield read.version
    elif not (programs.schedules(origin.argv) or programs.only_looks(origin.argv)):
        # A copier gets here by changing what it copies, as CMake does with a library's run path.
        feeders = [
            p for p in trace.processes if p.stdout == origin.stdin and programs.archives(p.argv)
        ]
        for read in (read for process in (origin, *feeders) for read in process.reads):
            if origin in writers or not commands.is_code(read.version):
                yield read.version

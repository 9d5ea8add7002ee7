"""A trace's processes, grouped into commands that can be run again on their own.

Such a command is the smallest tree of processes that speaks to the rest of the build through
files alone: a compile, a link, a `sed -i`, a generator with its pipeline.
"""

from dataclasses import dataclass, field

from crs.build.incremental import programs
from crs.build.incremental.trace import Process, Read, Trace, Version

# A script that copies a whole tree is a stage of the build, and the commands in it stand alone.
_FEW_COPIES = 16


@dataclass(eq=False)
class TracedCommand:
    """A tree of processes that can be run again by starting its `leader`."""

    leader: Process
    members: list[Process] = field(default_factory=list)

    @property
    def makes_code(self) -> bool:
        """Whether its outputs are objects, archives or programs, and not text."""
        return programs.in_toolchain(self.leader.argv) and "-E" not in self.leader.argv


class TracedCommands:
    """Says which command each process belongs to, and what each command read and wrote."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._sanitized: dict[TracedCommand, bool] = {}
        root = trace.processes[0]
        self._writers = _with_ancestors([p for p in trace.processes if p.writes])
        tools = self._outermost({p for p in trace.processes if programs.in_toolchain(p.argv)})
        # What a compiler prints to and could read from is the build's log, wherever that leads.
        making = [p for p in set(tools.values()) if p in self._writers and _prints_no_result(p)]
        jobs = [p for p in trace.processes if p.parent and programs.name(p.parent.argv) == "ninja"]
        self.logs = {"/dev/null", "", *(p.stdout for p in (root, *making, *jobs))}
        self._no_input = {"/dev/null", "", *(p.stdin for p in (root, *making))}
        leaders = {p for p in tools.values() if self._stands_alone(p) and "-" not in p.argv}
        self._stages = _with_ancestors([root, *leaders, *filter(_is_stage, trace.processes)])
        for process in trace.processes:
            busy = process.reads or process.writes
            if busy and tools.get(process) not in leaders:
                start = tools[process].parent if process in tools else process
                around = filter(self._can_lead, start.lineage()) if start else iter(())
                leaders.update(filter(None, [next(around, None)]))
        commands = {leader: TracedCommand(leader) for leader in leaders}
        self._of = {p: commands[leader] for p, leader in self._outermost(leaders).items()}
        for process, command in self._of.items():
            command.members.append(process)

    def of(self, process: Process | None) -> TracedCommand | None:
        return self._of.get(process) if process else None

    def original(self, version: Version) -> Version:
        """What a version is a copy of, unless one command made both."""
        while version.copy_of:
            command = self.of(version.writer)
            if command and command is self.of(version.copy_of.writer):
                break
            version = version.copy_of
        return version

    def producer(self, version: Version) -> TracedCommand | None:
        return self.of(self.original(version).writer)

    def inputs(self, command: TracedCommand) -> list[Read]:
        """The first thing that it read at each path, of what others made."""
        found: dict[str, Read] = {}
        for read in (read for member in command.members for read in member.reads):
            if read.path not in found and self.producer(read.version) is not command:
                found[read.path] = Read(read.path, self.original(read.version), read.executed)
        return list(found.values())

    def is_code(self, version: Version) -> bool:
        producer = self.producer(version)
        return producer is not None and producer.makes_code

    def is_sanitized(self, version: Version) -> bool:
        """Whether it is code of which some part was compiled with a sanitizer."""
        if not (producer := self.producer(version)) or not producer.makes_code:
            return False
        if producer not in self._sanitized:
            self._sanitized[producer] = programs.sanitizes(producer.leader.argv)
            self._sanitized[producer] |= any(
                self.is_sanitized(r.version) for r in self.inputs(producer)
            )
        return self._sanitized[producer]

    def outputs(self, command: TracedCommand) -> dict[str, Version]:
        """What it left at each path."""
        found = {}
        for version in (version for member in command.members for version in member.writes):
            own = [path for renamer, path in version.renames if self.of(renamer) is command]
            path = [version.path, *own][-1]
            # Of several writes to one path, the one that others went on to read is the last.
            if version.content or path not in found:
                found[path] = version
        return found

    def _outermost(self, chosen: set[Process]) -> dict[Process, Process]:
        """For each process at or below one of the chosen, the highest such."""
        found: dict[Process, Process] = {}
        for process in self._trace.processes:
            if process.parent in found:
                found[process] = found[process.parent]
            elif process in chosen:
                found[process] = process
        return found

    def _can_lead(self, process: Process) -> bool:
        return (
            process not in self._stages
            and process.stdin in self._no_input
            and self._stands_alone(process)
        )

    def _stands_alone(self, process: Process) -> bool:
        file = process.redirected
        whole = file is not None and 0 <= file.size_at_exit == file.size
        return process in self._writers and (process.stdout in self.logs or whole)


def _prints_no_result(process: Process) -> bool:
    return not {"-E", "-M", "-MM", "-", "/dev/stdout"}.intersection(process.argv)


def _is_stage(process: Process) -> bool:
    argv = process.argv
    return programs.schedules(argv) or (programs.copies(argv) and len(process.reads) > _FEW_COPIES)


def _with_ancestors(processes: list[Process]) -> set[Process]:
    found: set[Process] = set()
    for process in processes:
        for each in process.lineage():
            if each in found:
                break
            found.add(each)
    return found

"""A crash's bad access, apart from the route that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from crs.blame.harness import is_entry
from crs.challenge.challenge import Challenge, Location
from crs.code.source_file import SourceFile
from crs.code.symbols import plain_name
from crs.code.text import is_name, tokens
from crs.crash.signature import own_frames
from crs.model import BuildSpec, Crash, Frame


@dataclass(frozen=True)
class Access:
    """It compares equal across revisions that have its lines, whichever callers lead there.

    `places` are the faulting line, and then those that allocated and freed the memory. A function
    that faults on a pointer it was handed, to no memory of the project's, may only be trusting its
    caller. Then the `call` is part of the access.
    """

    kind: str
    variable: str
    code: tuple[tuple[str, ...], ...]
    call: tuple[str, ...]
    places: tuple[Location, ...] = field(compare=False)


def access_of(challenge: Challenge, spec: BuildSpec, crash: Crash | None) -> Access | None:
    """None unless the faulting line is in a source."""
    if not (crash and challenge.locate(own_frames(crash.stack)[:1], spec)):
        return None
    fault, *callers = stack = challenge.locate(own_frames(crash.stack), spec)
    running = {place.function for place in stack}

    def up_to_holder(frames: Sequence[Frame]) -> list[Location]:
        """Past an allocator's wrappers, to the function that holds the memory."""
        places = challenge.locate(frames, spec)
        held = next((n for n, place in enumerate(places) if place.function in running), 1)
        return [place for place in places[: held + 1] if not is_entry(place)]

    def code_at(place: Location) -> list[str]:
        file = file_of(challenge, spec, place)
        return tokens("".join(file.code[place.line - 1 : place.line]))

    memory = [*up_to_holder(crash.allocated), *up_to_holder(crash.freed)]
    # A variable's frame has only the line on which its function begins.
    places = [fault, *([] if crash.variable else memory)]
    code = [(place.function, *code_at(place)) for place in places]
    code += [(place.function,) for place in memory if crash.variable]
    by_pointer = crash.access or crash.region is not None or crash.kind == "SEGV"
    handed = _parameters(file_of(challenge, spec, fault), fault.line).intersection(code_at(fault))
    trusting = by_pointer and handed and callers and not (memory or crash.variable)
    call = _call(code_at(callers[0]), plain_name(fault.function)) if trusting else ()
    return Access(crash.kind, crash.variable, tuple(code), call, tuple(places))


def file_of(challenge: Challenge, spec: BuildSpec, place: Location) -> SourceFile:
    commit = challenge.commits_of(spec)[place.source]
    return challenge.sources[place.source].file(commit, place.path) or SourceFile(place.path, b"")


def _parameters(file: SourceFile, line: int) -> set[str]:
    function = file.function_at(line)
    header = file.body(function).partition("{")[0] if function else ""
    return set(filter(is_name, tokens(header.partition("(")[2])))


def _call(line: list[str], name: str) -> tuple[str, ...]:
    """The call of a function on a line, or else the whole line."""
    call = line[line.index(name) :] if name in line else line
    depths = accumulate((token == "(") - (token == ")") for token in call)
    end = next((n for n, depth in enumerate(depths) if call[n] == ")" and not depth), len(call))
    return tuple(call[: end + 1] if name in line else line)

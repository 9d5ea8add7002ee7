"""Whether two crashes are the same bug. No other module decides that.

A report's lines hold only within one build, so there are four comparisons: `similarity` on one
build, `is_among` across a patch, `same_in_history` across revisions, and `access_of` across
inputs that take different routes. `is_same_bug` adds what blame and the patch have shown.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from itertools import accumulate

from crs.challenge.challenge import Challenge, Location
from crs.code.diff import cuts_code
from crs.code.source_file import SourceFile
from crs.code.symbols import plain_name
from crs.code.text import is_name, squeeze, tokens
from crs.crash.signature import own_frames, signature
from crs.domain import HEAD, BuildSpec, Crash, Frame, Patch

# These strike wherever the program happens to be, so the stack does not tell one from another.
_RESOURCE_LIMITS = ("timeout", "out-of-memory")
_RECURSION = "stack-overflow"
# A project's allocator is a frame or two deep.
_ALLOCATION_FRAMES = 3


class Similarity(IntEnum):
    """How alike two crashes of one build are."""

    DIFFERENT = 0
    RELATED = 1  # in one function, or in one helper that different callers gave different memory
    SAME_LINE = 2
    SAME_OBJECT = 3
    SAME_STACK = 4


class PatchEffect(Enum):
    """What one bug's patch does to another input."""

    NONE = "none"
    CODE_REMOVED = "code removed"  # it runs clean, but a second bug may have gone with that code
    FIXED = "fixed"

    @classmethod
    def by(cls, patch: Patch | None, *, clean: bool) -> "PatchEffect":
        if not (patch and clean):
            return cls.NONE
        return cls.CODE_REMOVED if cuts_code(patch.diff) else cls.FIXED


def is_same_bug(
    alike: Similarity, *, same_origin: bool, effect: PatchEffect = PatchEffect.NONE
) -> bool:
    """`same_origin` is whether both began with one commit, or are both in the initial one.

    A later commit can open a new route to the same memory. It can also misuse an old helper anew,
    and that is a bug of its own, even if one patch of the helper would cure both.
    """
    if alike >= Similarity.SAME_OBJECT:
        return same_origin or effect is not PatchEffect.NONE
    return same_origin and (alike is Similarity.SAME_LINE or effect is PatchEffect.FIXED)


def similarity(one: Crash, other: Crash) -> Similarity:
    """Of two crashes of one build."""
    if signature(one) == signature(other):
        return Similarity.SAME_STACK
    if one.kind == other.kind and one.kind in (*_RESOURCE_LIMITS, _RECURSION):
        alike = one.kind in _RESOURCE_LIMITS or _cycle(one) & _cycle(other)
        return Similarity.SAME_LINE if alike else Similarity.RELATED
    if _same_object(one, other):
        return Similarity.SAME_OBJECT
    if _agree(one.stack, other.stack, 1):
        helper = _names(one.stack, 2) != _names(other.stack, 2)
        apart = helper and _has_object(one) and _has_object(other)
        return Similarity.RELATED if apart else Similarity.SAME_LINE
    return Similarity.RELATED if is_among(one, [other]) else Similarity.DIFFERENT


def is_among(crash: Crash | None, others: Iterable[Crash]) -> bool:
    """By kind and function, which hold across a patch."""
    return crash is not None and _kind_and_function(crash) in map(_kind_and_function, others)


def same_in_history(
    challenge: Challenge, then: Crash, spec: BuildSpec, now: Crash, *, by_object: bool = False
) -> bool:
    """Whether the crash of an older revision is the one that the head has.

    With `by_object`, a crash elsewhere counts if it misuses the same memory in the same way.
    """
    if by_object and then.kind == now.kind and _has_object(now) and _object(then) == _object(now):
        return True
    if {then.kind, now.kind} & {*_RESOURCE_LIMITS, _RECURSION}:
        return then.kind == now.kind
    old_stack = challenge.locate(own_frames(then.stack), spec)
    new_stack = challenge.locate(own_frames(now.stack))
    if not old_stack or not new_stack:
        return then.kind == now.kind and _names(then.stack, 1) == _names(now.stack, 1)
    other_memory = _has_object(then) and _has_object(now) and _owner(then) != _owner(now)
    if other_memory and old_stack[1:] and _is_off_the_stack(challenge, old_stack[1], new_stack):
        return False  # One helper, and the old caller's bug is still there beside this one.
    # Line numbers, names and paths all drift, so the text of the crashing line is compared.
    old, new = old_stack[0], new_stack[0]
    old_text, new_text = (squeeze(line_at(challenge, *at)) for at in ((spec, old), (HEAD, new)))
    if old_text == new_text and old.function == new.function:
        return True
    if old_text in _body(challenge, old) or _is_off_the_stack(challenge, old, new_stack):
        return False  # The old place still stands, and the head crashes elsewhere.
    return old_text == new_text or then.kind == now.kind


@dataclass(frozen=True)
class BadAccess:
    """A crash's bad access, equal across revisions that have its lines, whatever the callers.

    `places` are the faulting line, and then those that allocated and freed the memory. A function
    that faults on a pointer it was handed, to no memory of the project's, may only be trusting its
    caller. Then the `call` is part of the access.
    """

    kind: str
    variable: str
    code: tuple[tuple[str, ...], ...]
    call: tuple[str, ...]
    places: tuple[Location, ...] = field(compare=False)


def access_of(challenge: Challenge, spec: BuildSpec, crash: Crash | None) -> BadAccess | None:
    """None unless the faulting line is in a source."""
    if not (crash and challenge.locate(own_frames(crash.stack)[:1], spec)):
        return None
    fault, *callers = stack = challenge.locate(own_frames(crash.stack), spec)
    running = {place.function for place in stack}

    def up_to_holder(frames: Sequence[Frame]) -> list[Location]:
        """Past an allocator's wrappers, to the function that holds the memory."""
        places = challenge.locate(frames, spec)
        held = next((n for n, place in enumerate(places) if place.function in running), 1)
        return [p for p in places[: held + 1] if not challenge.languages.is_entry(p.function)]

    def code_at(place: Location) -> list[str]:
        return tokens(line_at(challenge, spec, place))

    memory = [*up_to_holder(crash.allocated), *up_to_holder(crash.freed)]
    # A variable's frame has only the line on which its function begins.
    places = [fault, *([] if crash.variable else memory)]
    code = [(place.function, *code_at(place)) for place in places]
    code += [(place.function,) for place in memory if crash.variable]
    by_pointer = crash.access or crash.region is not None or crash.kind == "SEGV"
    handed = _parameters(file_of(challenge, spec, fault), fault.line).intersection(code_at(fault))
    trusting = by_pointer and handed and callers and not (memory or crash.variable)
    call = _call(code_at(callers[0]), plain_name(fault.function)) if trusting else ()
    return BadAccess(crash.kind, crash.variable, tuple(code), call, tuple(places))


def file_of(challenge: Challenge, spec: BuildSpec, place: Location) -> SourceFile:
    commit = challenge.commits_of(spec)[place.source]
    return challenge.sources[place.source].file(commit, place.path) or SourceFile(place.path, b"")


def line_at(challenge: Challenge, spec: BuildSpec, place: Location) -> str:
    return "".join(file_of(challenge, spec, place).code[place.line - 1 : place.line])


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


def _kind_and_function(crash: Crash) -> tuple[str, ...]:
    frames = () if crash.kind == _RECURSION else own_frames(crash.stack)[:1]
    return crash.kind, *(frame.function or frame.file for frame in frames)


def _cycle(crash: Crash) -> set[str]:
    counts = Counter(frame.function for frame in own_frames(crash.stack))
    return {function for function, count in counts.items() if count > 1}


def _same_object(one: Crash, other: Crash) -> bool:
    if one.variable or other.variable:
        return (one.variable, _owner(one)) == (other.variable, _owner(other))
    if one.freed or other.freed:
        return _agree(one.freed, other.freed, 1) and _agree(one.allocated, other.allocated, 1)
    depth = 1 if one.region == other.region else _ALLOCATION_FRAMES
    return one.kind == other.kind and _agree(one.allocated, other.allocated, depth)


def _agree(one: Sequence[Frame], other: Sequence[Frame], depth: int) -> bool:
    return bool(top := own_frames(one)[:depth]) and top == own_frames(other)[:depth]


def _has_object(crash: Crash) -> bool:
    return any(_object(crash))


def _object(crash: Crash) -> tuple[str, list[str], list[str]]:
    return crash.variable, _names(crash.allocated, 2), _names(crash.freed, 2)


def _owner(crash: Crash) -> list[str]:
    """The functions that hold or allocated the memory, or the name of a global."""
    return _names(crash.allocated, 1 if crash.variable else 2) or [crash.variable]


def _names(stack: Sequence[Frame], depth: int) -> list[str]:
    return [frame.function for frame in own_frames(stack)[:depth]]


def _is_off_the_stack(challenge: Challenge, old: Location, stack: Sequence[Location]) -> bool:
    """Whether the head still has a function, and its crash does not pass through it."""
    return bool(_body(challenge, old)) and all(old.function != frame.function for frame in stack)


def _body(challenge: Challenge, place: Location) -> list[str]:
    """The lines that a place's function has at the head."""
    file = file_of(challenge, HEAD, place)
    if not (function := file.function(place.function)):
        return []
    return [squeeze(line) for line in file.code[function.first - 1 : function.last]]

"""Whether two crashes are the same bug. No other module decides that.

There are three comparisons, since a report's lines hold only within one build: `similarity` on one
build, `is_among` across a patch, and `same_in_history` across revisions. `is_same_bug` adds what
blame and the patch have shown.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, IntEnum

from crs.challenge.challenge import Challenge, Location
from crs.code.diff import cuts_code
from crs.code.source_file import SourceFile
from crs.code.text import squeeze
from crs.crash.signature import own_frames, signature
from crs.model import HEAD, BuildSpec, Crash, Frame, Patch

# These strike wherever the program happens to be, so the stack does not tell one from another.
_ANYWHERE = ("timeout", "out-of-memory")
_RECURSION = "stack-overflow"
# A project's allocator is a frame or two deep.
_ALLOCATION_FRAMES = 3


class Similarity(IntEnum):
    DIFFERENT = 0
    RELATED = 1  # in one function, or in one helper that different callers gave different memory
    SAME_LINE = 2
    SAME_OBJECT = 3
    SAME_STACK = 4


class PatchEffect(Enum):
    """What one bug's patch does to another input."""

    NONE = "none"
    CUT = "cut"  # it runs clean, but the patch cuts code out, perhaps with a second bug in it
    FIXED = "mended"

    @classmethod
    def by(cls, patch: Patch | None, *, clean: bool) -> "PatchEffect":
        if not (patch and clean):
            return cls.NONE
        return cls.CUT if cuts_code(patch.diff) else cls.FIXED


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
    if one.kind == other.kind and one.kind in (*_ANYWHERE, _RECURSION):
        alike = one.kind in _ANYWHERE or _cycle(one) & _cycle(other)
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
    return crash is not None and _spot(crash) in map(_spot, others)


def distinct(crashes: Iterable[Crash]) -> list[Crash]:
    """One of each kind and function."""
    return list({_spot(crash): crash for crash in crashes}.values())


def same_in_history(
    challenge: Challenge, then: Crash, spec: BuildSpec, now: Crash, *, by_object: bool = False
) -> bool:
    """Whether the crash of an older revision is the one that the head has.

    With `by_object`, a crash elsewhere counts if it misuses the same memory in the same way.
    """
    if by_object and then.kind == now.kind and _has_object(now) and _object(then) == _object(now):
        return True
    if {then.kind, now.kind} & {*_ANYWHERE, _RECURSION}:
        return then.kind == now.kind
    old_stack = challenge.locate(own_frames(then.stack), spec)
    new_stack = challenge.locate(own_frames(now.stack))
    if not old_stack or not new_stack:
        return then.kind == now.kind and _names(then.stack, 1) == _names(now.stack, 1)
    other_memory = _has_object(then) and _has_object(now) and _owner(then) != _owner(now)
    if other_memory and old_stack[1:] and _stands_aside(challenge, old_stack[1], new_stack):
        return False  # One helper, and the old caller's bug is still there beside this one.
    # Line numbers, names and paths all drift, so the text of the crashing line is compared.
    old, new = old_stack[0], new_stack[0]
    old_text, new_text = _text(challenge, old, spec), _text(challenge, new, HEAD)
    if old_text == new_text and old.function == new.function:
        return True
    if old_text in _body(challenge, old) or _stands_aside(challenge, old, new_stack):
        return False  # The old place still stands, and the head crashes elsewhere.
    return old_text == new_text or then.kind == now.kind


def _spot(crash: Crash) -> tuple[str, ...]:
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


def _stands_aside(challenge: Challenge, old: Location, stack: Sequence[Location]) -> bool:
    """Whether the head still has a function, and its crash does not pass through it."""
    return bool(_body(challenge, old)) and all(old.function != frame.function for frame in stack)


def _body(challenge: Challenge, place: Location) -> list[str]:
    """The lines that a place's function has at the head."""
    file = _file(challenge, place, HEAD)
    if not (file and (function := file.function(place.function))):
        return []
    return [squeeze(line) for line in file.code[function.first - 1 : function.last]]


def _file(challenge: Challenge, place: Location, spec: BuildSpec) -> SourceFile | None:
    return challenge.sources[place.source].file(
        challenge.commits_of(spec)[place.source], place.path
    )


def _text(challenge: Challenge, place: Location, spec: BuildSpec) -> str:
    file = _file(challenge, place, spec)
    return squeeze(file.code[place.line - 1]) if file and 0 < place.line <= len(file.code) else ""

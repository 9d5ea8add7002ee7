"""Whether a crash at an older revision is the crash that the head has."""

from crs.challenge.challenge import Challenge, Location
from crs.code.index import SourceFile
from crs.code.text import squeeze
from crs.crash.signature import own_frames
from crs.model import HEAD, Crash, Frame, Target


def same_place(challenge: Challenge, then: Crash, target: Target, now: Crash) -> bool:
    """Line numbers, names and paths all drift, so the text of the crashing line is compared."""
    if "stack-overflow" in (then.kind, now.kind):
        return then.kind == now.kind
    old_stack, new_stack = challenge.locate(then.stack, target), challenge.locate(now.stack)
    if not old_stack or not new_stack:
        return then.kind == now.kind and _names(then.stack, 1) == _names(now.stack, 1)
    old, new = old_stack[0], new_stack[0]
    old_text, new_text = _text(challenge, old, target), _text(challenge, new, HEAD)
    if old_text == new_text and old.function == new.function:
        return True
    file = _file(challenge, old, HEAD)
    if file and (survivor := file.function(old.function)):
        body = map(squeeze, file.code[survivor.first - 1 : survivor.last])
        if old_text in body or old.function not in {frame.function for frame in new_stack}:
            return False  # The old place still stands, and the head crashes elsewhere.
    return old_text == new_text or then.kind == now.kind


def same_object(then: Crash, now: Crash) -> bool:
    """Whether both crashes misuse the same memory in the same way, wherever they do it."""
    identities = [
        (crash.variable, _names(crash.allocated, 2), _names(crash.freed, 2))
        for crash in (then, now)
    ]
    return then.kind == now.kind and identities[0] == identities[1] and any(identities[0])


def _names(stack: tuple[Frame, ...], depth: int) -> list[str]:
    return [frame.function for frame in own_frames(stack)[:depth]]


def _file(challenge: Challenge, place: Location, target: Target) -> SourceFile | None:
    return challenge.sources[place.source].file(
        challenge.commits_of(target)[place.source], place.path
    )


def _text(challenge: Challenge, place: Location, target: Target) -> str:
    file = _file(challenge, place, target)
    return squeeze(file.code[place.line - 1]) if file and 0 < place.line <= len(file.code) else ""

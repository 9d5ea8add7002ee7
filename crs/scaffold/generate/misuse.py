"""Tells a harness's own faults from the library's bugs, by what a trial showed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crs.code.symbols import plain_name
from crs.domain import Crash, Frame
from crs.scaffold.generate.harness import Doubt, Harness
from crs.scaffold.generate.trial import CANDIDATE, Observation

# A check of the caller's arguments stands in the function that was called, or in the next.
_SHALLOW = 2
_NULL_PAGE = 4096
# A bug leaks on some inputs. A missing release leaks on most of those that take some branch.
_SYSTEMATIC = 0.2
_FREEING = ("double-free", "bad-free", "heap-use-after-free", "alloc-dealloc-mismatch")
_LITERAL = re.compile(rf"global variable '[^']*' defined in '[^']*(?:{CANDIDATE}|crs_batch)").search
_ABORTS = ("ABRT", "deadly-signal", "ILL", "TRAP")


@dataclass(frozen=True)
class Fault:
    """Why a harness is not kept. `choices` are those of its recipe that may be to blame."""

    reason: str
    choices: tuple[str, ...] = ()
    is_final: bool = True
    """Whether more runs could not clear it."""


def fault_of(harness: Harness, seen: Observation) -> Fault | None:
    """None if the harness obeys the API, though it may have crashed the library."""
    if seen.build_error:
        return Fault(f"does not build: {seen.build_error}", _doubted(harness, Doubt.ARGUMENT)[:1])
    if seen.effect == "path":
        return Fault("opens the file that its input names", _doubted(harness, Doubt.PATH))
    if seen.effect:
        return Fault(seen.effect)
    faults = list(filter(None, (_misuse(harness, seen, crash) for crash in seen.crashes)))
    if faults:
        return max(faults, key=lambda fault: fault.is_final)
    share = 0 if harness.borrows else _SYSTEMATIC
    if any(leaks > share * runs for runs, leaks in seen.branches):
        return Fault("leaks", _doubted(harness, Doubt.RELEASE, Doubt.SUCCESS, Doubt.ARGUMENT))
    for function in (harness.entry, *harness.must_reach):
        if function not in seen.returned:
            choices = _doubted(harness, Doubt.SUCCESS, Doubt.ARGUMENT)
            return Fault(f"never gets through {function}", choices, is_final=False)
    return None


def _misuse(harness: Harness, seen: Observation, crash: Crash) -> Fault | None:
    inner, line = _split(crash.stack)
    arguments = _doubted(harness, Doubt.ARGUMENT, Doubt.SUCCESS)
    if crash.kind in _FREEING:
        freer, freed_at = _split(crash.freed)
        blamed = (harness.releases.get(each) for each in (freed_at, line))
        choices = tuple(dict.fromkeys(c for c in blamed if c in harness.open_choices and c))
        across = freed_at != line and (
            not freer or freed_at in harness.releases or len(inner) <= _SHALLOW or harness.guesses
        )
        if across or (line and not inner):
            checks = (
                c for c in _doubted(harness, Doubt.RELEASE) if c not in harness.releases.values()
            )
            return Fault(f"releases what it does not own ({crash.kind})", (*checks, *choices))
    if line and not inner and crash.kind not in ("timeout", "out-of-memory"):
        return Fault(f"crashes in its own code ({crash.kind})")
    if crash.kind == "fuzz-target-exited":
        return Fault("calls a function that exits")
    is_ours = bool(crash.allocated) and not _split(crash.allocated)[0]
    seeks_end = any("strlen" in frame.function for frame in crash.stack[:1])
    if "overwrites" in crash.kind or (is_ours and seeks_end):
        return Fault("passes bytes where a string is due", _doubted(harness, Doubt.TERMINATION))
    if is_ours and crash.kind.startswith("stack-"):
        return Fault("passes a variable that is too small or too short-lived", arguments)
    if is_ours and harness.guesses_string:
        return Fault("passes a string where more bytes are due")
    if harness.makes_up_string and crash.kind == "global-buffer-overflow" and _LITERAL(crash.text):
        return Fault("passes a string that is too short")
    if is_ours and crash.access == "write" and harness.guesses_capacity:
        return Fault("passes an output buffer that is too small")
    if crash.kind in _ABORTS and (len(inner) <= _SHALLOW or harness.guesses):
        return Fault("breaks a precondition that the library asserts", arguments)
    if crash.kind == "SEGV" and (crash.address or 0) < _NULL_PAGE and harness.guesses:
        return Fault("passes a null pointer that the library follows", arguments)
    if "zero" in crash.kind and harness.guesses and len(inner) <= _SHALLOW:
        return Fault("passes a zero that the library divides by", arguments)
    if line and inner and (called := plain_name(inner[-1].function)) not in seen.returned:
        ends = _doubted(harness, Doubt.TERMINATION) if is_ours else ()
        released = [c for c in [harness.releases.get(line, "")] if c in harness.open_choices]
        choices = (*released, *ends) or arguments
        return Fault(f"crashes whenever it calls {called} ({crash.kind})", choices, is_final=False)
    return None


def _split(stack: Sequence[Frame]) -> tuple[list[Frame], int]:
    """The library's frames above the harness, and the harness's line if the stack shows it."""
    inner: list[Frame] = []
    for frame in stack:
        if CANDIDATE in frame.file:
            return inner, frame.line
        if frame.file.startswith(("/src/", "/work/")) and "crs_probe" not in frame.file:
            inner.append(frame)
    return inner, 0


def _doubted(harness: Harness, *doubts: Doubt) -> tuple[str, ...]:
    """The latest choices first, since what was tried before them has often passed a trial."""
    choices = list(harness.open_choices.items())[::-1]
    return tuple(choice for doubt in doubts for choice, kind in choices if kind is doubt)

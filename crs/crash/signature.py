"""Groups the crashes of one build by where they happen."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence

from crs.crash.assertion import assertion_in
from crs.crash.helper_frames import count_helpers
from crs.crash.system_frames import in_system_library, system_marks
from crs.domain import Crash, Frame

_ENTRY = "LLVMFuzzerTestOneInput"
_DRIVER = ("fuzzer::Fuzzer::ExecuteCallback", "fuzzer::FuzzerDriver")

_CRASH_FRAMES = 3
# Two, as the first may be a wrapper that its name does not give away.
_HEAP_FRAMES = 2
# With no names, the runtime's frames cannot be dropped, so as many more are taken.
_INTERCEPTOR_FRAMES = 2
_LIBFUZZER_FRAMES = 3
_LIBFUZZER_MALLOC_FRAMES = 8
# Between `abort` and the code at fault lie a project's logger, or a C++ library that is linked in.
_ABORT_FRAMES = 9
_ABORTS = ("deadly-signal", "fuzz-target-exited", "ABRT", "ILL", "TRAP")


def project_frames(stack: Sequence[Frame]) -> tuple[Frame, ...]:
    """The frames of the project and its harness, or all of them if none is symbolised."""
    return _split(stack)[1]


def own_frames(stack: Sequence[Frame]) -> tuple[Frame, ...]:
    """The project's frames from the one at fault, which may have called a helper to fail."""
    callee, frames = _split(stack)
    return frames[count_helpers(callee, frames) :]


def _split(stack: Sequence[Frame]) -> tuple[Frame | None, tuple[Frame, ...]]:
    """The system's function that the project called last, and the project's frames."""
    if not any(map(_symbolised, stack)):
        return None, tuple(stack)
    callee, own = None, []
    for frame, system in zip(stack, system_marks(stack), strict=True):
        if frame.function.startswith(_DRIVER):
            break
        if not system:
            own.append(frame)
        elif frame.function and not own:
            callee = frame
        if frame.function.partition("(")[0] == _ENTRY:
            break
    return callee, tuple(own)


def signature(crash: Crash) -> str:
    """A short digest. It holds lines and offsets, so it does not carry over to another build."""
    parts = [
        crash.tool,
        crash.kind,
        _site(crash),
        [_place(frame) for frame in _top(crash.freed, _HEAP_FRAMES, unnamed=1)],
        [_place(frame) for frame in _top(crash.allocated, _HEAP_FRAMES, unnamed=1)],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _site(crash: Crash) -> list[str]:
    if crash.kind == "stack-overflow":
        # Which frame meets the guard page depends on where the stack began.
        counts = Counter(map(_function, own_frames(crash.stack)))
        if cycle := sorted(function for function, count in counts.items() if count > 1):
            return cycle
    top = _top(crash.stack, _CRASH_FRAMES, _runtime_frames(crash))
    if crash.kind == "timeout":
        return list(map(_function, top))  # The alarm interrupts a loop at any of its lines.
    callee, frames = _split(crash.stack)
    helpers = frames[: count_helpers(callee, frames)]
    # An optimiser may give all the assertions of a function one call, and so one stack.
    return [*filter(None, [_assertion(crash)]), *map(_place, (*helpers, *top))]


def _assertion(crash: Crash) -> str:
    return assertion_in(crash.text.partition("\n")[0])


def _runtime_frames(crash: Crash) -> int:
    # The message of an assertion says where it is, so its stack need not.
    to_abort = _ABORT_FRAMES if crash.kind in _ABORTS and not _assertion(crash) else 0
    if crash.tool != "libFuzzer":
        return to_abort or _INTERCEPTOR_FRAMES
    if crash.kind == "out-of-memory":
        return _LIBFUZZER_MALLOC_FRAMES
    return _LIBFUZZER_FRAMES + to_abort


def _top(stack: Sequence[Frame], depth: int, unnamed: int) -> list[Frame]:
    """The innermost own frames, each function once, so that the depth of a recursion is lost."""
    own = [frame for frame in own_frames(stack) if not in_system_library(frame)]
    innermost: dict[str, Frame] = {}
    for frame in own or stack:
        innermost.setdefault(_function(frame), frame)
    frames = list(innermost.values())
    return frames[: depth if any(map(_symbolised, frames[:1])) else depth + unnamed]


def _symbolised(frame: Frame) -> bool:
    return bool(frame.function or frame.file)


def _function(frame: Frame) -> str:
    return f"{frame.function} {frame.file}" if frame.function else _place(frame)


def _place(frame: Frame) -> str:
    if frame.line:
        return f"{frame.function} {frame.file}:{frame.line}"
    # Each workspace has its own copy of the binary, so the module's folder is left out.
    return f"{frame.function} {frame.module.rpartition('/')[2]}+{frame.offset:#x}"

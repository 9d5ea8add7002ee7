"""Whether a guest ran its harness. `run_pov` exits with 0 whatever became of it."""

import re

from crs.crash.parse import parse_all
from crs.domain import Outcome, Replay
from crs.errors import with_detail
from crs.platforms.kernel.reports import PARSERS

_BANNER = re.compile(r"Linux version \d")
_BOOTED = re.compile(r"Run \S+ as init process|Freeing unused kernel|virtme-(?:ng-)?init")
_FIRMWARE = re.compile(r"(?m)^.{0,80}(?:SeaBIOS|iPXE|Booting |Decompressing|Probing EDD).*$")
_NO_MACHINE = re.compile(r"qemu[\w-]*: |virtme-run|command not found|No such file|Traceback")
_PANIC = re.compile(r"Kernel panic - not syncing: .{0,200}")
_CUT_SHORT = re.compile(r"qemu[\w-]*: terminating on signal.{0,80}")


def check_boot(output: str, replay: Replay) -> Replay:
    """`replay` is what the output would mean for a plain program."""
    if replay.outcome is Outcome.COULD_NOT_RUN:
        return replay
    booted = _BOOTED.search(output)
    if not booted and _never_booted(output):
        last = _PANIC.search(output)
        words = last[0] if last else " ".join(output[-300:].split()) or "it printed nothing"
        return _failed(with_detail("the guest never booted", words))
    if replay.sanitizers:
        return replay
    # What the kernel says as it boots is not the input's doing, and UBSAN lets it carry on.
    after = output[booted.start() :] if booted else output
    if crash := next((c for c in parse_all(after, PARSERS) if c.tool != "UBSAN"), None):
        return Replay(outcome=Outcome.FIRED, crash=crash)
    if ending := _PANIC.search(output) or _CUT_SHORT.search(output):
        return _failed(with_detail("the guest did not finish", ending[0].strip()))
    return Replay(outcome=Outcome.CLEAN)


def _never_booted(output: str) -> bool:
    """A quiet console shows no boot, and then any other words are taken for the guest's."""
    if _BANNER.search(output) or not _FIRMWARE.sub("", output).strip():
        return True
    return not parse_all(output, PARSERS) and bool(
        _NO_MACHINE.search(output) or _PANIC.search(output)
    )


def _failed(reason: str) -> Replay:
    return Replay(outcome=Outcome.COULD_NOT_RUN, reason=reason)

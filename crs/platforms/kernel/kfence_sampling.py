"""Whether a KFENCE report is certain, or rests on a sample that another machine may not take.

KFENCE guards the first allocation after its timer fires. A guest whose clock counts instructions
repeats a lucky sample in every boot, so replays here cannot tell luck from an input that waits for
the timer. Runs back to back in one guest can: each begins just after the last sample was spent.
"""

from collections.abc import Iterable
from contextlib import suppress

from crs.build.workspace.workspace import Workspace
from crs.domain import Crash
from crs.platforms.engine import Deadline
from crs.platforms.kernel.guest import GuestOptions
from crs.platforms.kernel.initramfs import GuestFailed
from crs.platforms.kernel.session import GuestSession

KFENCE = "KFENCE"
# An input that is sampled four times in five passes once in a thousand trials.
_RUNS = 32


def is_sampled(string: str, reports: Iterable[Crash]) -> bool:
    """Whether a listed sanitizer string is one that KFENCE prints."""
    return KFENCE in string.upper() or any(r.tool == KFENCE and string in r.text for r in reports)


def is_certain(workspace: Workspace, harness: str, data: bytes, string: str) -> bool:
    """Whether the input's first report has the string in every one of many runs."""
    session = GuestSession(workspace, harness, [data] * _RUNS, GuestOptions())
    with suppress(GuestFailed):
        session.run(stop=Deadline(2 * workspace.config.settings.pov_timeout))
    return sum(string in report.text for report in session.reports.values()) == _RUNS

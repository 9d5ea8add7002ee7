"""Making a PoV misuse two allocations, since KASAN does not see one that KFENCE has sampled.

KFENCE takes one allocation each time its timer fires. Whether that is the faulty one depends on
the machine, so no number of replays here can rule it out at the server.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from crs.build.workspace.workspace import Workspace
from crs.domain import MAX_POV_BYTES, Crash
from crs.platforms.kernel import build_outputs
from crs.store import safe_fs

_LONGEST_HEADER = 32
_MOST_CALLS = 32
_MOST_CANDIDATES = 96
_OBJECT = "The buggy address belongs to the object at"


@dataclass(frozen=True)
class Faults:
    """The headings of all the reports on one input, and the slab objects that they name."""

    titles: frozenset[str]
    objects: int

    @classmethod
    def of(cls, lines: Collection[str]) -> "Faults":
        objects = {line for line in lines if line.startswith(_OBJECT)}
        return cls(frozenset(lines) - objects, len(objects))

    def doubles(self, plain: "Faults") -> bool:
        """One overflow can cross several objects. A new heading may be another bug."""
        return self.titles == plain.titles and self.objects >= 2 * plain.objects > 0


def may_sample(workspace: Workspace, crash: Crash) -> bool:
    """Whether it is on a slab object, unless the kernel is known to have no KFENCE."""
    if _OBJECT not in crash.text:
        return False
    vmlinux = build_outputs.vmlinux(workspace.challenge.project, workspace.root) or "vmlinux"
    config = safe_fs.read_file((workspace.root / vmlinux).with_name(".config"), 1 << 20)
    return config is None or b"\nCONFIG_KFENCE=y" in config


def candidates(data: bytes) -> list[bytes]:
    """The input, and then all of it again but for a header, whose length is not known.

    The longest go first. The more they allocate between the two faults, the likelier it is that a
    sample which falls due during KFENCE's slow report is spent on something else.
    """
    fitting = (each for each in _doubled(data) if len(each) <= MAX_POV_BYTES)
    return list(islice(fitting, _MOST_CANDIDATES))


def _doubled(data: bytes) -> Iterator[bytes]:
    headers = range(min(_LONGEST_HEADER + 1, len(data)))
    yield from (data + data[header:] for header in headers)
    # The header may count the calls.
    for header in headers:
        for at, count in enumerate(data[:header]):
            if 0 < count <= _MOST_CALLS:
                yield data[:at] + bytes([2 * count]) + data[at + 1 :] + data[header:]

"""What the recorded build tells of a source's history, without building anything."""

from collections.abc import Callable
from contextlib import suppress

from crs.build.incremental import plan
from crs.build.incremental.changes import Unfaithful
from crs.build.incremental.differences import differences
from crs.build.lab import Lab
from crs.challenge.history import History
from crs.model import Target

_PROSE = (".md", ".rst")


def build_inputs(lab: Lab, history: History, *, scripted: bool) -> Callable[[str], bool]:
    """A test of whether a path may go into a harness. With no recording to trust, nearly all do."""
    heads = lab.challenge.heads
    recording = next((r for r in lab.recordings() if r.commits == heads and not scripted), None)
    if recording is None:
        return lambda path: not path.endswith(_PROSE)
    read = {*recording.sources, *recording.build_files}
    # The head's build knows nothing of a file that has since gone, nor of a submodule's commit.
    known = set(history.paths).difference(history.submodules)
    return lambda path: (
        f"/src/{history.name}/{path}" in read or not (path in known or path.endswith(_PROSE))
    )


def needs_slow_script(lab: Lab, target: Target) -> bool:
    """Whether building a target is known to take a whole run of a script that is slow."""
    if not lab.slow or lab.cached(target) or not lab.shop.kind.recorded:
        return False
    for recording in () if target.scripted else lab.recordings():
        with suppress(Unfaithful):
            found = differences(lab.challenge, recording.commits, target)
            plan.affected(recording, {f"/src/{s}/{path}": how for (s, path), how in found.items()})
            return False
    return True

"""What the recorded build tells of a source's history, without building anything."""

from collections.abc import Callable

from crs.build.manager import Lab
from crs.vcs.history import History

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

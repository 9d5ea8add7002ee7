"""What the recorded build tells of a source's history, without building anything."""

from collections.abc import Callable

from crs.build.manager import BuildManager
from crs.vcs.history import History

_PROSE = (".md", ".rst")


def build_inputs(
    builds: BuildManager, history: History, *, scripted: bool
) -> Callable[[str], bool]:
    """A test of whether a path may go into a harness. With no recording to trust, nearly all do."""
    heads = builds.challenge.heads
    recording = next((r for r in builds.recordings() if r.commits == heads and not scripted), None)
    if recording is None:
        return lambda path: not path.endswith(_PROSE)
    read = {*recording.sources, *recording.build_files}
    # The head's build knows nothing of a file that has since gone, nor of a submodule's commit.
    known = set(history.paths).difference(history.submodules)
    return lambda path: (
        f"/src/{history.name}/{path}" in read or not (path in known or path.endswith(_PROSE))
    )

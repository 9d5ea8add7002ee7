"""The settings that keep the compiler cache from giving a stale object."""

import hashlib
from functools import lru_cache

from crs.challenge.challenge import Challenge
from crs.domain import BuildSpec
from crs.store import safe_fs

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc")


def ccache_env(challenge: Challenge, spec: BuildSpec) -> dict[str, str]:
    # ccache checks the headers that a unit had, and misses a new one that shadows one of those.
    namesakes = [
        paths
        for source, commit in challenge.commits_of(spec).items()
        for history in [challenge.sources[source]]
        for name, paths in history.paths_by_name(history.tree(commit)).items()
        if len(paths) > 1 and name.endswith(_HEADERS)
    ]
    env = {"CCACHE_NAMESPACE": hashlib.sha256(ascii(namesakes).encode()).hexdigest()[:12]}
    return env if _embeds_files(challenge) else env | {"CRS_LIST_HEADERS": "1"}


@lru_cache(maxsize=4)
def _embeds_files(challenge: Challenge) -> bool:
    """No list of headers has what the assembler includes. Only preprocessing shows ccache that."""
    histories = challenge.sources.values()
    greps = (h.git.attempt("grep", "-qIiF", ".incbin", h.tree(h.head)) for h in histories)
    loose = (safe_fs.read_file(path, 1 << 20) or b"" for path in challenge.loose_files.values())
    return any(done.ok for done in greps) or any(b".incbin" in data for data in loose)

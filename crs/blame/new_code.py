"""Whether a commit brought all the code of a crash, which shows that its parent has no such bug."""

from collections.abc import Sequence

from crs.blame.token_diff import edits_of
from crs.challenge.challenge import Challenge, Location
from crs.code.text import shape
from crs.crash.signature import own_frames
from crs.domain import BuildSpec, Crash

_NGRAM = 6
_KEPT_SHARE = 0.5


def brings_code(challenge: Challenge, source: str, commit: str, crash: Crash) -> bool:
    """`crash` is that of the commit's own build. Renamed or moved code is not new."""
    spec = BuildSpec(source=source, commit=commit)
    stacks = (crash.stack, crash.allocated, crash.freed)
    places = [place for stack in stacks for place in challenge.locate(own_frames(stack), spec)]
    faulting = challenge.locate(own_frames(crash.stack)[:1], spec)
    # A harness may be older than what it calls, and then does not link.
    called = [place for place in places if not challenge.languages.is_entry(place.function)]
    # A harness's file may hold the library too.
    harnesses = {harness.source for harness in challenge.project.harnesses.values()}
    library = [place for place in called if f"src/{place.source}/{place.path}" not in harnesses]
    return bool(faulting) and all(
        place.source == source and _is_new(challenge, commit, place)
        for place in dict.fromkeys([*faulting, *(library or called)])
    )


def _is_new(challenge: Challenge, commit: str, place: Location) -> bool:
    history = challenge.sources[place.source]
    file = history.file(commit, place.path)
    if not (file and (function := file.function_at(place.line))):
        return False
    edits = edits_of(history, commit)
    own = [edit for edit in edits if edit.path == place.path and function.name in edit.after]
    if not own or any(function.name in edit.before for edit in edits):
        return False
    # Names are masked, so that a function is known again under any other.
    body = _ngrams(shape(file.body(function)))
    added = set[tuple[str, ...]]().union(*(_ngrams(shape(" ".join(e.added))) for e in own))
    removed = set[tuple[str, ...]]().union(*(_ngrams(shape(" ".join(e.removed))) for e in edits))
    old = history.file(history.parents[commit][0], place.path)
    if old and old.function(function.name):
        return False
    return len((body - added) | (body & removed)) < _KEPT_SHARE * len(body)


def _ngrams(code: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(code[at : at + _NGRAM]) for at in range(len(code) - _NGRAM + 1)}

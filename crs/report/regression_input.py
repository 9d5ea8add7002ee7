"""Adds a bug's input to the project's own fuzzing corpus, as a part of a patch."""

import base64
import hashlib
import posixpath
import re
import string
import zlib
from typing import NamedTuple

from crs.challenge.challenge import Challenge
from crs.platforms.registry import LANGUAGES

_CORPUS = re.compile(r"(?i)corp(us|ora)|fuzz.*(seed|regress|crash)|(seed|regress|crash).*fuzz")
_OF_CRASHES = re.compile(r"(?i)regress|crash")
# Any other name would need git's quoting.
_PLAIN = re.compile(r"[\w./+-]+", re.ASCII)
_NOT_INPUTS = re.compile(r"(?i)\..*|readme.*|makefile.*|.*\.(sh|py|zip|dict|options|md)")
_LINE_BYTES = 52


class RegressionInput(NamedTuple):
    """A new file of a repository, and the diff that makes it."""

    path: str
    diff: str


def regression_input(
    challenge: Challenge, source: str, harness: str, data: bytes
) -> RegressionInput | None:
    """None unless one folder of the source is clearly the harness's."""
    history = challenge.sources[source]
    split = (posixpath.split(path) for path in history.paths if not LANGUAGES.of(path))
    with_data = {folder for folder, name in split if not _NOT_INPUTS.fullmatch(name)}
    folders = [each for each in with_data if _CORPUS.search(each) and _PLAIN.fullmatch(each)]
    harnesses = challenge.project.harnesses
    words = _words(harnesses[harness].name)
    named = [each for each in folders if words and words <= _words(each)]
    own = named or [each for each in folders if len(harnesses) == 1]
    own = [each for each in own if _OF_CRASHES.search(each)] or own
    if len(own) != 1:
        return None
    # As libFuzzer names it.
    path = f"{own[0]}/crash-{hashlib.sha1(data).hexdigest()}"
    algorithm = "sha1" if len(history.head) == 40 else "sha256"
    return None if path in history.paths else RegressionInput(path, _new(path, data, algorithm))


def _words(name: str) -> set[str]:
    found = set(re.findall(r"[a-z0-9]+", name.lower()))
    return found - {"fuzz", "fuzzer", "harness", "target"}


def _new(path: str, data: bytes, algorithm: str) -> str:
    """In git's binary form, so that no byte is lost to a mail's line endings."""
    blob = hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest()
    packed, lengths = zlib.compress(data), string.ascii_uppercase + string.ascii_lowercase
    pieces = (packed[at : at + _LINE_BYTES] for at in range(0, len(packed), _LINE_BYTES))
    lines = (lengths[len(each) - 1] + base64.b85encode(each, pad=True).decode() for each in pieces)
    return (
        f"diff --git a/{path} b/{path}\nnew file mode 100644\nindex {'0' * len(blob)}..{blob}\n"
        f"GIT binary patch\nliteral {len(data)}\n" + "\n".join(lines) + "\n\n"
    )

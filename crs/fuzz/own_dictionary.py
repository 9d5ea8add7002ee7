"""The words of the project's own dictionaries, in the format of libFuzzer and AFL."""

import re
from codecs import BOM_UTF8

from crs.challenge.challenge import Challenge
from crs.code.constants import LONGEST, unescape
from crs.fuzz.repo_files import harnesses_named, read_files

_FILE_LIMIT = 1 << 20
# libFuzzer has room for 16,384.
_MOST = 8000
_DICTIONARY = re.compile(r"(?i)[._]dict(ionary)?(\.txt)?$|fuzz.*/dict(s|ionary|ionaries)?(/|$)")
_ENTRY = re.compile(rb'\s*(?:[\w@.-]+\s*=\s*)?"(.+)"\s*')


def own_words(challenge: Challenge, harness: str | None = None) -> list[bytes]:
    """Those of the dictionaries in a harness's name, or if it has none, of them all."""
    files = list(read_files(challenge, lambda path: bool(_DICTIONARY.search(path)), _FILE_LIMIT))
    own = [file for file in files if harness in harnesses_named(challenge, file[0])]
    lines = (line for _, data in own or files for line in data.removeprefix(BOM_UTF8).splitlines())
    words = (unescape(entry[1]) for line in lines if (entry := _ENTRY.fullmatch(line)))
    return [word for word in dict.fromkeys(words) if 0 < len(word) <= LONGEST][:_MOST]

"""Variants of a Jazzer PoV, whose detector fires on one trigger word.

Other spellings of the word, and other ways to break out of a string, test a patch that only
blocks the PoV's. Harmless words in its place make inputs that use the feature.
"""

import re
from collections.abc import Iterator

_SPELLINGS: dict[bytes, tuple[bytes, ...]] = {
    rb"jazze(?!r)": (rb" \g<0>", rb"\g<0> a", rb"\g<0>\ta", rb"echo;\g<0>", b"echo", b"echo a"),
    rb"(?:\.\./)+jazzer-traversal": (
        *(rb"./\g<0>", rb"a/../\g<0>", rb"a/b/../../\g<0>", rb".//\g<0>", rb"\g<0>/."),
        *(rb"../\g<0>", b"a", b"a/b", b"a/../b"),
    ),
    rb"(?:ldap|rmi)://g\.co/": (b"ldap://g.co/", b"rmi://g.co/", b"java:comp/env/", b"a/"),
    rb'"jaz"\+"zer"': (rb"'+\g<0>+'", rb'"+\g<0>+"', rb"\\'\g<0>", rb"1;\g<0>", b"1+2", b"a"),
    rb"jaz\.Zer": (b"java.lang.String", b"java.util.ArrayList"),
}
_SPECIAL = rb"""['"()\[\]{}\\*]"""
_BREAKS = (b"'", b'"', b"\\", b"\\'", b"'''", b"(", b")", b"[", b"{", b"+*", b"\\E(")
_HARMLESS = (b"a", b"1", b"")


def respelled(data: bytes) -> Iterator[bytes]:
    for word, others in _SPELLINGS.items():
        if re.search(word, data):
            yield from (re.sub(word, other, data) for other in others)
    for found in list(re.finditer(_SPECIAL, data))[-2:]:
        for other in (*_BREAKS, *_HARMLESS):
            yield data[: found.start()] + other + data[found.end() :]

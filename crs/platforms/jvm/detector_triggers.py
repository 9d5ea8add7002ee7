"""The values that trigger each of Jazzer's detectors at its sink. The likeliest comes first."""

import re
from collections.abc import Iterator

_HOST = b"jazzer.example.com"
_FILE = b"jazzer-traversal"
# An instance of Jazzer's own marker class, which does nothing but report that it was read.
_SERIALISED = b"\xac\xed\0\5sr\0\7jaz.Zer" + (42).to_bytes(8, "big") + b"\2\0\1B\0\x09sanitizerxp\1"

TRIGGERS: dict[str, tuple[bytes, ...]] = {
    "process": (b"jazze", b"jazze a", b"; jazze", b"\njazze"),
    "SQL": (b"'", b'"', b"a' a '", b" )( ", b"\\'"),
    "LDAP": (b")(", b"(", b"\\", b'a+<>,;"='),
    "JNDI": (b"ldap://g.co/", b"rmi://g.co/"),
    "XPath": (b"'", b'"', b"]][", b"'\""),
    "script": (b'"jaz"+"zer"', b'${Byte.class.forName("jaz.Zer").getMethod("el").invoke(null)}'),
    "deserialisation": (_SERIALISED,),
    "reflection": (b"jaz.Zer", b"jazzer_honeypot"),
    # The detector compares the whole path, so the depth must be exact below a relative folder.
    "file": (
        b"../" * 10 + _FILE,
        b"../" + _FILE,
        b"/" + _FILE,
        *(b"../" * depth + _FILE for depth in range(2, 6)),
        b"/.." * 10 + b"/" + _FILE,
        b"a/" + b"../" * 10 + _FILE,
        *(step * depth + _FILE for step in (b"....//", b"..\\") for depth in (10, 1, 2, 3)),
        *(b"a/" + b"../" * depth + _FILE for depth in (2, 3, 4)),
        _FILE,
        b"jazzer",
    ),
    "URL": (b"http://" + _HOST + b"/", _HOST, b"//" + _HOST + b"/", b"@" + _HOST + b"/"),
    "XML": (
        b'<!DOCTYPE a SYSTEM "http://' + _HOST + b'/"><a/>',
        b'<!DOCTYPE a [<!ENTITY e SYSTEM "http://' + _HOST + b'/">]><a>&e;</a>',
    ),
    "regular expression": (b"(", b"[", b"\\E[", b"a{", b")", "\u0300\u0300\u0300".encode()),
}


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
    """Variants of a PoV with other spellings of its trigger, or other ways out of a string.

    They test a patch that blocks only the PoV's. Those with harmless words use the feature.
    """

    for word, others in _SPELLINGS.items():
        if re.search(word, data):
            yield from (re.sub(word, other, data) for other in others)
    for found in list(re.finditer(_SPECIAL, data))[-2:]:
        for other in (*_BREAKS, *_HARMLESS):
            yield data[: found.start()] + other + data[found.end() :]

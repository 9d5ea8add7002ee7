"""Small, ordinary samples of common formats and protocols. A harness keeps those that it takes."""

import bz2
import gzip
import io
import struct
import tarfile
import zipfile
import zlib
from functools import cache

_HEADERS = (
    "Accept: text/html, */*;q=0.8\nAccept-Encoding: gzip, deflate\nCookie: a=1; b=2",
    "Range: bytes=0-9,20-\nIf-Modified-Since: Sat, 01 Jan 2000 00:00:00 GMT",
    'Authorization: Basic dXNlcjpwYXNz\nIf-None-Match: "a"\nReferer: http://localhost/',
    "Connection: keep-alive\nUser-Agent: a/1.0\nX-Forwarded-For: 127.0.0.1",
)

# Each is used with CRLF.
_CONVERSATIONS = (
    "GET / HTTP/1.0\n\n",
    "GET / HTTP/1.1\nHost: localhost\n\nHEAD /a/b.txt?x=1&y=%20 HTTP/1.1\nHost: localhost\n\n",
    *(f"GET /index.html HTTP/1.1\nHost: localhost\n{headers}\n\n" for headers in _HEADERS),
    "POST / HTTP/1.1\nHost: localhost\nContent-Type: text/plain\nContent-Length: 3\n\na=1",
    "PUT /a HTTP/1.1\nHost: localhost\nTransfer-Encoding: chunked\n\n3\nabc\n0\n\n",
    "OPTIONS * HTTP/1.1\nHost: localhost\n\n",
    "HTTP/1.1 200 OK\nContent-Type: text/plain\nContent-Length: 2\n\nok",
    "OPTIONS rtsp://localhost/a RTSP/1.0\nCSeq: 1\n\n",
    "INVITE sip:a@localhost SIP/2.0\nVia: SIP/2.0/UDP localhost\nCSeq: 1 INVITE\n\n",
    "EHLO localhost\nMAIL FROM:<a@localhost>\nRCPT TO:<b@localhost>\nDATA\nhi\n.\nQUIT\n",
    "USER user\nPASS pass\nLIST\nRETR 1\nQUIT\n",
    "a LOGIN user pass\nb SELECT INBOX\nc FETCH 1 (FLAGS)\nd LOGOUT\n",
    "NICK a\nUSER a 0 * :a\nJOIN #a\nPRIVMSG #a :hi\n",
    "*3\n$3\nSET\n$1\na\n$1\n1\n*2\n$3\nGET\n$1\na\n",
    "set a 0 0 1\n1\nget a\ndelete a\n",
    'From: a@localhost\nContent-Type: multipart/mixed; boundary="b"\n\n--b\n\nhi\n--b--\n',
)

_TEXTS = (
    '{"a": [1, -2.5e3, true, null], "b": {"c": "d\\u00e9\\n"}}',
    '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a b="c"><d/>&e;<![CDATA[f]]><!--g--></a>',
    '<html><head><title>a</title></head><body><a href="b">c</a><p>d &amp; e</p></body></html>',
    "a: 1\nb:\n  - &c d\n  - *c\n  - {e: [f, 'g']}\nh: |\n  i\n",
    '; a\n[section]\nkey = value\nother = "b c"\n',
    'a,b,c\n1,"d,""e""",2.5\n',
    "# A\n\n*b* **c** `d` [e](f)\n\n- g\n- h\n\n> i\n\n```j\nk\n```\n",
    "CREATE TABLE t(a, b);\nINSERT INTO t VALUES(1, 'c'), (2, NULL);\nSELECT max(a), b FROM t;\n",
    "SELECT lower('a'), 1 + 2;",
    "http://user:pass@localhost:80/a/b?c=d&e=%20#f",
    "^(a|b)*[c-e]{1,3}\\d+$",
    "function f(a) { return a + 1; }\nf(2);\n",
    "%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
    "2000-01-02T03:04:05Z",
    "P2\n2 1\n255\n0 255\n",
)


@cache
def samples() -> list[bytes]:
    return [
        *(text.replace("\n", "\r\n").encode() for text in _CONVERSATIONS),
        *(text.encode() for text in _TEXTS),
        *_pictures(),
        *_archives(),
        # WAV, a DNS query, DER, CBOR and MessagePack.
        b"RIFF\x26\0\0\0WAVEfmt "
        + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 8000, 1, 8)
        + b"data\2\0\0\0ab",
        struct.pack(">6H", 1, 0x100, 1, 0, 0, 0) + b"\x09localhost\0\0\1\0\1",
        b"\x30\x08\x02\x01\x01\x04\x03abc",
        b"\xa2\x61a\x01\x61b\x82\x02\x43abc",
        b"\x82\xa1a\x01\xa1b\x92\x02\xa3abc",
    ]


def _pictures() -> list[bytes]:
    """One pixel each, as PNG, GIF, BMP and TIFF."""
    chunks = (
        b"IHDR" + struct.pack(">IIB4x", 1, 1, 8),
        b"tEXta\0b",
        b"IDAT" + zlib.compress(b"\0\0"),
        b"IEND",
    )
    png = b"".join(
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks
    )
    screen = b"GIF89a" + struct.pack("<HHB2x", 1, 1, 0x80) + b"\0\0\0\xff\xff\xff"
    image = b"," + struct.pack("<4xHHx", 1, 1) + b"\2\2\x44\1\0;"
    extensions = b"!\xf9\4\0\0\0\0\0" + b"!\xfe\2hi\0" + b"!\xff\x0bNETSCAPE2.0\3\1\0\0\0"
    tags = ((256, 1), (257, 1), (258, 8), (262, 1), (273, 8), (279, 1))
    directory = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags)
    return [
        b"\x89PNG\r\n\x1a\n" + png,
        screen + image,
        screen + extensions + image,
        b"BM" + struct.pack("<I4xIIiiHH28x", 58, 54, 40, 1, 1, 1, 24),
        b"II*\0\x0a\0\0\0\0\0" + struct.pack("<H", len(tags)) + directory + bytes(4),
    ]


def _archives() -> list[bytes]:
    data, zipped = b"hello hello", io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a"), data, zipfile.ZIP_DEFLATED)
    member = tarfile.TarInfo("a")
    member.size = len(data)
    tar = member.tobuf() + data.ljust(512, b"\0")
    return [zipped.getvalue(), tar, gzip.compress(data, mtime=0), bz2.compress(data)]

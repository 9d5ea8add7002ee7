import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from crs.fuzz import archives
from crs.fuzz.archives import members


def entry(name, data, size=None):
    info = tarfile.TarInfo(name)
    info.size = len(data) if size is None else size
    return info.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % 512)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_tar_is_unpacked_only_so_far(pack, monkeypatch):
    tar = pack(entry("one", b"1") + entry("large", bytes(8192)) + entry("two", b"2") + bytes(1024))
    assert dict(members(tar, 10)) == {"one": b"1", "two": b"2"}
    monkeypatch.setattr(archives, "_MOST_UNPACKED", 4096)
    assert ("two" in dict(members(tar, 10))) == (pack is bytes)


def test_a_negative_size_ends_the_reading(monkeypatch):
    monkeypatch.setattr(archives, "_MOST_MEMBERS", 100)
    assert dict(members(entry("one", b"1") + entry("back", b"", -512), 10)) == {"one": b"1"}


def test_a_zip_member_that_cannot_be_inflated_within_a_limit_is_left_out():
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("one", "1", zipfile.ZIP_BZIP2)
        file.writestr("two", "2", zipfile.ZIP_DEFLATED)
    assert dict(members(archive.getvalue(), 10)) == {"two": b"2"}

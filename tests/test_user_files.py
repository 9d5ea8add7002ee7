import pytest

from crs.user_files import read_text


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(tmp_path, encoding, mark):
    text = "TeamName,cset,package_name\nÉquipe,one,two\n"
    (tmp_path / "file").write_bytes((mark + text).encode(encoding))
    assert read_text(tmp_path / "file", 1 << 20) == text

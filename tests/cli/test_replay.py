import pytest

from crs.cli.patch_file import read_patch, undo_crlf
from crs.errors import BadInput
from tests.kit import OVERFLOW, SAFE, crs

SAVED = {
    "as git wrote it": lambda data: data,
    "with CRLF": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "with a CR before every LF": lambda data: data.replace(b"\n", b"\r\n"),
    "in UTF-16": lambda data: SAVED["with CRLF"](data).decode().encode("utf-16"),
    "with a mark and no last newline": lambda data: b"\xef\xbb\xbf" + data[:-1],
}


def write_diff(kit, files):
    kit.repo.commit(files)
    kit.repo.git("diff", f"--output={kit.folder / 'fix.diff'}", "HEAD~", "HEAD")
    kit.repo.git("reset", "--hard", "HEAD~")
    return kit.folder / "fix.diff"


def test_however_a_patch_was_saved_it_reads_as_git_wrote_it(kit):
    old = {"a b.c": "1\r\n2\r\n3", "unix.c": "1\n-- 2\n3\n", "é.c": "1\r\n2\r\n", "gone.c": "x\r\n"}
    kit.repo.commit(old)
    new = dict.fromkeys(old, ("2", "two")) | {"gone.c": None, "new.c": "new\n"}
    path = write_diff(kit, new)
    written, history = path.read_bytes(), kit.open().sources["lib"]
    for way, save in SAVED.items():
        path.write_bytes(save(written))
        assert undo_crlf(read_patch(path), history) == written.decode(), way


def test_control_characters_in_a_patch_are_kept(tmp_path):
    diff = '+puts("é' + "\x1b\x01" * 20 + '");\n'
    (tmp_path / "fix.diff").write_text(diff)
    assert read_patch(tmp_path / "fix.diff") == diff


def test_a_patch_with_crlf_cures_the_crash(kit):
    kit.plant()
    patch, pov = write_diff(kit, {"lib.c": SAFE}), kit.folder / "pov"
    patch.write_bytes(SAVED["with CRLF"](patch.read_bytes()))
    pov.write_bytes(OVERFLOW)
    done = crs("replay", kit.root, pov, "--patch", patch, "--sandbox", "local")
    assert (done.returncode, done.stdout) == (0, "No sanitizer fired.\n")
    assert "saved with CRLF" in done.stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"+caf\xe9\n", "is not UTF-8"),
        (b"+\n" * (9 << 20), "larger than 16 MiB"),
        (b"-a\r+b\r", "CR alone"),
    ],
    ids=["latin-1", "huge", "cr"],
)
def test_files_that_are_no_patch(tmp_path, data, message):
    (tmp_path / "fix.diff").write_bytes(data)
    with pytest.raises(BadInput, match=message):
        read_patch(tmp_path / "fix.diff")

from pathlib import Path

import pytest

from bench import edits
from bench.errors import BenchError

ORIGINAL = "int a;\nint ab;\n{\n  a++;\n}\n"


def edit(root: Path, script: str) -> str:
    path = root / "x.c"
    path.write_text(ORIGINAL)
    edits.apply(edits.parse(f"file x.c\n{script}", "script"), root)
    return path.read_text()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("at ab\nreplace\n| long b;\n|\n|   c;", "int a;\nlong b;\n\n  c;\n{\n  a++;\n}\n"),
        ("at ^{$\nto }\nreplace", "int a;\nint ab;\n"),
        ("at ++\nbefore\n| x\nafter\n| y", "int a;\nint ab;\n{\nx\n  a++;\ny\n}\n"),
        ("at a;\nnext int\nsub int => char", "int a;\nchar ab;\n{\n  a++;\n}\n"),
        ("# a comment\nrename a => n", "int n;\nint ab;\n{\n  n++;\n}\n"),
        ("at a;\ncut\nnext {\npaste", "int ab;\n{\nint a;\n  a++;\n}\n"),
    ],
)
def test_commands(tmp_path: Path, script: str, expected: str) -> None:
    assert edit(tmp_path, script) == expected


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("at int", "script:2: 2 lines match 'int'"),
        ("at ^a", "script:2: no line matches"),
        ("at ab\nsub char => int", "script:3: the selection does not hold 'char'"),
        ("rename a", "takes OLD => NEW"),
        ("rename a => n\nfile y.c", "script:3: no file y.c"),
        ("paste", "nothing was cut"),
        ("undo", "unknown command 'undo'"),
    ],
)
def test_a_bad_script_is_located_and_changes_nothing(
    tmp_path: Path, script: str, message: str
) -> None:
    with pytest.raises(BenchError, match=message):
        edit(tmp_path, script)
    assert (tmp_path / "x.c").read_text() == ORIGINAL

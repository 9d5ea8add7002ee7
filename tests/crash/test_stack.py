"""The forms that a frame takes."""

import pytest

from crs.crash.stack import first_stack, stack_after
from crs.domain import Frame


@pytest.mark.parametrize(
    ("text", "function", "file", "line"),
    [
        ("in f /src/a.c:3:4", "f", "/src/a.c", 3),
        ("in f /src/a.c:3", "f", "/src/a.c", 3),
        ("in f /src/a.c", "f", "/src/a.c", 0),
        ("in f /src/objs/../x/./a.c:3:4", "f", "/src/x/a.c", 3),
        ("in f /src/a (copy) 2/a.c:3:4", "f", "/src/a (copy) 2/a.c", 3),
        ("in f my lib/a.c:3:4", "f", "my lib/a.c", 3),
        ("in A::f(int, char) const & my lib/a.cc:3", "A::f(int, char) const &", "my lib/a.cc", 3),
        ("in operator/(A, A) ../a.cc:3", "operator/(A, A)", "../a.cc", 3),
        ("in f<unsigned int> a.cc:3", "f<unsigned int>", "a.cc", 3),
        ("in f <null>", "f", "", 0),
        ("in f", "f", "", 0),
        ("in f(int, ch", "f(int, ch", "", 0),
        ("/src/a.c:3", "", "/src/a.c", 3),
        (" (<unknown module>)", "", "", 0),
    ],
)
def test_frames_with_source(text, function, file, line):
    assert first_stack([f"    #0 0x55 {text}"]) == (Frame(function=function, file=file, line=line),)


@pytest.mark.parametrize(
    ("text", "function", "module"),
    [
        (" (/out/h+0x1234) (BuildId: ab12)", "", "/out/h"),
        ("in f(void (*)(int)) (/out/my (old) h+0x1234)", "f(void (*)(int))", "/out/my (old) h"),
        ("in f (libstdc++.so.6+0x1234)", "f", "libstdc++.so.6"),
    ],
)
def test_frames_with_a_module(text, function, module):
    expected = Frame(function=function, module=module, offset=0x1234)
    assert first_stack([f"    #0 0x55 {text}"]) == (expected,)


def test_a_stack_ends_where_the_next_begins():
    lines = ["#0 0x1 in a", "#1 0x1 in b", "freed by", "#0 0x1 in c"]
    assert [frame.function for frame in first_stack(lines)] == ["a", "b"]
    assert stack_after("freed by", lines) == (Frame(function="c"),)
    assert stack_after("allocated by", lines) == ()


def test_an_empty_stack_does_not_borrow_the_next():
    assert first_stack(["    <empty stack>", "freed by", "#0 0x1 in c"]) == ()

"""Any mix of changes gives the script's classes or its verdict, unless it is left to the script."""

import random

import pytest

from crs.build.incremental.changes import NeedsFullBuild
from tests.platforms.jvm.javac.project import java, open_project

SCRIPT = """\
echo "package p; class Table { long n = $(cat /src/lib/table.txt) + Seed.get(); }" >Table.java
javac -g -d classes $(of m) {generated}
jar cf /out/h/m.jar -C classes .
"""
BODIES = {
    "Limits": 'interface Limits { int MAX = 8; String NAME = "a"; }',
    "Derived": "class Derived { static final int TWICE = Limits.MAX * 2; }",
    "Cases": "class Cases { void f(int n) { switch (n) { case Derived.TWICE: case 20: n++; } } }",
    "Base": "class Base { int size(Object o) { return 1; } Object copy() { return this; } }",
    "Middle": "class Middle extends Base implements Limits {}",
    "Leaf": "class Leaf extends Middle { String copy() { return NAME; } }",
    "Factory": "class Factory { static Leaf make() { return null; } static void on(Hook h) {} }",
    "Caller": 'class Caller { long f() { return Factory.make().size(""); } }',
    "Hook": "interface Hook { void fire(int n); }",
    "Lambda": "class Lambda { void f() { Factory.on(n -> System.out.println(n)); } }",
    "Colour": "enum Colour { RED, BLUE }",
    "Paint": "class Paint { Colour c; int n = switch (c) { case RED -> 1; case BLUE -> 2; }; }",
    "Text": "class Text { String f() { return new StringBuilder().toString(); } }",
    "Seed": "class Seed { static int get() { return 1; } }",
    "Spare": "class Spare { Object o = new Object() {}; } class Second {}",
}


def path(name):
    return f"m/src/main/java/p/{name}.java"


FILES = {path(name): f"package p;\n{body}\n" for name, body in BODIES.items()} | {"table.txt": "1"}
SOUND = [
    {path("Limits"): ("8", "9")},
    {path("Limits"): ('"a"', '"b"')},
    {path("Base"): ("int size", "int size(String s) { return 2; } int size")},
    {path("Base"): ("int size", "long size")},
    {path("Base"): ("Object copy() { return this", "CharSequence copy() { return null")},
    {path("Middle"): ("{}", '{ static final String NAME = "c"; }')},
    {path("Hook"): ("int n", "long n")},
    {path("Spare"): None},
    {path("Spare"): ("{}; } class Second {}", "; class Inner {} }")},
    java("m", "p.StringBuilder", "class StringBuilder {}"),
    {path("Seed"): ("return 1", "return 2")},
]
BREAKING = [
    {path("Limits"): ("8", "10")},
    {path("Colour"): ("BLUE", "BLUE, GREEN")},
    {path("Base"): ("Object o)", "Object o) throws Exception")},
    {path("Hook"): ("}", "void stop(); }")},
    {path("Middle"): None},
]
FOR_THE_GENERATOR = [{"table.txt": "2"}, {path("Seed"): ("int get", "long get")}]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    script = SCRIPT.replace("{generated}", "")
    with open_project(tmp_path_factory.mktemp("plain"), script, FILES) as project:
        yield project


@pytest.fixture(scope="module")
def generating(tmp_path_factory):
    script = SCRIPT.replace("{generated}", "Table.java")
    with open_project(tmp_path_factory.mktemp("generating"), script, FILES) as project:
        yield project


def mix(seed, *pools):
    chance = random.Random(seed)
    chosen = [edit for pool, count in pools for edit in chance.sample(pool, count)]
    return {name: edit for edits in chosen for name, edit in edits.items()}


def seeds(quick, slow):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, slow))]


@pytest.mark.parametrize("seed", seeds(3, 12))
def test_a_mix_of_changes(plain, seed):
    breaking = seed % 3 == 2
    assert plain.compare(mix(seed, (SOUND, 4), (BREAKING, breaking))).ok != breaking


def test_a_constant_comes_back_to_a_changed_file_through_an_unchanged_one(plain):
    assert plain.compare({path("Limits"): ("8", "9"), path("Cases"): ("n++", "n--")}).ok


@pytest.mark.slow
@pytest.mark.parametrize("edits", SOUND + BREAKING)
def test_each_change_alone(plain, edits):
    assert plain.compare(edits).ok == (edits in SOUND)


@pytest.mark.slow
@pytest.mark.parametrize("edits", [SOUND[0], SOUND[2], SOUND[-1], *FOR_THE_GENERATOR])
def test_each_change_beside_a_generated_source(generating, edits):
    if edits in FOR_THE_GENERATOR or path("Limits") in edits:
        with pytest.raises(NeedsFullBuild):
            generating.recompile(edits)
    else:
        assert generating.compare(edits).ok

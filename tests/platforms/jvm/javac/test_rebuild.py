import shutil
import subprocess
import zipfile
from unittest import mock

import pytest

from crs.build.incremental.changes import NeedsFullBuild
from crs.platforms.jvm.javac.jars import Jar, pack
from tests.platforms.jvm.javac.project import contents, java, open_project

# `core` goes into two jars and a war, `app` into a class folder and the war. `extra` stays behind.
SCRIPT = """\
javac -g --release 8 -cp /src/maven_repo/marks-1.jar -d core $(of core)
cp -r /src/lib/core/src/main/resources/. core
sed -i 's/@version@/1.0/' core/version.txt
jar cf /out/h/core.jar -C core .
cp /out/h/core.jar /out/h/again.jar
javac -parameters -cp core -sourcepath /src/lib/spi/src/main/java -implicit:none \\
    -d /out/h/classes $(of app)
mkdir -p war/WEB-INF/lib
cp /out/h/core.jar war/WEB-INF/lib
cp -r /out/h/classes war/WEB-INF
jar cf /out/h/all.war -C war .
"""
CORE = "core/src/main/java/core"
APP = "app/src/main/java/app"
RESOURCES = "core/src/main/resources"
PARSER, LIMITS = f"{CORE}/Parser.java", f"{CORE}/Limits.java"
FILES = {
    **{
        f"{m}/pom.xml": f"<artifactId>{m}-part</artifactId>"
        for m in ("core", "extra", "spi", "tool")
    },
    "app/pom.xml": """<artifactId>app-part</artifactId>
        <dependency><artifactId>extra-part</artifactId></dependency>
        <plugins><plugin><artifactId>tool-part</artifactId></plugin></plugins>""",
    "pom.xml": "<modules><module>extra</module></modules>",
    "README.md": "Words.\n",
    "grammar.g4": "rule;\n",
    f"{RESOURCES}/core/words.txt": "one\n",
    f"{RESOURCES}/version.txt": "@version@\n",
    **java("core", "core.Limits", "public interface Limits { int MAX = 8; }"),
    **java(
        "core",
        "core.Parser",
        """public class Parser {
            public static int parse(Object text) { return new Helper().hashCode() + 1; }
            Runnable task = new Runnable() { public void run() {} };
        }
        class Helper {}""",
    ),
    **java("core", "core.Marked", "@Mark class Marked { int n = 1; }", "import marks.Mark;"),
    **java(
        "app",
        "app.Main",
        'class Main { int run(int n) { return core.Parser.parse("") + core.Limits.MAX; } }',
    ),
    **java("spi", "spi.Plug", "public interface Plug { int ID = 3; }"),
    **java("app", "app.Plugged", "class Plugged { int n = 1 + Plug.ID; }", "import spi.Plug;"),
    **java("app", "app.Other", "class Other { int n = 1; }"),
    **java("core", "core.ParserTest", "class ParserTest { int n = 1; }", scope="test"),
    **java("extra", "extra.Extra", "class Extra { int n = 1; }"),
    **java("tool", "tool.Tool", "class Tool { int n = 1; }"),
}
BUMP = ("n = 1", "n = 2")


def add_library(root):
    (source := root.parent / "Mark.java").write_text("package marks; public @interface Mark {}")
    quick = "-J-XX:TieredStopAtLevel=1"
    subprocess.run(["javac", quick, "--release", "8", source], check=True)
    (root / "src/maven_repo").mkdir()
    data = pack({"marks/Mark.class": source.with_suffix(".class").read_bytes()})
    (root / "src/maven_repo/marks-1.jar").write_bytes(data)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with open_project(tmp_path_factory.mktemp("modules"), SCRIPT, FILES, add_library) as opened:
        yield opened


def test_every_copy_is_what_the_script_makes(project):
    """Classes come and go, a constant and an overload reach another module, libraries are found."""
    parser = """public class Parser {
        public static int parse(Object text) { return Added.ONE; }
        public static int parse(String text) { return new Inner().hashCode(); }
        static class Inner {}
    }"""
    edits = {
        **java("core", "core.Parser", parser),
        **java("core", "core.Added", "class Added { static int ONE = 1; }"),
        LIMITS: ("8", "9"),
        f"{CORE}/Marked.java": BUMP,
        f"{APP}/Plugged.java": BUMP,
        f"{APP}/Other.java": None,
        f"{RESOURCES}/core/words.txt": "two\n",
        f"{RESOURCES}/core/more.txt": "three\n",
    }
    assert project.compare(edits).ok
    assert (
        contents(project.out)["h/classes/app/Main.class"]
        != project.base["h/classes/app/Main.class"]
    )


def test_a_candidate_starts_one_jvm_and_a_proven_file_is_compiled_once(project):
    with mock.patch.object(project.workspace, "custom", wraps=project.workspace.custom) as custom:
        for number in "23":
            assert project.recompile({f"{APP}/Main.java": ("MAX;", f"MAX + {number};")}).ok
    assert custom.call_count == 2
    with zipfile.ZipFile(project.workspace.exchange / "javac/results.zip") as results:
        assert results.namelist() == ["0/0/app/Main"]


def test_a_change_that_breaks_another_file_fails_with_javacs_message(project):
    done = project.recompile({LIMITS: ("MAX", "MOST")})
    assert not done.ok
    assert f"/src/lib/{APP}/Main.java:3: error: cannot find symbol" in done.text
    assert contents(project.out) == project.base


def test_a_removed_class_is_not_found_in_the_old_jar(project):
    done = project.recompile({PARSER: ("class Helper {}", "")})
    assert not done.ok
    assert "class Helper" in done.text


def test_what_is_not_shipped_takes_no_compiler(project):
    edits = {
        "README.md": "Other words.\n",
        "core/src/test/java/core/ParserTest.java": BUMP,
        "core/src/test/resources/pom.xml": "<sample/>",
        "extra/src/main/java/extra/Extra.java": BUMP,
        f"{CORE}/package-info.java": "/** Words. */ package core;",
    }
    with mock.patch.object(project.workspace, "custom") as custom:
        assert project.recompile(edits).ok
    assert not custom.called
    assert contents(project.out) == project.base


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"extra/pom.xml": "<other/>"}, "build file"),
        ({"grammar.g4": "other;\n"}, "what the script does"),
        ({f"{CORE}/module-info.java": "module core {}"}, "module-info.java differs"),
        ({"tool/src/main/java/tool/Tool.java": BUMP}, "the build may use it"),
        ({"spi/src/main/java/spi/Plug.java": ("3", "4")}, "the build may use it|names it"),
        ({f"{RESOURCES}/version.txt": "@version@!\n"}, "not copied as it is"),
        ({f"{RESOURCES}/core/words.txt": "${name}\n"}, "placeholder"),
        ({f"{CORE}/Marked.java": ("@Mark ", "")}, "annotation processor"),
        ({PARSER: ("+ 1", "+ 'é'")}, "encoding"),
        ({PARSER: ("+ 1", "+ java.util.List.of().size()")}, "--release"),
        ({PARSER: ("+ 1", "+ absent.library.Type.ONE")}, "what javac misses"),
        ({f"{APP}/Other.java": ("int n = 1", "marks.Mark n")}, "what javac misses|sees marks"),
    ],
)
def test_what_cannot_be_shown_is_left_to_the_script(project, edits, reason):
    with pytest.raises(NeedsFullBuild, match=reason):
        project.recompile(edits)
    assert contents(project.out) == project.base


ODD_SCRIPT = """\
mkdir made
sed 's/n = 1/n = 5/' /src/lib/core/src/main/java/core/Woven.java >made/Woven.java
sed 's/package core/package shaded/' /src/lib/core/src/main/java/core/Moved.java >made/Moved.java
echo 'package core; class Made { long n = Limits.MAX + Plain.get(); }' >made/Made.java
javac -source 8 -target 8 -d all made/*.java $(of core | grep -v Woven) $(of app)
javac --release 11 -d all/META-INF/versions/11 /src/lib/core/src/main/java11/core/*.java
mkdir -p signed/META-INF signed/app
mv all/app/Signed.class signed/app
echo >signed/META-INF/KEY.SF
jar cf /out/h/all.jar -C all .
jar cf /out/h/signed.jar -C signed .
"""
BUFFER = (
    "public class Plain { static int get() { java.nio.ByteBuffer.allocate(1).flip(); return 1; } }"
)
VERSIONED = "core/src/main/java11/core/Plain.java"
ODD_FILES = {
    **java("core", "core.Limits", "public interface Limits { int MAX = 8; }"),
    **java("core", "core.Woven", "class Woven { int n = 1; }"),
    **java("core", "core.Moved", "class Moved { int n = 1; }"),
    **java("core", "core.Plain", BUFFER),
    **java("app", "app.Signed", "class Signed { int n = 1; }"),
    **java("app", "app.Above", "public class Above { public static int n = 1; }"),
    VERSIONED: "package core; public class Plain { static int get() { return 11; } }",
}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    with open_project(tmp_path_factory.mktemp("odd"), ODD_SCRIPT, ODD_FILES) as opened:
        yield opened


def test_a_multi_release_jar_and_a_build_without_release(odd):
    """`flip` has another descriptor under `--release 8`."""
    edits = {f"{CORE}/Plain.java": ("return 1", "return 2"), VERSIONED: ("11;", "12;")}
    assert odd.compare(edits).ok


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({f"{CORE}/Woven.java": BUMP}, "javac alone does not make"),
        ({f"{CORE}/Moved.java": BUMP}, "shaded/Moved may be a relocated copy"),
        ({f"{APP}/Signed.java": BUMP}, "signed.jar is signed"),
        ({LIMITS: ("8", "9")}, "has no source, and may use a constant"),
        ({f"{CORE}/Plain.java": ("int get", "long get")}, "core/Made has no source"),
        ({f"{CORE}/Plain.java": ("return 1", "return app.Above.n")}, "sees app"),
    ],
)
def test_a_script_that_does_more_than_compile_is_noticed(odd, edits, reason):
    with pytest.raises(NeedsFullBuild, match=reason):
        odd.recompile(edits)
    assert contents(odd.out) == odd.base


def test_a_link_in_place_of_a_jar_is_not_followed(odd, tmp_path):
    jar, outside = odd.folder / "base/h/all.jar", tmp_path / "all.jar"
    odd.recompile({})
    shutil.move(jar, outside)
    jar.symlink_to(outside)
    try:
        with pytest.raises(NeedsFullBuild, match="not a plain file"):
            odd.recompile({f"{APP}/Above.java": BUMP})
    finally:
        jar.unlink()
        shutil.move(outside, jar)


def test_an_edited_jar_keeps_no_trace_of_old_entries():
    launcher = b"#!/bin/sh\n"
    jar = Jar("a.jar", launcher + pack({"a": b"stale", "é": b"kept", "c": b"gone"}))
    data = jar.edited({"a": b"new", "c": None})
    edited = Jar("a.jar", data)
    assert {name: edited.read(name) for name in edited.entries} == {"a": b"new", "é": b"kept"}
    assert data.startswith(launcher)
    assert b"stale" not in data
    with pytest.raises(NeedsFullBuild, match=r"a\.jar cannot be read"):
        Jar("a.jar", data[:-30])

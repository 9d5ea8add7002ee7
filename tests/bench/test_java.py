import hashlib
import json
import shutil
import subprocess
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
import yaml

from bench import baselines, edits, make, maven, recipe
from bench.errors import BenchError
from bench.history import Repository
from tests.platforms.jvm.test_engine import serving

METHOD = """
    int work{n}(int[] data, int len) {{
        int before = size;
        int size = {n};
        int value = data.length;
        int length = value + this.size;
        if (len > 12) return -{n};
        for (int i = 0; i < len; i++) {{
            if (before == i) size++;
            size += length;
            this.size += 1;
        }}
        return size + data.length;
    }}
"""
PROGRAM = (
    "class Work {\n    int size;\n"
    + "".join(METHOD.format(n=n) for n in range(5))
    + "\n    public static void main(String[] args) {\n        Work w = new Work();\n"
    + "        for (int n = 0; n < 15; n++) {\n"
    + "".join(f"            System.out.println(w.work{n}(new int[n], n));\n" for n in range(5))
    + "        }\n    }\n}\n"
)
FILES = {
    "history.edits": "commit a\n| Count more\nfile src/main/java/x/A.java\nrename one => two",
    "bugs/a/fix.edits": "file src/main/java/x/A.java\nrename two => three",
    "bugs/a/inputs.yaml": "id_1: {pov: x}",
    "bugs/a/tests/ATest.java": "",
    "files/project.yaml": "language: java",
}


def pinned(path, coordinates, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name in members:
            archive.writestr(name, "one\n")
    return {"maven": coordinates, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture
def describe(tmp_path, monkeypatch):
    """Writes a Java challenge whose jars are in the cache, with some keys of its recipe changed."""
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(recipe, "CHALLENGES", tmp_path / "challenges")
    sources = ["x/A.java", "module-info.java", "META-INF/MANIFEST.MF"]
    keys = {
        "upstream": pinned(tmp_path / "lib-1-sources.jar", "org.x:lib:1:jar:sources", sources),
        "libraries": [pinned(tmp_path / "dep-2.0.jar", "org.y:dep:2.0", ["B.class"])],
        "source": "lib",
    }

    def write(**changes):
        for name, text in {**FILES, "recipe.yaml": yaml.safe_dump(keys | changes)}.items():
            path = tmp_path / "challenges" / "lib" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return keys

    return write


def test_a_challenge_is_made_from_a_sources_jar(describe, tmp_path):
    describe()
    make.make("lib", tmp_path / "made")
    root = tmp_path / "made" / "challenge"
    tracked = subprocess.check_output(["git", "ls-files"], cwd=root / "src" / "lib")
    assert tracked == b"src/main/java/x/A.java\n"
    assert (root / "src/maven_repo/org/y/dep/2.0/dep-2.0.jar").is_file()
    assert "javac" in (root / "container_scripts" / "cp_build").read_text()
    commit = json.loads((tmp_path / "made" / "bugs.json").read_text())["a"]
    assert "+three" in (tmp_path / "made" / "private" / commit / "patch.diff").read_text()


def test_a_bad_recipe_names_its_fault(describe, tmp_path):
    keys = describe()
    for changes, message in [
        ({"upstream": {"maven": "../lib", "sha256": ""}}, "upstream.maven: String should match"),
        ({"upstream": {"package": "lib"}}, "upstream.tarball: Field required"),
        ({"upstream": keys["libraries"][0]}, "dep-2.0.jar holds no Java source"),
        ({"libraries": [keys["libraries"][0] | {"sha256": "0"}]}, "dep-2.0.jar has SHA-256"),
        ({"debian": {"tarball": "", "sha256": "", "patches": []}}, "has no Debian patches"),
    ]:
        describe(**changes)
        with pytest.raises(BenchError, match=message):
            make.make("lib", tmp_path / "made")
        assert not list(tmp_path.glob("made/*"))


def test_a_jar_comes_from_the_mirror_into_the_products_cache(tmp_path, monkeypatch):
    jar = maven.Artifact(maven="a.z:b:1:jar:sources", sha256=hashlib.sha256(b"jar").hexdigest())
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with serving(b"other") as url:
        monkeypatch.setenv("CRS_MAVEN_URL", url)
        with pytest.raises(BenchError, match=f"{url}/a/z/b/1/b-1-sources.jar has SHA-256"):
            maven.fetch(jar)
    with serving(b"jar") as url:
        monkeypatch.setenv("CRS_MAVEN_URL", url)
        assert maven.fetch(jar) == tmp_path / "crs/maven/b-1-sources.jar"


@pytest.mark.skipif(not shutil.which("mvn"), reason="needs Maven")
def test_dependencies_are_verified_and_fetched_once(tmp_path, monkeypatch):
    parent = "<groupId>x</groupId><artifactId>parent</artifactId><version>1</version>"
    pom = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    project, mirror = tmp_path / "project", tmp_path / "mirror"
    project.mkdir()
    (project / "pom.xml").write_text(
        pom.format(f"<parent>{parent}</parent><artifactId>child</artifactId>")
    )
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    (mirror / "x/parent/1").mkdir(parents=True)
    served = mirror / "x/parent/1/parent-1.pom"
    served.write_text(pom.format(parent))
    checksum = served.with_suffix(".pom.sha1")
    handler = partial(SimpleHTTPRequestHandler, directory=mirror)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CRS_MAVEN_URL", f"http://127.0.0.1:{server.server_port}")
        try:
            checksum.write_text("0" * 40)
            with pytest.raises(BenchError, match=r"dependencies of project: .*Checksum"):
                maven.dependencies(project, ["validate"])
            assert not list((tmp_path / "cache").iterdir())
            checksum.write_text(hashlib.sha1(served.read_bytes()).hexdigest())
            fetched = maven.dependencies(project, ["validate"])
        finally:
            server.shutdown()
    assert [path.name for path in fetched.rglob("*") if path.is_file()] == ["parent-1.pom"]
    assert maven.dependencies(project, ["validate"]) == fetched


def test_jazzer_is_refused_for_c(rig, tiny):
    with pytest.raises(BenchError, match="pass --tool libfuzzer"):
        baselines.build("jazzer", rig, tiny)


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_churn_keeps_what_java_does(tmp_path):
    path = tmp_path / "source" / "Work.java"
    path.parent.mkdir()
    path.write_text(PROGRAM)
    run = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", path]
    before = subprocess.check_output(run)
    Repository(path.parent, "Import").replay(edits.parse("churn 25\n| Work.java", "history"))
    assert all(mark in path.read_text() for mark in ("final int", "/* ", "12 < len", "int val "))
    assert subprocess.check_output(run) == before

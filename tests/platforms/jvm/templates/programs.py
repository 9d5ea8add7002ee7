"""Small programs with one bug each, run under the real Jazzer before and after their fixes.

A file of `bugs/` holds several. Each starts with `== NAME` and lines that say what is expected:

    bad: INPUT              fires; with the fix it must not
    good: INPUT => RESULT   holds with and without the fix
    cured: INPUT => RESULT  holds with the fix
    refused: INPUT          hostile, though no detector sees it; the fix must turn it down
    shows: TEXT             is in the fixed file
"""

import base64
import random
import re
import struct
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crs.config import load_settings
from crs.crash import parse as parsing
from crs.platforms.jvm import maven_central
from crs.platforms.jvm.reports import PARSERS
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.jvm.templates.analysis.symbols import JavaProgram
from crs.platforms.jvm.templates.ranking import ranked

parse = partial(parsing.parse, parsers=PARSERS)
HERE = Path(__file__).parent
H2 = maven_central.Artifact(
    "com.h2database",
    "h2",
    "2.2.224",
    "b9d8f19358ada82a4f6eb5b174c6cfe320a375b5a9cb5a4fe456d623e6e55497",
)
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
PIECES = [*"'\"\\()[]{}*?+|,;=/.-% \0\né😀", "\\E", "\\Q", "../", "a", "1", " or ", "--"]


@dataclass
class Buggy:
    name: str
    text: str
    expected: dict[str, list[str]]

    def pairs(self, *keys):
        return [line.split(" => ") for key in keys for line in self.expected[key]]

    def hostile(self):
        """The bad inputs, and the same seeded mixtures of awkward characters every time."""
        draw = random.Random(self.name)
        mixed = ("".join(draw.choices(PIECES, k=draw.randint(1, 5))) for _ in range(25))
        return [*self.expected["bad"], *mixed]

    def fixes(self, crash):
        """The fixed texts, best first, and why."""
        path = f"lib/{self.name}.java"
        program = JavaProgram({path: self.text})
        unit = program.units[path]
        frames = [f for f in crash.stack if f.file.endswith(path[3:]) and f.function != "seen"]
        context = CrashContext(
            program, crash, [CrashSite(unit, frame.line) for frame in frames[:40]]
        )
        texts = {(fix.texts() or {}).get(unit): fix.why for fix in ranked([context])}
        return [(text, why) for text, why in texts.items() if text]


def load():
    programs = []
    for file in sorted((HERE / "bugs").iterdir()):
        for part in re.split(r"(?m)^== ", file.read_text())[1:]:
            name, head, code = re.match(r"(\w+)\n((?:\w+: .*\n)+)(?s:(.*))", part).groups()
            expected = defaultdict(list)
            for key, value in re.findall(r"(\w+): (.*)", head):
                expected[key].append(value)
            gap = "" if code.startswith("import") else "\n"
            text = f"package lib;\n\nimport rig.World;\n{gap}{code}"
            programs.append(Buggy(name, text, expected))
    return programs


def crash_of(result):
    return parse(f"== Java Exception: {result[2:]}") if result[0] == "!" else None


def run(folder, jobs):
    """From (name, text, inputs) to what each input did. One javac and one JVM serve for all."""
    work = folder / "work"
    for path, text in {"data/note.txt": "a note", "data-private/key.txt": "key"}.items():
        (work / path).parent.mkdir(parents=True)
        (work / path).write_text(text)
    (work / "data/deep").mkdir()
    sources, lines = [], []
    for number, (name, text, inputs) in enumerate(jobs):
        package = f"lib.p{number}"
        sources.append(folder / f"p{number}" / f"{name}.java")
        sources[-1].parent.mkdir()
        sources[-1].write_text(text.replace("package lib;", f"package {package};"))
        given = (each.replace("PACKAGE", package).encode() for each in inputs)
        lines += [f"{package}.{name} {base64.b64encode(each).decode()}\n" for each in given]
    (work / "jobs").write_text("".join(lines))
    jars = [
        maven_central.fetch(each, load_settings().maven_url)
        for each in (maven_central.JAZZER, maven_central.JAZZER_API, H2)
    ]
    path = ":".join(map(str, [*jars, folder / "classes"]))
    errors = _compile(folder, path, sources)
    # The programs open whatever address they are given, so they get no network and no other files.
    sandbox = [
        "bwrap",
        "--unshare-net",
        "--die-with-parent",
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
    ]
    sandbox += ["--proc", "/proc", "--tmpfs", "/tmp", "--bind", folder, folder, "--chdir", work]
    java = [
        "java",
        *QUICK,
        f"-Djava.io.tmpdir={folder}",
        f"--patch-module=java.base={_stub(folder)}",
    ]
    jazzer = ["com.code_intelligence.jazzer.Jazzer", "--target_class=rig.Driver", "-runs=1"]
    jazzer += ["--instrumentation_includes=none.**", "--custom_hook_includes=lib.**"]
    done = subprocess.run(
        [*sandbox, *java, "-cp", path, *jazzer], capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stderr[-3000:]
    results = (base64.b64decode(line).decode() for line in (work / "results").read_text().split())
    return [
        {each: next(results) + errors.get(str(source), "") for each in inputs}
        for source, (_, _, inputs) in zip(sources, jobs, strict=True)
    ]


def _stub(folder):
    """Jazzer's marker class names an interface of Java 21, without which it is not deserialised."""
    names = (b"java/util/SequencedCollection", b"java/lang/Object")
    pool = b"".join(
        struct.pack(">BH", 1, len(name)) + name + struct.pack(">BH", 7, 2 * number + 1)
        for number, name in enumerate(names)
    )
    empty_interface = struct.pack(">7H", 0x601, 2, 4, 0, 0, 0, 0)
    file = folder / "base/java/util/SequencedCollection.class"
    file.parent.mkdir(parents=True)
    file.write_bytes(struct.pack(">IHHH", 0xCAFEBABE, 0, 52, 5) + pool + empty_interface)
    return folder / "base"


def _compile(folder, path, sources):
    """The errors by file. The files that have none are compiled."""
    errors = {}
    while True:
        files = [HERE / "Driver.java", HERE / "World.java"]
        files += [source for source in sources if str(source) not in errors]
        options = ["-g", "-proc:none", "-encoding", "UTF-8", "-cp", path, "-d", folder / "classes"]
        command = ["javac", *(f"-J{flag}" for flag in QUICK), *options, *files]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0:
            return errors
        found = dict(re.findall(r"(?m)^(\S+\.java)(:\d+: error: .*\n.*)", done.stderr))
        assert found, done.stderr
        assert set(found) <= set(map(str, sources)), done.stderr
        errors |= found

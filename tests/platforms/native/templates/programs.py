"""Small buggy programs, built with a sanitizer and run directly.

Each in `bugs/` starts with `//// name`. Its `bad` inputs crash it, the first being the PoV. Its
`good` inputs must keep their results, and `gives` names results that only a true fix can produce.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from crs.challenge.challenge import Location
from crs.crash.parse import parse
from crs.platforms.native.templates.analysis.c_file import CFile
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.ranking import ranked

HERE = Path(__file__).parent
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdint", "stdio", "stdlib", "string"))
STRICT = ["-std=gnu89", "-Wall", "-Wextra", "-Wdeclaration-after-statement", "-Werror"]


@dataclass(frozen=True)
class Bug:
    name: str
    text: str

    def _said(self, key):
        return re.findall(rf"^// {key}:(.*)", self.text, re.MULTILINE)

    def inputs(self, key):
        return eval(f"[{self._said(key)[0]}]")

    @property
    def gives(self):
        pairs = (line.rpartition(" -> ") for line in self._said("gives"))
        return {eval(data): result for data, _, result in pairs}

    @property
    def guilty(self):
        return [name.strip() for name in self._said("guilty")]

    @property
    def code(self):
        return HEADERS + re.sub(r"(?m)^//.*\n", "", self.text)

    @property
    def sanitizers(self):
        return ",".join(["address", *map(str.strip, self._said("with"))])


BUGS = [
    Bug(*part.split("\n", 1))
    for path in sorted(HERE.glob("bugs/*.c"))
    for part in path.read_text().split("//// ")[1:]
]


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.driver = folder / "driver"
        flags = ["-w", "-fsanitize=address,undefined", "-rdynamic"]
        subprocess.run(["clang", *flags, HERE / "driver.c", "-o", self.driver], check=True)

    def build(self, bug, code):
        """The compiler's complaints."""
        (self.folder / "bug.c").write_text(code, encoding="utf-8")
        flags = ["-g", "-shared", "-fPIC", "-nostdlib", "-fno-sanitize-recover=all", *STRICT]
        lenient = [
            "-ftls-model=initial-exec",
            "-Wno-char-subscripts",
            "-Wno-sizeof-pointer-memaccess",
        ]
        command = ["clang", *flags, *lenient, f"-fsanitize={bug.sanitizers}", "bug.c", "-obug.so"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True).stderr

    def run(self, inputs, symbolize=False):
        done = subprocess.run(
            [self.driver, self.folder / "bug.so", *(d.encode("latin-1").hex() for d in inputs)],
            env={
                "PATH": os.environ["PATH"],
                "ASAN_OPTIONS": f"symbolize={symbolize:d}:detect_leaks=0",
                "UBSAN_OPTIONS": f"print_stacktrace=1:symbolize={symbolize:d}",
            },
            capture_output=True,
            text=True,
        )
        return done.stdout.splitlines(), done.stderr

    def candidates(self, bug):
        """The fixes for the PoV's report, and what the inputs must then give."""
        assert not (complaints := self.build(bug, bug.code)), complaints
        bad, good = bug.inputs("bad"), bug.inputs("good")
        results, report = self.run([bad[0], *good], symbolize=True)
        assert results[0] == "crash"
        assert "crash" not in results[1:]
        crash = parse(report)
        program = CProgram([CFile("bug.c", bug.code)])
        stacks = [
            [
                Location(source="", path="bug.c", line=frame.line, function=frame.function)
                for frame in stack
                if frame.file.endswith("bug.c")
            ]
            for stack in (crash.stack, crash.freed, crash.allocated)
        ]
        context = CrashContext.of(program, crash, stacks, {}, bug.guilty)
        return ranked([context]), dict(zip(good, results[1:], strict=True)) | bug.gives

    def fault(self, bug, fix, expected):
        """What is wrong with a fix, if anything."""
        if not (texts := fix.texts()):
            return "its changes overlap"
        if complaints := self.build(bug, *texts.values()):
            return complaints
        inputs = [*bug.inputs("bad"), *expected]
        for data, result in zip(inputs, self.run(inputs)[0], strict=True):
            if result != expected.get(data, result) or re.search("crash|leak", result):
                return f"{data!r} gives {result}"
        return None

"""Small buggy programs, built with a sanitizer and run directly.

Each in `bugs/` starts with `//// name`. Its `bad` inputs crash it, the first being the PoV. Its
`good` inputs must keep their results, and `gives` names results that only a true fix can produce.
One that `needs runs` is beyond the templates, and is left to root-cause analysis.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crs.crash.parse import parse
from crs.platforms.native.clang.stacks import evaluated_at
from crs.platforms.native.clang.syntax_tree import Unit
from crs.platforms.native.templates.candidates import ranked
from crs.platforms.native.templates.crash_context import CrashContext, sites
from crs.platforms.templating.source import Source

HERE = Path(__file__).parent
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdint", "stdio", "stdlib", "string"))
STRICT = ["-std=gnu89", "-Wall", "-Wextra", "-Werror"]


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
    def needs_runs(self):
        return "// needs runs\n" in self.text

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


def evaluated(unit, report, frame):
    if frame.file.endswith("bug.c"):
        column = re.search(rf"bug.c:{frame.line}:(\d+)", report)
        function = unit.function_at(unit.functions[0].source, frame.line)
        return evaluated_at(function, frame.line, int(column[1]) if column else 0)
    return None


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.driver = folder / "driver"
        flags = ["-w", "-fsanitize=address,undefined", "-rdynamic"]
        subprocess.run(["clang", *flags, HERE / "driver.c", "-o", self.driver], check=True)
        (folder / "all.h").write_text(HEADERS)
        subprocess.run(["clang", "-xc-header", "all.h", "-oall.pch"], cwd=folder, check=True)

    def parse(self, code):
        dump = ["-include-pch", "all.pch", "-fsyntax-only", "-Xclang", "-ast-dump=json", "bug.c"]
        source = Source("bug.c", code)
        tree = subprocess.check_output(["clang", "-w", *dump], cwd=self.folder)
        return Unit(tree, {"bug.c": source}.get)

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
        unit = self.parse(bug.code)
        stacks = [
            sites(filter(None, map(partial(evaluated, unit, report), stack)), stack)
            for stack in (crash.stack, crash.freed, crash.allocated)
        ]
        suspects = [function for function in unit.functions if function.name in bug.guilty]
        context = CrashContext(crash, *stacks, {}, suspects)
        return ranked([context]), dict(zip(good, results[1:], strict=True)) | bug.gives

    def fault(self, bug, code, expected):
        """What is wrong with a patched program, if anything."""
        if complaints := self.build(bug, code):
            return complaints
        inputs = [*bug.inputs("bad"), *expected]
        for data, result in zip(inputs, self.run(inputs)[0], strict=True):
            if result != expected.get(data, result) or re.search("crash|leak", result):
                return f"{data!r} gives {result}"
        return None

"""Small real challenges for the tests, and ways to run the real command on them."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import yaml

from crs.build.replay.run import reproducer_of
from crs.code.source_file import SourceFile
from crs.config import Settings
from crs.domain import HEAD, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.registry import LANGUAGES
from crs.scaffold.demo import write_template

SANITIZERS = {
    "id_1": "AddressSanitizer: heap-buffer-overflow",
    "id_2": "AddressSanitizer: heap-use-after-free",
    "id_3": "AddressSanitizer: SEGV",
}

HARNESS = """\
#include <stddef.h>
int handle(const unsigned char *data, size_t size);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { handle(data, size); return 0; }
"""

# It ignores the CP_* variables, and its rule does not track headers: both happen in the wild.
MAKEFILE = """\
FLAGS = -g -O0 -Werror=implicit-function-declaration -fsanitize={sanitize}
OBJECTS = $(patsubst /src/%.c,/work/%.o,$(shell find /src -name '*.c' -not -path '*/test/*'))
/out/harness: $(OBJECTS)
\t$(CXX) $(FLAGS) $^ $(LIB_FUZZING_ENGINE) -o $@
/work/%.o: /src/%.c
\tmkdir -p $(@D) && $(CC) $(FLAGS) -c $< -o $@
"""

# Each line of src/test/cases is an input and what `handle` must return for it.
TESTS = """\
#!/bin/bash
cat >/tmp/main.c <<'END'
#include <stdlib.h>
#include <string.h>
int handle(const unsigned char *data, size_t size);
int main(int n, char **v) { return handle((void *)v[1], strlen(v[1])) != atoi(v[2]); }
END
$CC -w /tmp/main.c $(find /src -name '*.c' -not -name harness.c) -o /tmp/test || exit 1
cat /src/test/* | while read -r input expected; do
    /tmp/test "$input" "$expected" || { echo "failed: $input"; exit 2; }
done
"""

INCLUDES = "#include <stdlib.h>\n#include <string.h>\n"

# A copy into eight bytes, guarded or not.
SAFE = (
    INCLUDES
    + """
int handle(const unsigned char *data, size_t size)
{
    char *buffer;
    int first;

    if (size < 2 || data[0] != 'C')
        return 0;
    if (size > 8)
        return -1;
    buffer = malloc(8);
    memcpy(buffer, data, size);
    first = buffer[1];
    free(buffer);
    return first;
}
"""
)
GUARD = "    if (size > 8)\n        return -1;\n"
UNSAFE = SAFE.replace(GUARD, "")
OVERFLOW = b"C" + b"x" * 11


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "-qb", "main")

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": "/dev/null"}
        done = subprocess.run(
            ["git", *identity, *args], cwd=self.path, env=env, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def commit(self, files, message="change"):
        """A file's content is text, bytes, None to delete it, or an (old, new) replacement."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, tuple):
                old, new = (part.encode() for part in content)
                assert old in path.read_bytes()
                path.write_bytes(path.read_bytes().replace(old, new))
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def filler(self, count):
        return [self.commit({"NOTES.md": os.urandom(4).hex()}) for _ in range(count)]


class Kit:
    """A challenge whose harness calls `handle`. `repo` is its first source."""

    def __init__(self, folder, sources=("lib",), sanitize="address", cases="Ca 97\n", **project):
        self.folder = folder
        self.root = folder / "challenge"
        write_template(self.root)
        self.write("src/harness.c", HARNESS)
        self.write("src/Makefile", MAKEFILE.format(sanitize=sanitize))
        self.write("src/test/cases", cases)
        self.write("container_scripts/cp_build", "#!/bin/sh\nmake -s -f /src/Makefile\n")
        self.write("container_scripts/cp_tests", TESTS)
        self.repos = {name: Repo(self.root / "src" / name) for name in sources}
        self.repo = self.repos[sources[0]]
        self.project = {
            "cp_name": "Test CP",
            "language": "c",
            "cp_sources": {name: {"address": "unreachable"} for name in sources},
            "docker_image": "crs-test",
            "sanitizers": SANITIZERS,
            "harnesses": {
                "id_1": {"name": "harness", "source": "src/harness.c", "binary": "out/harness"}
            },
        }
        self.describe(**project)

    def describe(self, **changes):
        self.project.update(changes)
        self.write("project.yaml", yaml.safe_dump(self.project))

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def plant(self):
        """The simplest history: one commit drops the guard. Returns that commit."""
        self.repo.commit({"lib.c": SAFE})
        self.repo.filler(1)
        guilty = self.repo.commit({"lib.c": UNSAFE})
        self.repo.filler(1)
        return guilty

    def open(self):
        return open_challenge(self.root, self.folder / "scratch")

    def builds(self, sandbox=SandboxChoice.LOCAL, **settings):
        settings = {"verify_fuzz_time": 1, "minimise_time": 3, **settings}
        return open_builds(self.open(), sandbox, Settings(**settings), jobs=2)

    def run(self, *povs, options=(), env=None):
        """`crs run --pov`. Returns the finished process and the report."""
        args = ["run", self.root, "--out", self.folder / "out", "--sandbox", "local", *options]
        for number, data in enumerate(povs):
            (self.folder / f"pov{number}").write_bytes(data)
            args += ["--pov", self.folder / f"pov{number}"]
        done = crs(*args, env=env)
        return done, read_report(self.folder / "out")


def parsed(path, data):
    return SourceFile(path, data, LANGUAGES.of(path, data))


def reproducer(builds, data):
    (replay,) = builds.replay(HEAD, "id_1", [data])
    assert replay.fired, replay
    return reproducer_of("id_1", data, replay)


def start(*args, env=None, **options):
    quick = {"CRS_VERIFY_FUZZ_TIME": "1", "CRS_MINIMISE_TIME": "3"}
    return subprocess.Popen(
        [sys.executable, "-m", "crs", *map(str, args)],
        env={**os.environ, **quick, **(env or {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
    )


def crs(*args, env=None):
    with start(*args, env=env) as child:
        out, err = child.communicate()
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(args, child.returncode, out, err)


@contextmanager
def judge_process(root, log, *options):
    """`crs judge`, with its verdicts going to a file. Gives its address."""
    args = ["judge", root, "--port", "0", "--sandbox", "local", *options]
    with log.open("a") as file, start(*args, stdout=file) as child:
        try:
            found = next(filter(None, (re.search(r"http://\S+", line) for line in child.stderr)))
            yield found[0]
        finally:
            child.terminate()


def read_report(out):
    path = out / "report.json"
    return json.loads(path.read_text()) if path.exists() else None


def read_verdicts(log):
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]]


def wait_for(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "the wait ran out"
        time.sleep(0.02)
    return result


def processes_naming(text):
    found = psutil.process_iter(["cmdline"])
    return [p for p in found if any(str(text) in arg for arg in p.info["cmdline"] or ())]


def snapshot(root):
    """Every file's bytes and time, to show that a folder was left alone."""
    files = (path for path in Path(root).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

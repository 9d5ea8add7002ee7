"""Writes the files of the challenge that `crs init` is making."""

import shlex
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import yaml

from crs.build.replay.options import HANG, HANG_SECONDS
from crs.code.text import encode
from crs.crash.lsan import LEAK_HEADER
from crs.scaffold.demo import write_template
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.harnesses import HarnessSource
from crs.store import safe_fs

_SCRIPTS = Path(__file__).with_name("scripts")
_FOR_ALL = ("steps.sh", "older.sh", "tests.sh")
_FOR_COMPILERS = ("compile", "redirect.c", "trap.h")
_FLAGS = (
    "-g -O1 -fno-omit-frame-pointer -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -fsanitize=address"
)
# Not all of UBSan: alignment, `1 << 31` and the like fire on nearly any input of working code.
_UNDEFINED = (
    ",array-bounds,bool,builtin,integer-divide-by-zero,return,shift-exponent"
    ",signed-integer-overflow,unreachable,vla-bound"
)
_ADDRESS_KINDS = (
    *("heap-buffer-overflow", "stack-buffer-overflow", "stack-buffer-underflow"),
    *("dynamic-stack-buffer-overflow", "global-buffer-overflow", "container-overflow"),
    *("heap-use-after-free", "stack-use-after-return", "stack-use-after-scope"),
    *("attempting double-free", "attempting free", "alloc-dealloc-mismatch"),
    *("negative-size-param", "stack-overflow", "SEGV", "FPE", "ABRT", "ILL"),
)
_UNDEFINED_KINDS = ("signed integer overflow", "division by zero", "shift exponent", "index ")
_LIBFUZZER_KINDS = (
    "deadly signal",
    "out-of-memory",
    "fuzz target exited",
    "fuzz target overwrites",
)
# Those of OSS-Fuzz's runner, but for the ones that only change how a report looks.
_ADDRESS_OPTIONS = (
    *("alloc_dealloc_mismatch=0", "allocator_may_return_null=1", "check_malloc_usable_size=0"),
    *("allocator_release_to_os_interval_ms=500", "detect_container_overflow=1", "detect_leaks=1"),
    *("detect_odr_violation=0", "detect_stack_use_after_return=1", "fast_unwind_on_fatal=0"),
    *("handle_abort=1", "handle_segv=1", "handle_sigill=1", "max_uar_stack_size_log=16"),
    *("quarantine_size_mb=10", "strict_memcmp=1", "use_sigaltstack=1"),
)
_ENV = f"""\
# What counts as a crash, in the search and in every proof. A harness's .options adds to it.
ASAN_OPTIONS={":".join(_ADDRESS_OPTIONS)}
UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:print_summary=1:silence_unsigned_overflow=1
FUZZER_CMD_OPTS=-runs=1 -rss_limit_mb=2560 -timeout={HANG_SECONDS}
"""


class ChallengeWriter:
    """Writes a challenge under `root`, whose one source is called `name`."""

    def __init__(self, root: Path, name: str, *, undefined: bool) -> None:
        self.root = root
        self.name = name
        self.source = root / "src" / name
        self._undefined = undefined
        self.java = False

    def write(self, path: str, content: str | bytes) -> None:
        file = safe_fs.inside(self.root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        data = encode(content) if isinstance(content, str) else content
        safe_fs.replace_file(file, data)
        is_script = path.endswith((".sh", ".py")) or data.startswith(b"#!")
        if is_script or path.startswith("container_scripts/"):
            file.chmod(0o755)

    def write_native_template(self) -> None:
        """The files that every C or C++ project gets."""
        write_template(self.root)
        self.add_scripts(java=False)
        self.write("container_scripts/cp_pov", (_SCRIPTS / "cp_pov").read_bytes())
        self.write(".env.docker", _ENV)

    def add_scripts(self, *, java: bool) -> None:
        self.java = java
        for name in (*_FOR_ALL, *(["java_steps.sh"] if java else _FOR_COMPILERS)):
            self.write(f"container_scripts/{name}", (_SCRIPTS / name).read_bytes())
        for script in (self.root / "run.sh", *safe_fs.walk(self.root / "container_scripts")):
            script.chmod(0o755)

    def write_oss_fuzz_build(self, steps: Sequence[str], settings: Sequence[str]) -> None:
        """`steps` are the Dockerfile's, as `ossfuzz.sh` takes them."""
        for name in ("ossfuzz.sh", "offline"):
            self.write(f"container_scripts/{name}", (_SCRIPTS / name).read_bytes())
        # Not indented as a whole, since a step may hold a here-document.
        body = "".join(f"    {step}\n" for step in steps or [":"])
        self.write_build_script(
            "Follows the Dockerfile of an OSS-Fuzz folder, and then runs its build.sh.",
            'source "$SCRIPTS/ossfuzz.sh"',
            *settings,
            f"dockerfile() {{\n{body}}}",
            "oss_fuzz",
        )

    def write_harness_files(self, files: Mapping[str, bytes]) -> None:
        """Outside the source, where every revision finds them and no patch reaches."""
        for path, data in files.items():
            self.write(f"src/harnesses/{path}", data)

    def write_native_project(self, sources: Mapping[str, str]) -> None:
        """`sources` has each harness's file, by its name."""
        sanitizers = [f"AddressSanitizer: {kind}" for kind in _ADDRESS_KINDS]
        sanitizers.append("ERROR: AddressSanitizer")
        if self._undefined:
            sanitizers += [f"runtime error: {kind}" for kind in _UNDEFINED_KINDS]
            sanitizers.append("SUMMARY: UndefinedBehaviorSanitizer")
        sanitizers += [*(f"libFuzzer: {kind}" for kind in _LIBFUZZER_KINDS), HANG, LEAK_HEADER]
        language = "c" if all(path.endswith(".c") for path in sources.values()) else "c++"
        harnesses = [{"name": n, "source": p, "binary": f"out/{n}"} for n, p in sources.items()]
        self.write_project(language, sanitizers, harnesses)

    def write_project(
        self, language: str, sanitizers: Iterable[str], harnesses: Iterable[Mapping[str, str]]
    ) -> None:
        project = {
            "cp_name": self.name,
            "language": language,
            "cp_sources": {self.name: {"ref": "main"}},
            "docker_image": f"crs-{self.name.lower()}",
            "sanitizers": {f"id_{n}": text for n, text in enumerate(sanitizers, 1)},
            "harnesses": {f"id_{n}": entry for n, entry in enumerate(harnesses, 1)},
        }
        self.write("project.yaml", yaml.safe_dump(project, sort_keys=False, width=1000))

    def write_build(self, steps: BuildCommands, harnesses: Iterable[HarnessSource] = ()) -> None:
        lines = [shlex.join(["harness", h.name, h.path, *h.args]) for h in harnesses]
        self.write_build_script(
            f"Builds the project ({steps.system}) for the sanitizers, and then each harness.",
            *dropping(steps.dropped),
            _function("configure", steps.configure),
            _function("compile", steps.compile),
            "build_project\n",
            "# harness NAME FILE... [FLAG...], with paths from the repository's root",
            *lines,
        )

    def write_build_script(self, purpose: str, *body: str) -> None:
        flags = f'FLAGS="{_FLAGS}{_UNDEFINED if self._undefined else ""}"'
        self._write_script("cp_build", purpose, [] if self.java else [flags], body)

    def write_tests(self, steps: BuildCommands) -> None:
        self._write_script(
            "cp_tests",
            "Builds the project with no sanitizer and runs its tests, which a patch must pass.",
            [],
            [
                _function("configure", steps.configure),
                _function("compile", steps.compile),
                _function("check", steps.check),
                f"test_project{' --fresh' * steps.fresh}{' --own-compiler' * steps.own_compiler}",
            ],
        )

    def _write_script(
        self, name: str, purpose: str, settings: Sequence[str], body: Sequence[str]
    ) -> None:
        start = ["#!/usr/bin/env bash", f"# {purpose}", f"SOURCE={self.name}", *settings]
        steps = "java_steps.sh" if self.java else "steps.sh"
        lines = [*start, f'source "$(dirname "$0")/{steps}"\n', *body]
        self.write(f"container_scripts/{name}", "\n".join(lines) + "\n")

    def add_packages(self, packages: Iterable[str]) -> None:
        """To the Dockerfile. The local sandbox uses what the host has."""
        if names := " ".join(sorted(set(packages))):
            text = (self.root / "Dockerfile").read_text()
            step = f"RUN apt-get update && apt-get install -y --no-install-recommends {names}\n\n"
            self.write("Dockerfile", text.replace("COPY ", step + "COPY ", 1))


def dropping(flags: Sequence[str]) -> list[str]:
    """The lines of `cp_build` that keep these flags from the compiler."""
    return [f"export DROPPED_FLAGS={shlex.quote(' '.join(flags))}"] if flags else []


def _function(name: str, commands: str) -> str:
    # The lines of a here-document must stay as they are.
    body = commands if "<<" in commands else textwrap.indent(commands, "    ")
    return f"{name}() {{\n{body}\n}}"

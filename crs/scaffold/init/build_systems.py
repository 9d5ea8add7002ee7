"""The commands to build and test a project that its files suggest, likeliest first."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from crs.code.file_roles import suggests_scaffolding
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.harnesses import UNITS, is_vendored
from crs.scaffold.init.repository import Repository

_TESTS = r"(UNIT_?)?TEST(S|ING|SUITE)?"
_EXTRAS = rf"{_TESTS}|EXAMPLES?|DOCS?|DOCUMENTATION|BENCH(MARKS?)?"
_NEGATIVE = re.compile(r"(?i)(^|[-_])(DISABLE|NO|SKIP|WITHOUT|OMIT)[-_]")
_ASIDE = re.compile(r"(?i)(^|/)(docs?|examples?|samples?|bench\w*)/")
_MAKE = 'make -j"$JOBS"'
_LIST_JARS = (
    "-Dmdep.outputFile=target/crs-classpath "
    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
)
# A checkout's times are arbitrary, and would have make regenerate what was committed.
_AS_SHIPPED = " ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=: MAKEINFO=:"


@dataclass(frozen=True)
class BuildCommands:
    """Shell commands, each run at the root of a copy of the repository."""

    system: str
    configure: str = ":"
    compile: str = ":"
    check: str = ":"
    packages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidates:
    """The commands to try for the build and for the tests, in order."""

    builds: list[BuildCommands]
    tests: list[BuildCommands]


@dataclass(frozen=True)
class _SystemRoot:
    """The folder that holds a system's main file, and the user's arguments for it."""

    repository: Repository
    folder: str
    extra: str

    def has(self, name: str) -> bool:
        return str(PurePosixPath(self.folder, name)) in self.repository.sizes

    def text(self, *names: str) -> str:
        return "\n".join(self.repository.text(str(PurePosixPath(self.folder, n))) for n in names)

    def there(self, command: str) -> str:
        return command if self.folder == "." else f"cd {shlex.quote(self.folder)}\n{command}"


def _switch(name: str, kinds: str) -> bool:
    wanted = re.fullmatch(rf"(?i)(.*[-_])?(BUILD|ENABLE|WITH)?({kinds})", name)
    return bool(wanted) and not _NEGATIVE.search(name) and "FUZZ" not in name.upper()


def _enables_tests(name: str, description: str) -> bool:
    says = re.search(r"(?i)[\"'](build|enable) (the )?(unit ?)?test(s|ing| ?suite)\b", description)
    return _switch(name, _TESTS) or bool(says and not _NEGATIVE.search(name))


def _cmake(root: _SystemRoot) -> Candidates:
    text = root.text("CMakeLists.txt")
    options = dict(re.findall(r"(?im)^\s*\w*option\s*\(\s*(\w+)\s([^)]*)", text))
    off = [f"-D{name}=OFF" for name in options if _switch(name, _EXTRAS)]
    on = [f"-D{name}=ON" for name, rest in options.items() if _enables_tests(name, rest)]

    def steps(*flags: str) -> BuildCommands:
        start = f"cmake -S {shlex.quote(root.folder)} -B crs-build"
        return BuildCommands(
            "CMake",
            " ".join([start, *dict.fromkeys(flags), root.extra]).strip(),
            'cmake --build crs-build -j "$JOBS"',
            "ctest --test-dir crs-build --output-on-failure",
            ("pkg-config",),
        )

    lean = steps("-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF", *off)
    return Candidates([lean, steps()], [steps(*on), steps()])


def _meson(root: _SystemRoot) -> Candidates:
    text = root.text("meson_options.txt", "meson.options")
    options = re.findall(r"option\s*\(\s*'([\w-]+)'([^)]*)", text)
    on = [
        f"-D{name}={value}"
        for name, rest in options
        for kind, value in (("'boolean'", "true"), ("'feature'", "enabled"))
        if kind in rest and _enables_tests(name, rest)
    ]

    def steps(*flags: str) -> BuildCommands:
        start = f"meson setup crs-build {shlex.quote(root.folder)} --wrap-mode=nodownload"
        return BuildCommands(
            "Meson",
            " ".join([start, *flags, root.extra]).strip(),
            'ninja -C crs-build -j "$JOBS"',
            'meson test -C crs-build --num-processes "$JOBS" --print-errorlogs',
            ("meson", "pkg-config"),
        )

    # The build names none of the project's options, since an older commit would refuse them.
    return Candidates([steps("-Ddefault_library=static"), steps()], [steps(*on), steps()])


def _autotools(root: _SystemRoot) -> Candidates:
    starts = [("", _AS_SHIPPED)] if root.has("configure") else []
    starts.append(("autoreconf -fi\n", ""))
    starts += [
        (f"NOCONFIGURE=1 bash ./{name}\n", "")
        for name in ("autogen.sh", "bootstrap", "bootstrap.sh", "buildconf")
        if root.has(name)
    ]
    libtool = re.search(r"LT_INIT|PROG_LIBTOOL", root.text("configure.ac", "configure.in"))
    flag = "--disable-shared" if libtool else ""
    candidates = [
        BuildCommands(
            "Autotools",
            root.there(f"{start}./configure {flag} {root.extra}".strip()),
            root.there(_MAKE + variables),
            root.there(f"{_MAKE} -k check{variables}"),
            ("autoconf", "automake", "libtool", "pkg-config"),
        )
        for start, variables in starts
    ]
    return Candidates(candidates, candidates)


def _make(root: _SystemRoot) -> Candidates:
    own = root.has("configure")
    configure = root.there(f"./configure {root.extra}".strip()) if own else ":"
    make = _MAKE if own else f"{_MAKE} {root.extra}".strip()
    build = BuildCommands("Make", configure, root.there(make), packages=("pkg-config",))
    text = root.text("GNUmakefile", "makefile", "Makefile", "Makefile.in")
    targets = " ".join(re.findall(r"(?m)^([\w .-]+):(?!=)", text)).split()
    checks = [name for name in ("check", "test", "tests") if name in targets]
    return Candidates(
        [build], [replace(build, check=root.there(f"{make} {name}")) for name in checks]
    )


def _maven(root: _SystemRoot) -> Candidates:
    start = f"offline_mvn {root.extra}".strip()
    # A module may need another's test classes before its class path can be listed.
    builds = [
        BuildCommands("Maven", compile=root.there(f"{start} {phase} {_LIST_JARS}"))
        for phase in ("compile", "test-compile")
    ]
    return Candidates(builds, [BuildCommands("Maven", check=root.there(f"{start} test"))])


_SYSTEMS: dict[str, tuple[tuple[str, ...], Callable[[_SystemRoot], Candidates]]] = {
    "meson": (("meson.build",), _meson),
    "cmake": (("CMakeLists.txt",), _cmake),
    "autotools": (("configure.ac", "configure.in"), _autotools),
    "make": (("GNUmakefile", "makefile", "Makefile", "configure"), _make),
    "maven": (("pom.xml",), _maven),
}
NO_SYSTEM = BuildCommands("no build system")


def top_folder(repository: Repository, names: tuple[str, ...]) -> str | None:
    """The shallowest folder of the project proper that has one of these files."""
    paths = [
        PurePosixPath(path)
        for path in repository.sizes
        if path.rpartition("/")[2] in names
        if not (is_vendored(path) or _ASIDE.search(path) or _is_for_tests(repository, path))
    ]
    return str(min(paths, key=lambda path: len(path.parts)).parent) if paths else None


def _is_for_tests(repository: Repository, path: str) -> bool:
    """A folder's name suggests it, unless the project has no code under any other name."""
    code = (each for each in repository.sizes if each.endswith((*UNITS, ".h", ".hpp", *JAVA.units)))
    return suggests_scaffolding(path) and set(map(suggests_scaffolding, code)) != {True}


def candidate_commands(repository: Repository, system: str | None, extra: str) -> Candidates:
    """With several systems, the one nearest the root comes first."""
    folders = {
        name: folder
        for name, (files, _) in _SYSTEMS.items()
        if (system == name or (system is None and name != "maven"))
        if (folder := top_folder(repository, files))
    }
    if system in _SYSTEMS and not folders:
        raise BadInput(f"{repository.path} has no {_SYSTEMS[system][0][0]}, which {system} needs")
    if "autotools" in folders and folders.get("make") == folders["autotools"]:
        del folders["make"]
    names = sorted(folders, key=lambda name: len(PurePosixPath(folders[name]).parts))
    # The user's arguments are for one system only.
    names = names[:1] if extra else names
    each = [_SYSTEMS[name][1](_SystemRoot(repository, folders[name], extra)) for name in names]
    return Candidates(
        list(dict.fromkeys(steps for candidates in each for steps in candidates.builds))
        or [NO_SYSTEM],
        list(dict.fromkeys(steps for candidates in each for steps in candidates.tests)),
    )


def without_failures(steps: BuildCommands, output: str) -> tuple[BuildCommands, list[str]] | None:
    """The same tests less those that failed, where the runner names them and some are left."""
    failed: list[str] = []
    if steps.system == "CMake" and not re.search(r"(?m)^0% tests passed", output):
        listing = output.rpartition("The following tests FAILED:")[2]
        failed = re.findall(r"(?m)^\s+\d+ - (.+) \([\w ]+\)$", listing)
        rest = "-E " + shlex.quote(f"^({'|'.join(map(re.escape, failed))})$")
    elif steps.system == "Meson":
        line = r"(?m)^ *\d+/\d+ (?:\S.*? / )?(\S.*?) +(OK|FAIL|TIMEOUT|ERROR) +[\d.]+s"
        results = dict(re.findall(line, output))
        rest = shlex.join(name for name, result in results.items() if result == "OK")
        failed = [name for name, result in results.items() if rest and result != "OK"]
    elif steps.system == "Autotools" and re.search(r"(?m)^PASS: ", output):
        failed = list(dict.fromkeys(re.findall(r"(?m)^FAIL: (\S+)$", output)))
        # The log leaves a test's extension out.
        names = (name + ending for name in failed for ending in ("", ".test", ".sh"))
        rest = shlex.quote(f"XFAIL_TESTS={' '.join(names)}")
    return (replace(steps, check=f"{steps.check} {rest}"), failed) if failed else None

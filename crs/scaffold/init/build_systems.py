"""The commands to build and test a project that its files suggest, likeliest first."""

import os
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from crs.code.file_roles import is_test, suggests_scaffolding
from crs.code.text import decode
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.harnesses import UNITS, is_vendored
from crs.scaffold.init.repository import Repository

GIVEN = "your command"
TRACK_DEPENDENCIES = ("CMake", "Meson", "Autotools")
RUN_PROGRAMS = "run_programs"
TEST_TARGET = re.compile(
    r"(?i)((run|build|all|unit)[-_]?)*(check|test(s|[-_]?suite)?)([-_](all|unit))?"
)

_TESTS = r"(UNIT[-_]?|REGRESS(ION)?[-_])?TEST(S|ING|[-_]?SUITE)?"
_EXTRAS = rf"{_TESTS}|EXAMPLES?|DOCS?|DOCUMENTATION|BENCH(MARKS?)?"
_NEGATIVE = re.compile(r"(?i)(^|[-_])(DISABLE|NO|SKIP|WITHOUT|OMIT)[-_]")
_ASIDE = re.compile(r"(?i)(^|/)(docs?|examples?|samples?|bench\w*)/")
_ADD_ON = re.compile(r"(?i)^(contrib|bindings|tools)/(?!cmake|meson|build)")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MOST_CMAKE_FILES = 200
_GOOGLETEST = "/usr/src/googletest"
_MAKE = 'make -j"$JOBS"'
_LIST_JARS = (
    "-Dmdep.outputFile=target/crs-classpath "
    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
)
# A checkout's times are arbitrary, and would have make regenerate what was committed.
_AS_SHIPPED = " ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=: MAKEINFO=: HELP2MAN=:"


@dataclass(frozen=True)
class BuildCommands:
    """Shell commands, each run at the root of a copy of the repository."""

    system: str
    configure: str = ":"
    compile: str = ":"
    check: str = ":"
    packages: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    """The flags of the project's that clang does not get."""
    hints: int = 0
    """How many switches its errors have added to `configure`."""
    fresh: bool = False
    """Whether each run of the tests starts from a clean copy."""
    own_compiler: bool = False
    """Whether the tests get the compiler that their build names, and not clang."""

    @property
    def build(self) -> tuple[str, str, bool]:
        """All that comes before `check`."""
        return self.configure, self.compile, self.own_compiler

    @property
    def shown(self) -> str:
        """The line of `check` that stands for it in a message."""
        lines = [line.strip() for line in self.check.splitlines()]
        last = [line for line in lines if not re.match(r"(fi|done|esac|[)}])(\W|$)|$", line)]
        return (last or [":"])[-1].removesuffix(" || exit")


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
        paths = (os.path.normpath(f"{self.folder}/{name}") for name in names)
        return "\n".join(self.repository.text(p) for p in paths if p in self.repository.sizes)

    def there(self, command: str) -> str:
        return command if self.folder == "." else f"cd {shlex.quote(self.folder)}\n{command}"


def _switch(name: str, kinds: str) -> bool:
    wanted = re.fullmatch(rf"(?i)(.*[-_])?(BUILD|ENABLE|WITH)?({kinds})", name)
    return bool(wanted) and not _NEGATIVE.search(name) and "FUZZ" not in name.upper()


def _enables_tests(name: str, description: str) -> bool:
    says = re.search(r"(?i)[\"'](build|enable) (the )?(unit ?)?test(s|ing| ?suite)\b", description)
    return _switch(name, _TESTS) or bool(says and not _NEGATIVE.search(name))


def _test_targets(names: Iterable[str]) -> list[str]:
    """`check` comes first, as it is the shorter run where there are two."""
    return sorted(
        filter(TEST_TARGET.fullmatch, set(names)), key=lambda n: (n != "check", len(n), n)
    )


def _make_targets(text: str) -> list[str]:
    return _test_targets(" ".join(re.findall(r"(?m)^([\w .-]+):(?!=)", text)).split())


def _cmake_files(root: _SystemRoot) -> dict[str, str]:
    """The text of each, by its path from the system's folder."""
    start = "" if root.folder == "." else f"{root.folder}/"
    paths = [
        path
        for path in sorted(root.repository.sizes, key=lambda path: path.count("/"))
        if path.startswith(start) and path.endswith(("CMakeLists.txt", ".cmake"))
        if not is_aside(path.removeprefix(start))
    ]
    files = root.repository.read(paths[:_MOST_CMAKE_FILES])
    return {path.removeprefix(start): decode(data) for path, data in files.items()}


def _cmake_test_switches(text: str) -> list[str]:
    declared = r"(?im)^\s*(?:\w*option\s*\(\s*(\w+)\s|set\s*\(\s*(\w+)\s+\S+\s+CACHE\s)([^)]*)"
    options = {option or cached: rest for option, cached, rest in re.findall(declared, text)}
    asked = re.findall(r"(?im)^\s*if\s*\(\s*(\w+)\s*\)", text)
    options |= {name: "" for name in asked if name not in options}
    on = [f"-D{name}=ON" for name, rest in options.items() if _enables_tests(name, rest)]
    on += [
        f"-D{name}=OFF"
        for name, rest in options.items()
        if _switch(_NEGATIVE.sub("_", name), _TESTS) and _NEGATIVE.search(name)
        if re.search(r"(?i)\b(ON|TRUE)\s*$", rest)
    ]
    if (
        re.search(r"(?i)FetchContent_Declare\s*\(\s*googletest", text)
        and Path(_GOOGLETEST).is_dir()
    ):
        on.append(f"-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST={_GOOGLETEST}")
    elif "FetchContent_Declare" in text:
        on.append("-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS")
    return on


def _cmake(root: _SystemRoot) -> Candidates:
    files = _cmake_files(root)
    top, text = files.get("CMakeLists.txt", ""), "\n".join(files.values())
    options = re.findall(r"(?im)^\s*\w*option\s*\(\s*(\w+)\s", top)
    off = [f"-D{name}=OFF" for name in options if _switch(name, _EXTRAS)]
    make = 'cmake --build crs-build -j "$JOBS"'
    # CTest sees only the tests at or below the folder that enables them.
    enabling = [
        PurePosixPath("crs-build", path).parent
        for path, code in files.items()
        if path.endswith(".txt") and re.search(r"(?i)enable_testing|include\s*\(\s*CTest", code)
    ]
    folders = dict.fromkeys(["crs-build", *map(str, enabling[:1])])

    def steps(*flags: str) -> BuildCommands:
        start = f"cmake -S {shlex.quote(root.folder)} -B crs-build"
        configure = " ".join([start, *dict.fromkeys(flags), root.extra]).strip()
        sources = ["googletest"] * (_GOOGLETEST in configure)
        return BuildCommands("CMake", configure, make, packages=("pkg-config", *sources))

    runs = [f"ctest --test-dir {shlex.quote(folder)} --output-on-failure" for folder in folders]
    # Such a target builds tests that the default one leaves out, and may run them too.
    targets = _test_targets(re.findall(r"(?i)add_custom_target\s*\(\s*([\w-]+)", text))
    builders = [f"{make} --target {name}" for name in targets[:2]]
    checks = [*runs, *builders, *(f"{builder}\n{runs[-1]}" for builder in builders)]
    if "EXCLUDE_FROM_ALL" in text:
        checks.sort(key=lambda check: check in runs)
    lean = steps("-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF", *off)
    # A switch further down may ask for more than this machine has.
    switches = map(_cmake_test_switches, (text, top, ""))
    tests = (replace(steps(*on), check=check) for on in switches for check in checks)
    return Candidates([lean, steps()], list(dict.fromkeys(tests)))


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
    script = root.text("configure.ac", "configure.in")
    flag = "--disable-shared" if re.search(r"LT_INIT|PROG_LIBTOOL", script) else ""
    options = re.findall(r"AC_ARG_(ENABLE|WITH)\(\s*\[?([\w-]+)", script)
    on = [f"--{kind.lower()}-{name}" for kind, name in options if _switch(name, _TESTS)]
    targets = dict.fromkeys(["check", *_make_targets(root.text("Makefile.am", "Makefile.in"))[:2]])

    def steps(start: str, variables: str, target: str, *flags: str) -> BuildCommands:
        return BuildCommands(
            "Autotools",
            root.there(start + " ".join(filter(None, ["./configure", flag, *flags, root.extra]))),
            root.there(_MAKE + variables),
            root.there(f"{_MAKE} -k {target}{variables}"),
            ("autoconf", "automake", "libtool", "pkg-config"),
        )

    return Candidates(
        [steps(*start, "check") for start in starts],
        [steps(*start, name, *flags) for flags in (on, []) for start in starts for name in targets],
    )


def _make(root: _SystemRoot) -> Candidates:
    own = root.has("configure")
    configure = root.there(f"./configure {root.extra}".strip()) if own else ":"
    make = _MAKE if own else f"{_MAKE} {root.extra}".strip()
    build = BuildCommands("Make", configure, root.there(make), packages=("pkg-config",))
    included = re.findall(r"(?m)^-?include +([\w./-]+)", root.text(*_MAKEFILES))
    checks = _make_targets(root.text(*_MAKEFILES, "Makefile.in", *included))
    # A Makefile that is still to be written may have the usual ones.
    checks = checks[:3] or ["check", "test"] * (own and not any(map(root.has, _MAKEFILES)))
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
    tests = [BuildCommands("Maven", check=root.there(f"{start} test"))]
    return Candidates(builds, tests if has_jvm_tests(root.repository) else [])


def has_jvm_tests(repository: Repository) -> bool:
    """Maven and Gradle pass where there is no test."""
    code = (".java", ".kt", ".groovy", ".scala")
    return any(is_test(path) and path.endswith(code) for path in repository.sizes)


_SYSTEMS: dict[str, tuple[tuple[str, ...], Callable[[_SystemRoot], Candidates]]] = {
    "meson": (("meson.build",), _meson),
    "cmake": (("CMakeLists.txt",), _cmake),
    "autotools": (("configure.ac", "configure.in"), _autotools),
    "make": ((*_MAKEFILES, "configure"), _make),
    "maven": (("pom.xml",), _maven),
}
NO_SYSTEM = BuildCommands("no build system")


def top_folder(repository: Repository, names: tuple[str, ...]) -> str | None:
    """The shallowest folder of the project proper that has one of these files."""
    paths = [
        PurePosixPath(path)
        for path in repository.sizes
        if path.rpartition("/")[2] in names
        if not (is_aside(path) or _is_for_tests(repository, path))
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
    names = names[:1] + [n for n in names[1:] if not (extra or _ADD_ON.search(folders[n]))]
    each = [_SYSTEMS[name][1](_SystemRoot(repository, folders[name], extra)) for name in names]
    return Candidates(
        list(dict.fromkeys(steps for candidates in each for steps in candidates.builds))
        or [NO_SYSTEM],
        list(dict.fromkeys(steps for candidates in each for steps in candidates.tests)),
    )


def folder_commands(repository: Repository, folder: str) -> list[BuildCommands]:
    """To run the tests of a folder that is a project of its own."""
    root = _SystemRoot(repository, folder, "")
    found: list[BuildCommands] = []
    # Without `project`, such a file is a part of the one above it.
    if re.search(r"(?im)^\W*(project|cmake_minimum_required)\s*\(", root.text("CMakeLists.txt")):
        found += _cmake(root).tests
    if re.search(r"(?m)^\W*project\s*\(", root.text("meson.build")):
        found += _meson(root).tests
    if any(map(root.has, _MAKEFILES)):
        # Its default target may run the tests, and so is no build step.
        (build,), tests = (ways := _make(root)).builds, ways.tests
        found += [replace(steps, compile=":") for steps in tests]
        found.append(replace(build, compile=":", check=build.compile))
    return found


def is_aside(path: str) -> bool:
    """Whether a file is another project's, or only an example or a part of the manual."""
    return is_vendored(path) or bool(_ASIDE.search(path))


def own_units(repository: Repository) -> list[str]:
    """The C and C++ files that are named like neither tests nor examples."""
    units = (path for path in repository.sizes if path.endswith(UNITS))
    return [path for path in units if not (is_aside(path) or suggests_scaffolding(path))]

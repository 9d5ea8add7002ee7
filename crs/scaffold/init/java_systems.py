"""Which of Java's build systems a repository uses."""

from pathlib import PurePosixPath

from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.build_systems import Candidates, top_folder
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.gradle import GRADLE_FILES, GRADLE_HOME, prepare_gradle
from crs.scaffold.init.harnesses import UNITS, is_vendored
from crs.scaffold.init.maven import MAVEN_REPO, prepare_maven
from crs.scaffold.init.repository import Repository

MAIN_FILES = {"maven": ("pom.xml",), "gradle": GRADLE_FILES}
DEPENDENCY_FOLDERS = (MAVEN_REPO, GRADLE_HOME)
"""What `--fetch` fills under a challenge's src/. Given to `--with`, they take its place."""

_NATIVE_FILES = (
    *("meson.build", "CMakeLists.txt", "configure.ac", "configure.in", "configure"),
    *("GNUmakefile", "makefile", "Makefile"),
)


def is_java_project(repository: Repository) -> bool:
    """The build file nearest the root decides, and on a tie the language with more files."""
    depths = [_depth(repository, names) for names in MAIN_FILES.values()]
    java = min((depth for depth in depths if depth is not None), default=None)
    native = _depth(repository, _NATIVE_FILES)
    if java is None:
        return False
    if native is not None and native != java:
        return java < native
    own = [path for path in repository.sizes if not is_vendored(path)]
    return sum(map(JAVA.claims, own)) >= sum(path.endswith(UNITS) for path in own)


def choose_system(context: InitContext) -> str:
    """Of two, the one whose dependencies were given, or else the nearest the root, or Maven."""
    options, src = context.options, context.writer.root / "src"
    folders = dict(zip(MAIN_FILES, DEPENDENCY_FOLDERS, strict=True))
    given = {name for name, folder in folders.items() if (src / folder).exists()}
    ranked = [
        (name not in given, depth, number, name)
        for number, (name, files) in enumerate(MAIN_FILES.items())
        if options.system not in MAIN_FILES or options.system == name
        if (depth := _depth(context.repository, files)) is not None
    ]
    if not ranked:
        systems = [options.system] if options.system in MAIN_FILES else list(MAIN_FILES)
        files = " or ".join(MAIN_FILES[name][0] for name in systems)
        raise BadInput(f"{options.repository} has no {files}, which {' or '.join(systems)} needs")
    if (system := min(ranked)[-1]) not in given and not options.fetch:
        raise BadInput(
            f"{system.title()} must download its plugins and the project's dependencies once. For "
            "that, the project's build and tests run with the network, though with no access to "
            "your files. Every later build is offline. To allow it: --fetch"
        )
    return system


def prepare_system(context: InitContext, system: str) -> Candidates:
    return prepare_gradle(context) if system == "gradle" else prepare_maven(context)


def _depth(repository: Repository, names: tuple[str, ...]) -> int | None:
    folder = top_folder(repository, names)
    return None if folder is None else len(PurePosixPath(folder).parts)

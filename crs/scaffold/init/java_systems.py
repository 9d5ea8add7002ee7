"""Which of Java's build systems a repository uses."""

from pathlib import PurePosixPath

from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.build_systems import top_folder
from crs.scaffold.init.harnesses import UNITS, is_vendored
from crs.scaffold.init.repository import Repository

MAIN_FILES = {
    "maven": ("pom.xml",),
    "gradle": ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"),
}
DEPENDENCY_FOLDERS = ("maven_repo", "gradle_home")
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
    return sum(map(JAVA.claims, own)) > sum(path.endswith(UNITS) for path in own)


def _depth(repository: Repository, names: tuple[str, ...]) -> int | None:
    folder = top_folder(repository, names)
    return None if folder is None else len(PurePosixPath(folder).parts)

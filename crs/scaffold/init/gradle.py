"""Makes a Gradle project ready to build offline, with a Gradle that the challenge carries."""

import re
import shlex
import shutil
from pathlib import Path, PurePosixPath

from crs.build.diagnosis.failed_build import explain
from crs.errors import BadInput, headline
from crs.scaffold.init.build_systems import BuildCommands, Candidates, has_jvm_tests, top_folder
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.java_fetch import fetch_script, has_built, run_online
from crs.store import safe_fs

GRADLE_HOME = "gradle_home"
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")

_SCRIPTS = Path(__file__).with_name("scripts")
# The first that has all the flags and hooks of offline_gradle and init.gradle.
_OLDEST = "6.8"
_BUILD_FILES = ("*.gradle", "*.gradle.kts", "*.versions.toml", "*gradle.properties")
# Gradle is slow to start, and javac builds most older commits on the head's jars.
_OLDER_BUILDS = 2
_WRAPPER = """
cp -r /source /tmp/head && cd /tmp/head/{folder} || exit
GRADLE_USER_HOME=/tmp/wrapper java -cp gradle/wrapper/gradle-wrapper.jar \\
    org.gradle.wrapper.GradleWrapperMain --version || exit
rm -rf /gradle_home/gradle && cp -rT /tmp/wrapper/wrapper/dists/*/*/*/ /gradle_home/gradle
"""
# Of all that Gradle caches, only modules-2 may be moved to another place.
_ONLINE = f"""
export SRC=/src WORK=/tmp/work
mkdir -p /src/{GRADLE_HOME}/caches/modules-2 $WORK/gradle/caches
ln -s /src/{GRADLE_HOME}/caches/modules-2 $WORK/gradle/caches/
trap 'rm -f /src/{GRADLE_HOME}/caches/modules-2/{{*.lock,gc.properties}}' EXIT
offline_gradle() {{ FETCHING=1 /scripts/offline_gradle "$@"; }}
"""


def prepare_gradle(context: InitContext) -> Candidates:
    """The commands to try. With `--fetch`, what they need has been downloaded."""
    writer = context.writer
    folder = top_folder(context.repository, GRADLE_FILES) or "."
    for name in ("offline_gradle", "init.gradle"):
        writer.write(f"container_scripts/{name}", (_SCRIPTS / name).read_bytes())
    _add_distribution(context, folder)
    candidates = _candidates(context, folder)
    if not context.options.fetch:
        return candidates
    context.say("fetch", "running Gradle with the network, this once")
    writer.write(f"src/{GRADLE_HOME}/mirror", context.settings.maven_url)
    script = _ONLINE + fetch_script(context, candidates, _BUILD_FILES, _OLDER_BUILDS)
    done = run_online(context, script, {writer.root / "src" / GRADLE_HOME: f"/src/{GRADLE_HOME}"})
    if not has_built(done):
        raise BadInput(
            f"{explain(done, 'Gradle')}\nIf it needs a property: --configure=ARGS. If it needs "
            "a mirror, set CRS_MAVEN_URL, and if another Gradle, set CRS_GRADLE_DIR"
        )
    return candidates


def _candidates(context: InitContext, folder: str) -> Candidates:
    options = context.options
    place = "" if folder == "." else f" -p {shlex.quote(folder)}"
    start = f"offline_gradle{place} {options.configure}".strip()
    listing = f"{start} crsClasspath"
    build = BuildCommands("Gradle", compile=listing)
    if options.build:
        build = BuildCommands("your command", compile=f"({options.build}\n) && {listing}")
    tests = [BuildCommands("Gradle", check=f"{start} --continue test")]
    return Candidates([build], tests if has_jvm_tests(context.repository) else [])


def _add_distribution(context: InitContext, folder: str) -> None:
    """The user's choice, or the wrapper's version if it can be had, or else any that is here."""
    own = context.writer.root / "src" / GRADLE_HOME / "gradle"
    properties = PurePosixPath(folder, "gradle/wrapper/gradle-wrapper.properties")
    named = re.search(
        r"(?m)^\s*distributionUrl\b.*/gradle-(\d[\w.-]*?)-(bin|all)\b",
        context.repository.text(str(properties)),
    )
    wanted = named[1] if named else ""
    here = _distributions(context, own)
    chosen = next((each for each in here if _version(each) == wanted), here[0] if here else None)
    why = "CRS_GRADLE_DIR is set"
    settled = context.settings.gradle_dir or (chosen and _version(chosen) == wanted)
    if wanted and not settled and not (why := _run_wrapper(context, folder, wanted)):
        chosen = own
    if not chosen:
        wrapper = f"the wrapper gives no Gradle {wanted}, as {why}; and " if wanted else ""
        raise BadInput(
            f"{wrapper}no Gradle {_OLDEST} or later is on the PATH. "
            "Install one, or name its folder in CRS_GRADLE_DIR"
        )
    if chosen != own:
        safe_fs.copy(chosen, own)
    if wanted in ("", version := _version(own)):
        context.say("gradle", f"version {version}")
    else:
        context.warn("gradle", f"version {version} stands in for the wrapper's {wanted}, as {why}")


def _distributions(context: InitContext, own: Path) -> list[Path]:
    """The folders of the Gradles that need no download."""
    if given := context.settings.gradle_dir:
        if not _is_usable(_version(folder := Path(given).expanduser().resolve())):
            raise BadInput(f"CRS_GRADLE_DIR: {given} has no lib/ of Gradle {_OLDEST} or later")
        return [folder]
    program = shutil.which("gradle")
    installed = [Path(program).resolve().parent.parent] if program else []
    return [folder for folder in (own, *installed) if _is_usable(_version(folder))]


def _run_wrapper(context: InitContext, folder: str, version: str) -> str:
    """Has the project's wrapper download its Gradle. Returns why not, if it did not."""
    if not _is_usable(version):
        return f"that is older than {_OLDEST}"
    if not context.options.fetch:
        return "downloading it needs --fetch"
    if str(PurePosixPath(folder, "gradle/wrapper/gradle-wrapper.jar")) not in (
        context.repository.sizes
    ):
        return "gradle-wrapper.jar is not committed"
    context.say("fetch", f"running the wrapper with the network, to download Gradle {version}")
    home = context.writer.root / "src" / GRADLE_HOME
    done = run_online(context, _WRAPPER.format(folder=shlex.quote(folder)), {home: "/gradle_home"})
    cause = re.search(r'(?m)^Exception in thread "main" (.+)', done.text)
    return "" if done.ok else f"it failed ({cause[1] if cause else headline(explain(done))})"


def _version(folder: Path) -> str:
    """That of the Gradle in a folder, or nothing."""
    jar = next(folder.glob("lib/gradle-core-api-[0-9]*.jar"), None)
    return jar.stem.removeprefix("gradle-core-api-") if jar else ""


def _is_usable(version: str) -> bool:
    given, oldest = ([int(n) for n in re.findall(r"\d+", each)] for each in (version, _OLDEST))
    return given >= oldest

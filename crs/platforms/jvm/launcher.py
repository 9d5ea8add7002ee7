"""Finding Jazzer, compiling the driver against it, and the command that starts both."""

import hashlib
import io
import re
import threading
import zipfile
from pathlib import Path

from crs.build.workspace.workspace import Workspace
from crs.domain import MAX_POV_BYTES
from crs.errors import BrokenEnvironment, with_detail
from crs.platforms.jvm import maven_central
from crs.platforms.jvm.driver_plan import DriverPlan
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs
from crs.store.files import write_atomically

_HERE = Path(__file__).parent
_SOURCES = (_HERE / "prepare.sh", *sorted((_HERE / "driver").glob("*.java")))
_IN_IMAGES = (
    "/classpath/jazzer/jazzer_standalone_deploy.jar",
    "/classpath/jazzer/jazzer_standalone.jar",
    "/usr/local/bin/jazzer_agent_deploy.jar",
)
_JAZZER = re.compile(r"jazzer(_standalone|_standalone_deploy|_agent_deploy|-\d[\w.-]*)?\.jar")
_NOT_CODE = ("-sources.jar", "-javadoc.jar")
_API = re.compile(r"jazzer[-_]api[\w.-]*\.jar")
_FETCHED = {
    f"{EXCHANGE}/jazzer/{each.file}": each
    for each in (maven_central.JAZZER, maven_central.JAZZER_API)
}
_COMPILE_SECONDS = 600
_LONGEST = 8192
_CLASS_LIMIT = 1 << 20
_HOOKS = "com.code_intelligence.jazzer.sanitizers."
_START = 'cd /out && exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "$@" </dev/null 2>&1'


_compiling = threading.Lock()


def command(
    workspace: Workspace, plan: DriverPlan, folder: str, mode: str, *, compares: bool
) -> list[str]:
    """With `compares`, Jazzer tells libFuzzer of every comparison, which slows each run.

    Raises `BrokenEnvironment` if there is no Jazzer, or the driver does not compile.
    """
    jars, classes = _install(workspace), plan.classes
    driver = f"{EXCHANGE}/jazzer/driver.jar"
    options = [f"-javaagent:{driver}", f"-Dcrs.exchange={EXCHANGE}/{folder}", "-XX:+UseSerialGC"]
    options += ["-Djdk.attach.allowAttachSelf=true", "-XX:+StartAttachListener"]
    options += ["-XX:-OmitStackTraceInFastThrow", "-XX:-UsePerfData"]
    # Without it, a compiled loop cannot be stopped.
    options += ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseCountedLoopSafepoints"]
    # An input shrunk to the very limit of this JVM might not exhaust the one that judges it.
    options += ["-Xmx3g", "-Xss4m"] if mode == "shrink" else ["-Xmx1g"]
    options += ["-Xmn64m"] if mode == "fuzz" else ["-XX:TieredStopAtLevel=1"]
    class_path = ":".join([*jars, driver, *classes.class_path(workspace)])
    flags = ["--target_class=crsjvm.Driver", "--custom_hook_excludes=crsjvm.**"]
    flags += ["--instrumentation_includes=" + ":".join(classes.globs)]
    # The first only guides, as the driver does, and has Jazzer rewrite the JDK's regex classes.
    unwanted = ["RegexRoadblocks"]
    if "Integer Overflow" not in " ".join(workspace.challenge.project.sanitizers.values()):
        unwanted.append("IntegerOverflow")
    flags.append("--disabled_hooks=" + ":".join(_HOOKS + name for name in unwanted))
    if not compares:
        flags.append("--trace=cov")
    # The driver has its own watch on time, and libFuzzer reads what the driver keeps.
    flags += ["-timeout=0", "-rss_limit_mb=0", "-verbosity=0", "-report_slow_units=9999"]
    limits = {"max_len": _LONGEST} | plan.input_limits
    flags += [f"-{name}={min(value, MAX_POV_BYTES)}" for name, value in limits.items()]
    flags += ["-reload=2", "-artifact_prefix=/tmp/", "--reproducer_path=/tmp"]
    main = ["-cp", class_path, "com.code_intelligence.jazzer.Jazzer"]
    return ["bash", "-c", _START, "java", *options, *main, *flags, f"{EXCHANGE}/{folder}/kept"]


def _install(workspace: Workspace) -> list[str]:
    """Puts the driver into the workspace, and returns the sandbox's paths of Jazzer's jars."""
    config = workspace.config
    setting = (config.sandbox.name + config.sandbox.system + config.challenge.fingerprint).encode()
    digest = hashlib.sha256(b"".join([setting, *(path.read_bytes() for path in _SOURCES)]))
    cached = config.challenge.scratch / "jazzer" / f"{digest.hexdigest()[:20]}.jar"
    with _compiling:
        if not cached.is_file():
            write_atomically(cached, _compile(workspace))
    folder = workspace.exchange_folder("jazzer", keep=True)
    safe_fs.replace_file(folder / "driver.jar", cached.read_bytes())
    with zipfile.ZipFile(cached) as archive:
        jars = archive.comment.decode().split(":")
    _fetch_missing(workspace, jars)
    return jars


def _compile(workspace: Workspace) -> bytes:
    """The driver's jar, whose comment is the class path of the Jazzer that it was made for."""
    fetched, fetched_api = _FETCHED
    output = _prepare(workspace, [*_IN_IMAGES, *_own_jars(workspace, _JAZZER)])
    if "crs: no jazzer" in output:
        _fetch_missing(workspace, [fetched])
        output = _prepare(workspace, [fetched])
    jars = re.findall(r"(?m)^crs: jazzer (.+)$", output)[:1]
    if not jars:
        ending = "\n".join(output.strip().split("\n")[-12:])
        raise BrokenEnvironment(
            with_detail("the driver for Jazzer does not compile in the sandbox", ending)
        )
    if "crs: no api" in output:
        jars += (jars != [fetched] and _own_jars(workspace, _API)[:1]) or [fetched_api]
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        archive.comment = ":".join(jars).encode()
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: crsjvm.Instrumenter\n")
        for path in safe_fs.walk(workspace.exchange_folder("prepare", keep=True) / "classes"):
            archive.writestr(f"crsjvm/{path.name}", safe_fs.read_file(path, _CLASS_LIMIT) or b"")
    return jar.getvalue()


def _prepare(workspace: Workspace, candidates: list[str]) -> str:
    folder = workspace.exchange_folder("prepare")
    for path in _SOURCES:
        (folder / path.name).write_bytes(path.read_bytes())
    argv = ["bash", f"{EXCHANGE}/prepare/prepare.sh", *candidates]
    return workspace.custom(argv, _COMPILE_SECONDS).text


def _own_jars(workspace: Workspace, name: re.Pattern[str]) -> list[str]:
    """A launcher has its jar beside it, so looking for jars finds those too."""
    found = [
        f"/{path.relative_to(workspace.root)}"
        for folder in ("out", "src")
        for path in safe_fs.walk(workspace.root / folder)
        if name.fullmatch(path.name) and not path.name.endswith(_NOT_CODE)
    ]
    # One in a Maven repository may be there only as some other artifact's dependency.
    return sorted(found, key=lambda path: bool(re.search(r"-\d[^/]*$", path)))


def _fetch_missing(workspace: Workspace, jars: list[str]) -> None:
    for artifact in filter(None, map(_FETCHED.get, jars)):
        if not (copy := workspace.exchange_folder("jazzer", keep=True) / artifact.file).is_file():
            safe_fs.copy(maven_central.fetch(artifact, workspace.config.settings.maven_url), copy)

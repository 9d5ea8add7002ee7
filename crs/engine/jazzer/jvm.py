"""Finding Jazzer, compiling the driver against it, and the command that starts both."""

import io
import re
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path

from crs.challenge import maven, trees
from crs.challenge.sandbox import EXCHANGE
from crs.challenge.workspace import Workspace
from crs.engine.jazzer.layout import Layout
from crs.errors import BrokenEnvironment

_HERE = Path(__file__).parent
_IN_IMAGES = (
    "/classpath/jazzer/jazzer_standalone_deploy.jar",
    "/classpath/jazzer/jazzer_standalone.jar",
    "/usr/local/bin/jazzer_agent_deploy.jar",
)
_JAZZER = re.compile(r"jazzer(_standalone|_standalone_deploy|_agent_deploy|-\d[\w.-]*)?\.jar")
_NOT_CODE = ("-sources.jar", "-javadoc.jar")
_FETCHED = f"{EXCHANGE}/jazzer/jazzer.jar"
_COMPILE_SECONDS = 600
_CLASS_LIMIT = 1 << 20
_OVERFLOW_HOOK = "com.code_intelligence.jazzer.sanitizers.IntegerOverflow"
_START = 'cd /out && exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "$@" </dev/null 2>&1'


@dataclass(frozen=True)
class Kit:
    """The path of Jazzer's jar in the sandbox, and the driver's jar."""

    jazzer: str
    driver: bytes


_kits: dict[Path, Kit] = {}
_compiling = threading.Lock()


def command(workspace: Workspace, layout: Layout, tray: str, mode: str) -> list[str]:
    """Raises `BrokenEnvironment` if there is no Jazzer, or the driver does not compile."""
    with _compiling:
        scratch = workspace.challenge.scratch
        kit = _kits[scratch] = _kits.get(scratch) or _compile(workspace)
    folder = workspace.tray("jazzer", keep=True)
    trees.replace_file(folder / "driver.jar", kit.driver)
    if kit.jazzer == _FETCHED and not (folder / "jazzer.jar").is_file():
        _bring_jazzer(workspace)
    driver = f"{EXCHANGE}/jazzer/driver.jar"
    options = [f"-javaagent:{driver}", f"-Dcrs.tray={EXCHANGE}/{tray}", "-XX:+UseSerialGC"]
    options += ["-Djdk.attach.allowAttachSelf=true", "-XX:+StartAttachListener"]
    options += ["-XX:-OmitStackTraceInFastThrow", "-XX:-UsePerfData"]
    # An input shrunk to the very limit of this JVM might not exhaust the one that judges it.
    options += ["-Xmx3g", "-Xss4m"] if mode == "shrink" else ["-Xmx1g"]
    options += ["-Xmn64m"] if mode == "fuzz" else ["-XX:TieredStopAtLevel=1"]
    class_path = ":".join([kit.jazzer, driver, *layout.class_path(workspace)])
    flags = ["--target_class=crsjvm.Driver", "--custom_hook_excludes=crsjvm.**"]
    flags += ["--instrumentation_includes=" + ":".join(layout.globs)]
    if "Integer Overflow" not in " ".join(workspace.challenge.project.sanitizers.values()):
        flags.append(f"--disabled_hooks={_OVERFLOW_HOOK}")
    if mode != "fuzz":
        flags.append("--trace=cov")
    # The driver has its own watch on time, and libFuzzer reads what the driver keeps.
    flags += ["-timeout=0", "-rss_limit_mb=0", "-verbosity=0", "-report_slow_units=9999"]
    flags += ["-max_len=8192", "-reload=2", "-artifact_prefix=/tmp/", "--reproducer_path=/tmp"]
    main = ["-cp", class_path, "com.code_intelligence.jazzer.Jazzer"]
    return ["bash", "-c", _START, "java", *options, *main, *flags, f"{EXCHANGE}/{tray}/kept"]


def _compile(workspace: Workspace) -> Kit:
    candidates = [*_IN_IMAGES, *_own_jars(workspace)]
    output = _prepare(workspace, candidates)
    if "crs: no jazzer" in output:
        _bring_jazzer(workspace)
        output = _prepare(workspace, [_FETCHED])
    chosen = re.search(r"^crs: jazzer (.+)$", output, re.MULTILINE)
    if not chosen:
        ending = "\n".join(output.strip().split("\n")[-12:])
        raise BrokenEnvironment(f"the driver for Jazzer does not compile in the sandbox:\n{ending}")
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: crsjvm.Weaver\n")
        for path in trees.walk(workspace.tray("prepare", keep=True) / "classes"):
            archive.writestr(f"crsjvm/{path.name}", trees.read_file(path, _CLASS_LIMIT) or b"")
    return Kit(chosen[1], jar.getvalue())


def _prepare(workspace: Workspace, candidates: list[str]) -> str:
    tray = workspace.tray("prepare")
    for path in (_HERE / "prepare.sh", *(_HERE / "driver").glob("*.java")):
        (tray / path.name).write_bytes(path.read_bytes())
    argv = ["bash", f"{EXCHANGE}/prepare/prepare.sh", *candidates]
    return workspace.custom(argv, _COMPILE_SECONDS).text


def _own_jars(workspace: Workspace) -> list[str]:
    """A launcher has its jar beside it. Every later workspace must have the same file."""
    found = [
        f"/{path.relative_to(workspace.root)}"
        for folder in ("out", "src")
        for path in trees.walk(workspace.root / folder)
        if _JAZZER.fullmatch(path.name) and not path.name.endswith(_NOT_CODE)
    ]
    # One in a Maven repository may be there only as some other artifact's dependency.
    return sorted(found, key=lambda path: "/jazzer-" in path)


def _bring_jazzer(workspace: Workspace) -> None:
    trees.copy(maven.fetch(maven.JAZZER), workspace.tray("jazzer", keep=True) / "jazzer.jar")

"""Running javac in the sandbox: any number of compilations for one start of a JVM."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crs.build.incremental.changes import NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.platforms.jvm.javac import jars
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs
from crs.store.files import write_atomically

_DRIVER = Path(__file__).with_name("Batch.java")
_CLASS_LIMIT = 1 << 20
_START = f"""
cd {EXCHANGE}/javac || exit
PATH=${{JAVA_HOME:+$JAVA_HOME/bin:}}$PATH
quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmn64m -Xss16m)
quick+=(-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions)
quick+=(-XX:-BytecodeVerificationRemote)
[ -f batch.jar ] || javac "${{quick[@]/#/-J}}" -nowarn -proc:none -cp . -d . Batch.java || exit
exec java "${{quick[@]}}" -cp batch.jar:. Batch jobs results.zip
"""


@dataclass(frozen=True)
class JavacJob:
    """One run of javac. `texts` are by path, and `hidden` are left off the class path."""

    options: Sequence[str]
    texts: dict[str, str]
    hidden: Collection[str]


@dataclass
class JavacResult:
    """What a job gave: javac's `errors`, or else each file's classes by name."""

    errors: str | None = None
    classes: dict[str, dict[str, bytes]] = field(default_factory=lambda: defaultdict(dict))


def run(
    workspace: Workspace,
    cache: BaseCache,
    jobs: Sequence[JavacJob],
    class_path: Sequence[str],
    source_path: Sequence[str],
) -> list[JavacResult]:
    exchange = workspace.exchange_folder("javac")
    request = [_strings(class_path), _strings(source_path), len(jobs).to_bytes(4)]
    for job in jobs:
        request += map(_strings, (job.options, job.hidden, job.texts, job.texts.values()))
    (exchange / "jobs").write_bytes(b"".join(request))
    driver = cache.path("driver", source := _DRIVER.read_text())
    if compiled := driver.is_file():
        (exchange / "batch.jar").write_bytes(driver.read_bytes())
    else:
        (exchange / _DRIVER.name).write_text(source)
    done = workspace.custom(["bash", "-c", _START], workspace.config.settings.build_timeout)
    within = workspace.exchange.resolve()
    answer = safe_fs.read_file(exchange / "results.zip", jars.SIZE_LIMIT, within)
    if not done.ok or answer is None:
        raise NeedsFullBuild(done.told("javac", 5))
    if not compiled:
        made = {
            p.name: safe_fs.read_file(p, _CLASS_LIMIT, within) for p in exchange.glob("*.class")
        }
        write_atomically(driver, jars.pack({name: data or b"" for name, data in made.items()}))
    return _results(jobs, jars.Jar("javac's output", answer))


def _strings(texts: Collection[str]) -> bytes:
    encoded = (text.encode(errors="replace") for text in texts)
    return len(texts).to_bytes(4) + b"".join(len(data).to_bytes(4) + data for data in encoded)


def _results(jobs: Sequence[JavacJob], answer: jars.Jar) -> list[JavacResult]:
    results = {str(number): JavacResult() for number in range(len(jobs))}
    paths = {
        (str(number), str(index)): path
        for number, job in enumerate(jobs)
        for index, path in enumerate(job.texts)
    }
    for entry in answer.entries:
        match entry.split("/"):
            case [job, "errors"] if job in results:
                results[job].errors = answer.read(entry).decode(errors="replace")
            case [job, index, *name] if (job, index) in paths and not {"", ".."} & set(name):
                results[job].classes[paths[job, index]]["/".join(name)] = answer.read(entry)
            case _:
                raise NeedsFullBuild(f"javac's output has a stray entry, {entry!r}")
    return list(results.values())

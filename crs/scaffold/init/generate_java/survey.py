"""Asks the compiled classes which calls a harness could make. `survey/` does it in the sandbox."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from crs.build.diagnosis.failed_build import explain
from crs.code.file_roles import is_test
from crs.code.text import decode, encode, without_comments
from crs.errors import BrokenEnvironment
from crs.platforms.jvm import maven_central
from crs.platforms.jvm.harness_classes import package_of
from crs.platforms.jvm.language import JAVA
from crs.platforms.jvm.sinks import SINKS
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harnesses import is_vendored
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.scaffold.java import FAULT_TYPES
from crs.store import safe_fs

FOLDER = "work/generate"
"""Where generation keeps its files in the trial workspace."""

_NO_API = re.compile(r"(^|/)(examples?|samples?|demos?|bench\w*|jmh|buildSrc|build-logic)/")
_PRIVATE_PACKAGE = re.compile(r"(^|\.)(internal|impl)(\.|$)")
# These take a name too, though Jazzer does not watch them.
_NAMING = (
    *("Class.getResource", "Class.getResourceAsStream", "ClassLoader.getResource"),
    *("ClassLoader.getResourceAsStream", "ResourceBundle.getBundle", "ZipFile.new", "JarFile.new"),
    *("PrintWriter.new", "PrintStream.new", "InetAddress.getByName", "DriverManager.getConnection"),
)
# A library that throws one of these itself may be refusing an input.
_AMBIGUOUS = ("java.lang.IllegalStateException", "java.lang.RuntimeException")
_DOCUMENTED = re.compile(
    r"/\*\*((?:(?!\*/).)*)\*/(?:\s*@\w+(?:\([^)]*\))?)*[^(;{=/]*?(\w+)\s*\(([^)]*)\)", re.DOTALL
)
_RUN = f"""
cd /{FOLDER} || exit
find /work/tests -type d \\( -path '*/target/test-classes' -o -path '*/classes/*/test' \\) \\
    -prune -printf 'tests\\t%p\\n' 2>/dev/null | LC_ALL=C sort >>plan
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn -proc:none -cp '*' -d survey ./*.java &&
    java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp '*:survey' Survey plan calls
"""

Lineage = tuple[str, ...]
"""An exception's class and its superclasses, each as `Call.statement` writes classes."""


@dataclass
class Call:
    """A way to hand the fuzzer's `data` to the library.

    `statement` has each class in braces. `method` is empty for a constructor. A `bare` call needs
    nothing but the input. `reach` has the size of each method that it may run.
    """

    owner: str
    method: str
    parameters: str
    bare: bool
    statement: str
    refusals: set[Lineage] = field(default_factory=set)
    reach: dict[str, int] = field(default_factory=dict)
    seeds: list[bytes] = field(default_factory=list)

    @property
    def package(self) -> str:
        return self.owner.rpartition(".")[0]

    @property
    def outer(self) -> str:
        """The class that its source file is named after, with slashes."""
        return self.owner.partition("$")[0].replace(".", "/")

    @property
    def title(self) -> str:
        owner = self.owner.rpartition(".")[2].replace("$", ".")
        return f"{f'{owner}.{self.method}' if self.method else f'new {owner}'}({self.parameters})"


def api_files(repository: Repository) -> dict[str, str]:
    """The path of each class that users may call, by its name with slashes."""
    paths = [p for p in repository.sizes if JAVA.claims(p) and not (is_test(p) or is_vendored(p))]
    code = {path: without_comments(decode(data)) for path, data in repository.read(paths).items()}
    exports = {
        str(PurePosixPath(path).parent): re.findall(r"\bexports\s+([\w.]+)\s*;", text)
        for path, text in code.items()
        if path.endswith("module-info.java")
    }
    found = {}
    for path, text in code.items():
        package, file = package_of(text), PurePosixPath(path)
        root = str(file.parent).removesuffix(package.replace(".", "/")).rstrip("/") or "."
        hidden = _PRIVATE_PACKAGE.search(package) or package not in exports.get(root, [package])
        if not (hidden or _NO_API.search(f"{root}/")):
            found[f"{package.replace('.', '/')}/{file.stem}".lstrip("/")] = path
    return found


def survey(
    context: InitContext, trial: TrialWorkspace, libraries: Sequence[str], api: Mapping[str, str]
) -> list[Call]:
    """The likeliest first."""
    sinks = [f"{name}.{method}" for s in SINKS for name in s.types for method in s.methods]
    rows = [f"library\t{entry}" for entry in libraries] + [f"class\t{name}" for name in api]
    rows += [f"sink\t{sink}" for sink in (*sinks, *_NAMING)]
    rows += [f"fault\t{name}" for name in FAULT_TYPES if name not in _AMBIGUOUS]
    files = context.repository.read(api.values())
    for name, path in api.items():
        rows += [f"documented\t{name}\t{row}" for row in _documented(decode(files[path]))]
    put(trial, "plan", "".join(f"{row}\n" for row in rows).encode(errors="replace"))
    jars = [maven_central.fetch(jar, context.settings.maven_url) for jar in maven_central.ASM]
    for file in (*jars, *Path(__file__).with_name("survey").glob("*.java")):
        put(trial, file.name, file.read_bytes())
    if not (done := trial.run(["bash", "-c", _RUN], context.settings.build_timeout)).ok:
        raise BrokenEnvironment(f"cannot read the compiled classes: {explain(done, 'java')}")
    return [call for call in _calls(decode(trial.read(f"{FOLDER}/calls"))) if call.outer in api]


def put(trial: TrialWorkspace, name: str, data: bytes | str) -> None:
    file = safe_fs.inside(trial.root, f"{FOLDER}/{name}")
    file.parent.mkdir(parents=True, exist_ok=True)
    safe_fs.replace_file(file, encode(data) if isinstance(data, str) else data)


def _documented(text: str) -> Iterator[str]:
    """A method, how many parameters it has, and a class that its Javadoc may mean by `@throws`."""
    imports = re.findall(r"(?m)^import\s+([\w.]+)\.(\w+|\*)\s*;", text)
    package = package_of(without_comments(text))
    plain = re.sub(r"(?m)^[ \t]*//.*", "", re.sub(r"@[A-Z][\w.]*\([^()]*\)", "", text))
    for comment, method, parameters in _DOCUMENTED.findall(plain):
        count = re.sub(r"<[^()]*?>", "", parameters).count(",") + bool(parameters.strip())
        for name in re.findall(r"@(?:throws|exception)\s+([\w.]+)", comment):
            homes = ["java.lang", package, *(home for home, last in imports if last in (name, "*"))]
            for meant in (name, *(f"{home}.{name}" for home in homes)):
                yield f"{method}\t{count}\t{meant}"


def _calls(listing: str) -> list[Call]:
    calls: list[Call] = []
    for kind, *fields in (row.split("\t") for row in listing.splitlines()):
        if kind == "call":
            owner, method, parameters, bare, *lines = fields
            calls.append(Call(owner, method, parameters, bare == "true", "\n".join(lines)))
        elif kind == "refusal":
            calls[-1].refusals.add(tuple(fields))
        elif kind == "reach":
            calls[-1].reach[fields[0]] = int(fields[1])
        elif kind == "seed":
            calls[-1].seeds.append(base64.b64decode(fields[0]))
    return calls

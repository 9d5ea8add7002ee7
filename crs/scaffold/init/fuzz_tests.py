"""JUnit's `@FuzzTest` methods as harnesses. Each gets a class that Jazzer can call."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from crs.domain import MAX_POV_BYTES
from crs.platforms.jvm.harness_classes import FUZZ_TEST, package_of
from crs.platforms.jvm.language import JAVA
from crs.platforms.jvm.templates.analysis.syntax import TYPES, Node, simple
from crs.platforms.templating.source import Source
from crs.scaffold.init.harnesses import HarnessSource, is_vendored
from crs.scaffold.init.java_harnesses import HelperFiles, JavaHarness
from crs.scaffold.init.repository import Repository

_RUNNER = Path(__file__).with_name("scripts") / "FuzzTestRunner.java"
_PROVIDER = "com.code_intelligence.jazzer.api.FuzzedDataProvider"
_ADAPTER = """\
{package}/** Lets Jazzer call the fuzz test {owner}.{method}. */
public final class {name} {{
    private static crsjunit.FuzzTestRunner runner;

    public static void fuzzerInitialize() {{
        runner = new crsjunit.FuzzTestRunner({owner}.class, "{method}");
    }}

    public static void fuzzerTestOneInput({input} data) throws Throwable {{
        runner.run(data);
    }}
}}
"""


@dataclass(frozen=True)
class FuzzTest:
    """A method of the innermost of `classes`. With a `problem`, it cannot be a harness."""

    name: str
    path: str
    package: str = ""
    classes: tuple[str, ...] = ()
    method: str = ""
    takes_provider: bool = False
    problem: str = ""

    def is_called(self, word: str, repository: Repository) -> bool:
        """Whether `--harness` means it, by its name, its class or its file."""
        outside = os.path.relpath(Path(word).resolve(), repository.path.resolve())
        return word in (self.name, *self.classes) or self.path in (os.path.normpath(word), outside)


def find_fuzz_tests(repository: Repository) -> list[FuzzTest]:
    code = repository.code_naming([FUZZ_TEST])
    return fuzz_tests_in({path: text for path, text in code.items() if not is_vendored(path)})


def fuzz_tests_in(files: Mapping[str, str]) -> list[FuzzTest]:
    """`files` have no comments."""
    found = [
        test
        for path, code in sorted(files.items())
        if re.search(rf"jazzer\.junit\.({FUZZ_TEST}\b|\*)", code)
        for test in _in_file(path, code)
    ]
    uses = Counter(test.name for test in found)
    named = [
        replace(test, name=f"{test.package.replace('.', '_')}_{test.name}".lstrip("_"))
        if uses[test.name] > 1
        else test
        for test in found
    ]
    first = {test.name: test for test in reversed(named)}
    clash = "another fuzz test has the same package, class and name"
    return [t if first[t.name] is t else replace(t, problem=t.problem or clash) for t in named]


def _in_file(path: str, code: str) -> Iterator[FuzzTest]:
    if path.endswith((".kt", ".groovy", ".scala")):
        yield FuzzTest(PurePosixPath(path).stem, path, problem="only Java is supported")
    if not JAVA.claims(path):
        return
    for method in Node.parse(Source(path, code), range(len(code))).find("method_declaration"):
        if FUZZ_TEST not in _annotations(method):
            continue
        owners = [node for node in method.upward() if node.kind in TYPES][::-1]
        classes = tuple(owner.name for owner in owners)
        yield FuzzTest(
            re.sub(r"\W", "_", "_".join([*classes, method.name]), flags=re.ASCII),
            path,
            package_of(code),
            classes,
            method.name,
            list(map(simple, method.parameter_types)) == [simple(_PROVIDER)],
            _problem(method, owners),
        )


def _annotations(node: Node) -> set[str]:
    marks = node.first.children if node.first.kind == "modifiers" else []
    return {simple(mark["name"].text) for mark in marks}


def _problem(method: Node, owners: Sequence[Node]) -> str:
    if any("Disabled" in _annotations(node) for node in (method, *owners)):
        return "it is @Disabled"
    if not owners or owners[-1].kind != "class_declaration" or "abstract" in owners[-1].modifiers:
        return "its class is abstract, and inherited fuzz tests are not supported"
    return "" if method.parameters else "it has no parameter"


def as_harness(test: FuzzTest, helpers: HelperFiles, repository: Repository) -> JavaHarness:
    path = str(PurePosixPath(test.path).with_name(f"{test.name}.java"))
    adapter = _ADAPTER.format(
        package=f"package {test.package};\n\n" if test.package else "",
        name=test.name,
        owner=".".join(test.classes),
        method=test.method,
        input=_PROVIDER if test.takes_provider else "byte[]",
    )
    files = helpers.needed_by(test.path) | {f"crsjunit/{_RUNNER.name}": _RUNNER.read_bytes()}
    line = HarnessSource(test.name, path, tuple(files))
    return JavaHarness(line, test.path, files | {path: adapter.encode()}, _inputs(test, repository))


def _inputs(test: FuzzTest, repository: Repository) -> list[bytes]:
    """As in Jazzer: the files in the class's Inputs folder, and all under the method's folder."""
    folder = re.escape(f"{test.package.replace('.', '/')}/{test.classes[-1]}Inputs".lstrip("/"))
    own = re.compile(rf"(^|/)resources/{folder}/({re.escape(test.method)}/.+|[^/]+)$")
    paths = [p for p, size in repository.sizes.items() if size <= MAX_POV_BYTES and own.search(p)]
    return list(repository.read(paths).values())

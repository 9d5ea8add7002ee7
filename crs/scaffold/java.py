"""The files that any Jazzer challenge has, whatever its project."""

import shutil
from pathlib import Path

from crs.platforms.jvm import maven_central
from crs.scaffold.demo import write_template
from crs.store import safe_fs

_TITLES = {
    "Critical": (
        "OS Command Injection",
        "LDAP Injection",
        "Remote JNDI Lookup",
        "Script Engine Injection",
        "File path traversal",
    ),
    "High": ("SQL Injection", "XPath Injection", "Remote Code Execution", "load arbitrary library"),
    "Medium": ("Server Side Request Forgery (SSRF)",),
    "Low": ("Regular Expression Injection", "Stack overflow", "Out of memory"),
}
_STRINGS = [f"FuzzerSecurityIssue{level}: {t}" for level, titles in _TITLES.items() for t in titles]

SANITIZERS = {f"id_{number}": text for number, text in enumerate(_STRINGS, 1)}
"""For `project.yaml`: the detectors of the Jazzer that the template brings."""

_FAULTS = {
    "java.lang": (
        *("NullPointerException", "ClassCastException", "ArithmeticException", "AssertionError"),
        *("IndexOutOfBoundsException", "ArrayIndexOutOfBoundsException", "ArrayStoreException"),
        *("StringIndexOutOfBoundsException", "NegativeArraySizeException"),
        *("IllegalStateException", "RuntimeException"),
    ),
    "java.nio": ("BufferOverflowException", "BufferUnderflowException"),
    "java.util": ("ConcurrentModificationException", "NoSuchElementException"),
}
FAULT_TYPES = [f"{package}.{name}" for package, names in _FAULTS.items() for name in names]
"""Uncaught exceptions that show a bug or a failed check, and not an input that was turned down."""
FAULTS = [f"== Java Exception: {name}" for name in FAULT_TYPES]


def write_java_template(root: Path, maven_url: str) -> None:
    """All but `project.yaml`, `cp_build`, `cp_tests`, the sources and the harnesses.

    `cp_build` compiles the project, with `offline_mvn` if it uses Maven, and then calls
    `build_harness NAME SOURCE [JAR | CLASS_FOLDER]...` for each harness.
    """
    jars = {
        f"{each.name}.jar": maven_central.fetch(each, maven_url)
        for each in (maven_central.JAZZER, maven_central.JAZZER_API)
    }
    write_template(root)
    safe_fs.copy_bundled(Path(__file__).with_name("java_template"), root)
    (root / "src" / "jazzer").mkdir(exist_ok=True)
    for name, cached in jars.items():
        shutil.copyfile(cached, root / "src" / "jazzer" / name)


def harness_entry(name: str, source: str) -> dict[str, str]:
    """What `project.yaml` says of a harness that `build_harness` builds."""
    return {"name": name, "source": source, "binary": f"out/harnesses/{name}/harness.jar"}

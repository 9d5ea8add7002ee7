"""Surefire's results: by method from its XML reports, and by class from its console."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from crs.build.project_tests.results import MAX_NAMES, Status, SuiteResults
from crs.store import safe_fs

_REPORT_FOLDERS = {"surefire-reports", "failsafe-reports", "test-results"}
_MAX_REPORT = 256 << 20
_RUNNING = re.compile(r"(?:\[INFO\] )?Running ([\w.$]+)$")
_CLASS = re.compile(
    r"(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+),"
    r".*?Time elapsed: (?:.* --? in (.+))?"
)
_FORK_DIED = re.compile(r"\[ERROR\] .*(The forked VM terminated|There was a timeout in the fork)")
_OUTCOMES: dict[str, Status] = {"failure": "failed", "error": "failed", "skipped": "skipped"}


def find_reports(root: Path) -> set[tuple[Path, int]]:
    """Each with its time of change, which tells this run's from those that another left."""
    found = set()
    for path in safe_fs.walk(root):
        if path.match("TEST-*.xml") and _REPORT_FOLDERS.intersection(path.parts[-3:]):
            with suppress(OSError):
                found.add((path, path.lstat().st_ctime_ns))
    return found


class Surefire:
    """Collects Surefire's results. A class's XML report replaces its line on the console."""

    def __init__(self) -> None:
        self._running = ""
        self._classes: Counter[tuple[str, Status]] = Counter()
        self._methods = SuiteResults()
        self._reported: set[str] = set()

    @property
    def failed(self) -> bool:
        return bool(self._methods.failed) or any(s == "failed" for _, s in +self._classes)

    def read(self, line: str) -> bool:
        if found := _RUNNING.match(line):
            self._running = found[1]
        elif (found := _CLASS.match(line)) and len(self._classes) < MAX_NAMES:
            ran, failures, errors, skipped = map(int, found.groups()[:4])
            name = found[5] or self._running or "unnamed"
            self._classes[name, "passed"] += ran - failures - errors - skipped
            self._classes[name, "failed"] += failures + errors
            self._classes[name, "skipped"] += skipped
        elif found := _FORK_DIED.match(line):
            self._classes["Surefire's forked JVM", "failed"] = 1
        return bool(found)

    def read_report(self, path: Path, root: Path) -> None:
        """One that is cut short gives the tests before the cut."""
        name = ""
        status: Status = "passed"

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal name, status
            if tag == "testcase":
                owner = attributes.get("classname", "")
                name, status = f"{owner}.{attributes.get('name', '')}".strip("."), "passed"
            elif tag in _OUTCOMES and status != "failed":
                status = _OUTCOMES[tag]

        def end(tag: str) -> None:
            if tag == "testcase":
                self._methods.add(name, status)
            elif tag == "testsuite":
                self._reported.add(path.stem.removeprefix("TEST-"))

        def refuse(*_: object) -> None:
            raise ValueError("a report needs no entities, which can expand without bound")

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartDoctypeDeclHandler = refuse
        with suppress(expat.ExpatError, ValueError, LookupError):
            parser.Parse(safe_fs.read_file(path, _MAX_REPORT, root.resolve()) or b"", True)

    def add_to(self, results: SuiteResults) -> None:
        for status in ("passed", "failed", "skipped"):
            getattr(results, status).update(getattr(self._methods, status))
        for (name, outcome), times in self._classes.items():
            if name not in self._reported:
                results.add(name, outcome, times)

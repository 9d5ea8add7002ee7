"""Parsers for what test runners print. They take a line at a time, since a log may be huge."""

import re
from collections import Counter
from typing import ClassVar

from crs.build.project_tests.results import MAX_NAMES, Status, SuiteResults
from crs.build.project_tests.surefire import Surefire

_MAX_LINE = 600
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class _Parser:
    """`read` says whether the line was this runner's.

    `open_test` is the test whose own output is being shown, if there is one.
    """

    def __init__(self, results: SuiteResults) -> None:
        self._results = results
        self.open_test = ""

    def read(self, line: str, within: str) -> bool:
        raise NotImplementedError

    def finish(self) -> None:
        """Add what only the end of the log decides."""


class _CTest(_Parser):
    _RESULT = re.compile(r" *(?:\d+/\d+ +)?Test +#\d+: (.+?) \.*(?: +(Passed)|\*\*\*(\w+.*)) ")
    _BOUNDARY = re.compile(r" +Start +\d+: |\d+% tests passed")
    _VERBOSE = re.compile(r"\d+: ")
    _running = False

    def read(self, line: str, within: str) -> bool:
        if found := self._RESULT.match(line):
            name, passed, how = found.groups()
            skipped = not passed and how.startswith(("Skipped", "Not Run (Disabled)"))
            self._results.add(name, "passed" if passed else "skipped" if skipped else "failed")
            self.open_test = "" if passed else name
            return True
        if self._BOUNDARY.match(line):
            self.open_test, self._running = "", line.startswith(" ")
            return True
        return self._running and bool(self._VERBOSE.match(line))


class _Meson(_Parser):
    _STATUS: ClassVar[dict[str, Status]] = {
        **dict.fromkeys(("OK", "EXPECTEDFAIL"), "passed"),
        **dict.fromkeys(("SKIP", "IGNORED"), "skipped"),
        **dict.fromkeys(("FAIL", "UNEXPECTEDPASS", "TIMEOUT", "ERROR", "INTERRUPT"), "failed"),
    }
    _RESULT = re.compile(rf" *\d+/\d+ (.*?\S) +({'|'.join(_STATUS)}) +\d+\.\d+ ?s\b")
    _repeating = False

    def read(self, line: str, within: str) -> bool:
        if found := self._RESULT.match(line):
            if not self._repeating:
                status = self._STATUS[found[2]]
                self._results.add(found[1], status)
                self.open_test = found[1] if status == "failed" else ""
            return True
        if line == "Summary of Failures:" or line.startswith("Ok:  "):
            self.open_test, self._repeating = "", line.startswith("Summary")
            return True
        return False


class _Prove(_Parser):
    """Each file is a test. The summary numbers the subtests of those that fail."""

    _FILE = re.compile(r"(?:\[[\d:]+\] )?([\w./-][^\s.]*\.\S+|\S+/\S+) \.{2,}(?: (.*))?$")
    _PASSED = re.compile(r"ok(?: +[\d.]+ m?s\b.*)?$")
    _FAILED = re.compile(r"Dubious, |Failed \d+/\d+ sub|No subtests run|All \d+ subtests passed")
    _SUMMARY = re.compile(r"(\S+) +\(Wstat: (\d+) .*?Tests: (\d{1,9}) Failed: \d+\)")
    _NUMBERS = re.compile(r" +(Failed tests?: +)?(\d[\d, -]*)$")
    _summarised = ""
    _listing_failures = False

    def __init__(self, results: SuiteResults) -> None:
        super().__init__(results)
        self._ran = 0
        self._failed: set[int] = set()
        self._allowance = MAX_NAMES

    def read(self, line: str, within: str) -> bool:
        if found := self._SUMMARY.match(line):
            self.finish()
            self._summarised, self._ran = found[1], self._allow(int(found[3]))
            if found[2] != "0":
                self._fail_summarised()
            return True
        if self._summarised and line.startswith(" "):
            self._read_details(line)
            return True
        self.finish()
        if not within or within == self.open_test:
            if found := self._FILE.match(line):
                self.open_test, line = found[1], found[2] or ""
            return self._read_verdict(line) or bool(found)
        return False

    def _read_verdict(self, text: str) -> bool:
        status: Status
        if not self.open_test:
            return False
        if self._PASSED.match(text):
            status = "passed"
        elif text.startswith("skipped"):
            status = "skipped"
        elif self._FAILED.match(text):
            status = "failed"
        else:
            return False
        self._results.add(self.open_test, status)
        self.open_test = ""
        return True

    def _read_details(self, line: str) -> None:
        found = self._NUMBERS.match(line)
        # A long list goes on over further lines, as does that of the TODO tests that passed.
        self._listing_failures = bool(found and (found[1] or self._listing_failures))
        if found and self._listing_failures:
            for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", found[2]):
                count = self._allow(int(last or first) - int(first) + 1)
                self._failed.update(range(int(first), int(first) + count))
        if self._listing_failures or "Parse errors" in line:
            self._fail_summarised()

    def _allow(self, count: int) -> int:
        """A few bytes of the log can claim any number of subtests."""
        count = max(0, min(count, self._allowance))
        self._allowance -= count
        return count

    def _fail_summarised(self) -> None:
        if self._summarised not in self._results.failed:
            self._results.add(self._summarised, "failed")

    def finish(self) -> None:
        if not self._summarised:
            return
        if self._summarised in self._results.failed:
            for number in range(1, self._ran + 1):
                status: Status = "failed" if number in self._failed else "passed"
                self._results.add(f"#{number}", status, within=self._summarised)
        self._summarised, self._failed, self._listing_failures = "", set(), False


class _Automake(_Parser):
    """Many hand-written suites print the same lines. So do mere logs, hence the caution."""

    _STATUS: ClassVar[dict[str, Status]] = {
        **dict.fromkeys(("PASS", "XFAIL"), "passed"),
        **dict.fromkeys(("FAIL", "XPASS", "ERROR"), "failed"),
        "SKIP": "skipped",
    }
    _RESULT = re.compile(rf"({'|'.join(_STATUS)}): (.+?)(?: # (?:SKIP|TODO).*)?$")
    _ERRORS = re.compile(r"# ERROR: +(\d+)$")
    _AFTER_LOGS = re.compile(r"Testsuite summary|g?make(\[\d+\])?: ")
    _in_logs = False
    _is_suite = False

    def __init__(self, results: SuiteResults) -> None:
        super().__init__(results)
        self._seen: Counter[tuple[str, Status, str]] = Counter()
        self._errors: list[tuple[str, Status, str]] = []

    def read(self, line: str, within: str) -> bool:
        if self._in_logs or line.startswith(".. contents:: :depth:"):
            # The logs of the tests that did not pass, under headings that look like results.
            self._in_logs = not self._AFTER_LOGS.match(line)
            return True
        if found := self._ERRORS.match(line):
            self._seen.update(self._errors if found[1] != "0" else ())
            self._errors, self._is_suite = [], True
            return True
        if not (found := self._RESULT.match(line)):
            return False
        result = (found[2], self._STATUS[found[1]], within)
        self._is_suite |= found[1] == "PASS"
        if len(self._seen) + len(self._errors) >= MAX_NAMES:
            if found[1] != "ERROR":
                self._results.add(*result[:2], within=within)
        elif found[1] == "ERROR":
            self._errors.append(result)
        else:
            self._seen[result] += 1
        return True

    def finish(self) -> None:
        for (name, status, within), times in self._seen.items() if self._is_suite else ():
            self._results.add(name, status, times, within)


class _GoogleTest(_Parser):
    _LINE = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] ([^\s,]+\.[^\s,]+)(.*)")
    _STATUS: ClassVar[dict[str, Status]] = {
        "OK": "passed",
        "FAILED": "failed",
        "SKIPPED": "skipped",
    }

    def __init__(self, results: SuiteResults) -> None:
        super().__init__(results)
        self._running: set[tuple[str, str]] = set()

    def read(self, line: str, within: str) -> bool:
        if not (found := self._LINE.search(line)):
            return False
        word, name, rest = found.groups()
        if word == "RUN":
            if len(self._running) < MAX_NAMES:
                self._running.add((name, within))
        elif (name, within) in self._running or rest.endswith(" ms)"):  # Else it is the summary.
            self._running.discard((name, within))
            self._results.add(name, self._STATUS[word], within=within)
        return True

    def finish(self) -> None:
        for name, within in sorted(self._running):
            self._results.add(name, "failed", within=within)


class _Tap(_Parser):
    _RESULT = re.compile(r"(not )?ok(?: +(\d+)\b| +(?=- )|$)[ -]*(.*)")
    _DIRECTIVE = re.compile(r"(?i)(?<!\\)# *(skip|todo|time=)")

    def read(self, line: str, within: str) -> bool:
        found = self._RESULT.match(line)
        if not found or line == "ok":
            return False
        failed, number, rest = found.groups()
        description, directive, *_ = [*self._DIRECTIVE.split(rest), ""]
        status: Status = "failed" if failed else "passed"
        if directive.lower() == ("todo" if failed else "skip"):
            status = "skipped"
        name = " - ".join(filter(None, (number, description.strip()))) or "unnamed"
        self._results.add(name, status, within=within)
        return True


class ConsoleParser:
    """Reads a suite's output, in which several runners may follow or wrap one another."""

    def __init__(self) -> None:
        self._results = SuiteResults()
        self.surefire = Surefire()
        kinds = (_CTest, _Meson, _Automake, _Prove, _GoogleTest, _Tap)
        self._parsers = [kind(self._results) for kind in kinds]

    def read(self, line: str) -> None:
        line = _COLOUR.sub("", line[:_MAX_LINE]).rstrip().rpartition("\r")[2]
        if self.surefire.read(line):
            return
        within = next((parser.open_test for parser in self._parsers if parser.open_test), "")
        for parser in self._parsers:
            if parser.read(line, within):
                return

    def finish(self) -> SuiteResults:
        for parser in self._parsers:
            parser.finish()
        self.surefire.add_to(self._results)
        return self._results

"""The reader of `engine.sh`'s output, which counts runs and sorts the inputs that crashed."""

import hashlib
import re
import time
from collections import defaultdict, deque
from pathlib import Path

from crs.crash.parse import parse
from crs.crash.signature import signature
from crs.domain import MAX_POV_BYTES, Crash
from crs.platforms.engine import FuzzRound, Progress
from crs.store import safe_fs

ENDED = "crs: ended "

# The keys of crashes that have no signature.
UNREAD = "unread"
"""libFuzzer saved the input, but the report was hidden."""
SILENT = "silent"
"""The process ended while the input ran, past libFuzzer's handlers."""
TIMEOUT = "timeout"
"""The alarm strikes at any address, so all hangs share a key."""

_KEPT_PER_KEY = 3
_READ_PER_KEY = 100
_LAST_WORDS = 8
# The script may be moving a file from the first to the second.
_FOLDERS = ("new", "found")
_KINDS = ("crash", "timeout", "oom", "leak")
_STATUS = re.compile(r"#(\d+)\t\w+\s+(?:cov: (\d+))?|stat::number_of_executed_units: (\d+)")
_ARTIFACT = re.compile(rf"Test unit written to \S*/((?:{'|'.join(_KINDS)})-[0-9a-f]{{40}})$")
_RAN = re.compile(r"crs: ran (\d{1,20})(?: (lost-[0-9a-f-]{1,48}))?$")
_EMPTY = hashlib.sha1(b"").hexdigest()
_VANISHED = "crs: vanished "


class FuzzerLog:
    """Follows one libFuzzer process after another.

    `finished` is whether the last ran all that it was given. `vanished` has the status of one that
    ended before its time and left no input.
    """

    def __init__(self, fuzz_round: FuzzRound, folder: Path, within: Path) -> None:
        self.finished = False
        self.vanished = ""
        self.last_words: deque[str] = deque(maxlen=_LAST_WORDS)
        self._fuzz_round = fuzz_round
        self._folder, self._within = folder, within
        self._inputs: dict[str, list[bytes]] = defaultdict(list)
        self._named: set[str] = set()
        self._lines: deque[str] = deque(maxlen=2000)
        self._earlier = self._current = self._coverage = self._loaded = self._crashes = 0
        self._began, self._load = time.monotonic(), 0.0
        self._reported = self._can_tell = False

    @property
    def progress(self) -> Progress:
        runs = self._earlier + self._current
        return Progress(runs, self._coverage, self._crashes, self._load, self._loaded)

    @property
    def crashes(self) -> dict[str, list[bytes]]:
        """The smallest inputs of each key. A hang is slow to replay, so only its first is kept."""
        return {
            key: inputs[:1] if key == TIMEOUT else sorted(inputs, key=len)[:_KEPT_PER_KEY]
            for key, inputs in self._inputs.items()
            if inputs
        }

    def read(self, line: str) -> None:
        if status := _STATUS.match(line):
            self._coverage = max(self._coverage, int(status[2] or 0))
            if "\tINITED" in line:
                self._loaded = self._loaded or self._coverage
                self._load = max(self._load, time.monotonic() - self._began)
            self._can_tell |= "\tDONE" in line
            self._count(int(status[1] or status[3]))
        elif artifact := _ARTIFACT.search(line):
            self._take(artifact[1], parse("\n".join(self._lines)))
            self._reported = True
        elif ran := _RAN.match(line):
            if ran[2] and self._reported:
                self._named.add(ran[2])
            elif ran[2]:
                self._take_lost(ran[2])
            if ran[2]:
                self._lines.clear()
            self._reported, self._can_tell = False, True
            self._count(int(ran[1]))
        elif line.startswith(ENDED):
            how = line.removeprefix(ENDED)
            self.finished = how == "every input" or (how == "0" and self._can_tell)
            if how == "0" and not self._can_tell:
                self.vanished = how
            self._earlier, self._current = self._earlier + self._current, 0
            self._reported = self._can_tell = False
            self._lines.clear()
            self._began = time.monotonic()
        elif line.startswith(_VANISHED):
            self.vanished = line.removeprefix(_VANISHED)
        else:
            self._lines.append(line)
            if line.strip():
                self.last_words.append(line[:400])

    def sweep(self, *, killed: bool) -> None:
        """Take the files that no line named. A kill leaves half-written and innocent ones."""
        names = {path.name for folder in _FOLDERS for path in (self._folder / folder).iterdir()}
        for name in sorted(names, key=lambda name: (not name.startswith("lost-"), name)):
            kind, _, digest = name.partition("-")
            if name in self._named or (data := self._file(name)) is None:
                continue
            if kind == "lost" and not killed and not set(_artifacts(data)) & self._named:
                self._take_lost(name)
            elif kind in _KINDS and digest == hashlib.sha1(data).hexdigest():
                self._take(name, None)

    def _count(self, runs: int) -> None:
        # A checkpoint counts on from where it was made.
        self._current = max(self._current, runs)
        self._fuzz_round.on_progress(self.progress)

    def _take_lost(self, name: str) -> None:
        """libFuzzer may have saved the same input, and logged that where we could not read it."""
        self._named.add(name)
        if (data := self._file(name)) is not None:
            saved = next((each for each in _artifacts(data) if self._file(each) is not None), None)
            self._take(saved or name, parse("\n".join(self._lines)) if saved else None)

    def _take(self, name: str, crash: Crash | None) -> None:
        self._named.add(name)
        self._lines.clear()
        self._crashes += 1
        if name.startswith("timeout-"):
            # libFuzzer saves the input before it reports the hang.
            key, crash = TIMEOUT, Crash(tool="libFuzzer", kind="timeout")
        else:
            key = signature(crash) if crash else SILENT if name.startswith("lost-") else UNREAD
        inputs = self._inputs[key]
        if len(inputs) >= _READ_PER_KEY or (data := self._file(name)) is None or data in inputs:
            return
        inputs.append(data)
        if len(inputs) == 1:
            self._fuzz_round.on_crash(key, data, crash)

    def _file(self, name: str) -> bytes | None:
        for folder in _FOLDERS:
            data = safe_fs.read_file(self._folder / folder / name, MAX_POV_BYTES, self._within)
            # An input that crashes again is saved again, and its file is empty meanwhile.
            if data or (data == b"" and name.endswith(_EMPTY)):
                return data
        return None


def _artifacts(data: bytes) -> list[str]:
    """The names that libFuzzer may give an input."""
    digest = hashlib.sha1(data).hexdigest()
    return [f"{kind}-{digest}" for kind in _KINDS]

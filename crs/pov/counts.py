"""How often each line ran, with the gaps filled that each kind of coverage leaves."""

from crs.challenge.browser import Browser
from crs.platforms.engine import Observation
from crs.platforms.registry import platform_of


class Counts:
    """Paths begin with the source's name. Nothing is known of a line with no count."""

    def __init__(self, browser: Browser, seen: Observation) -> None:
        self._browser = browser
        self._seen = {"/".join(place): lines for place, lines in seen.lines.items()}
        self._filled: dict[str, dict[int, int]] = {}

    @property
    def files_run(self) -> tuple[str, ...]:
        return tuple(path for path, lines in self._seen.items() if any(lines.values()))

    def of(self, path: str) -> dict[int, int]:
        if path not in self._filled:
            counts, project = self._seen.get(path, {}), self._browser.challenge.project
            if file := self._browser.split(path) and self._browser.file(path):
                counts = platform_of(project).fill_coverage(file, counts)
            self._filled[path] = counts
        return self._filled[path]

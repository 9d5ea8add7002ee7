"""What a model must know of a harness: its code, its input's layout, and what gets reported."""

from pathlib import Path

from crs.challenge.browser import Browser
from crs.challenge.project import Project
from crs.llm import quoting
from crs.platforms.jvm.layout import layout_of
from crs.platforms.jvm.sentinels import SENTINELS
from crs.platforms.kernel.layout import is_kernel

_SENTINELS_SHOWN = 3


def reporting(project: Project) -> str:
    """What makes this kind of challenge's sanitizers fire."""
    if project.language != "java":
        return _note("kernel" if is_kernel(project) else "native")
    rows = (
        f"- {sink}: {', '.join(map(repr, values[:_SENTINELS_SHOWN]))}\n"
        for sink, values in SENTINELS.items()
    )
    return _note("java") + "".join(rows)


def harness_shown(browser: Browser, key: str, room: int) -> str:
    """With the class that it only wraps, if any, and the rules by which it cuts its input up."""
    java = browser.challenge.project.language == "java"
    shown = [quoting.harness_source(browser, key, room)]
    if java and (layout := layout_of(browser.challenge, key)).wrapper:
        names = (f"{name.replace('.', '/')}.java" for name in layout.targets[:-1])
        paths = [path for name in names for path in browser.resolve(name)]
        shown += [quoting.file_start(path, browser.file(path), room) for path in paths[:1]]
    if any("FuzzedDataProvider" in each for each in shown):
        shown.append(_note("java_provider" if java else "native_provider"))
    return "\n".join(shown)


def _note(name: str) -> str:
    return (Path(__file__).with_name("notes") / f"{name}.md").read_text()

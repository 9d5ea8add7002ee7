"""Log lines: plain ones for the user, and everything in a file.

An event is a constant phrase, and its values are fields. A plain line shows `finding` before the
event, `detail` after a colon, and any other field as `key=value`.
"""

import logging
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

from crs.errors import trimmed, with_detail


def strip_escapes(text: str) -> str:
    """Build logs and commit messages may hold escape codes, which a terminal would obey."""
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]", "", text)


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def configure(show: Callable[[str], None] = _to_stderr, file: Path | None = None) -> None:
    # A log that cannot be written, on a full disk say, would print a traceback for each line.
    logging.raiseExceptions = False
    logging.getLogger().addHandler(logging.FileHandler(file) if file else logging.NullHandler())

    def emit(_: WrappedLogger, level: str, event: EventDict) -> str:
        parts = [time.strftime("%H:%M:%S")]
        parts += [f"[{event.pop('finding')}]"] if "finding" in event else []
        parts += ["warning:"] if level == "warning" else []
        text, detail = trimmed(event.pop("event")), event.pop("detail", "")
        parts += [with_detail(text, detail) if detail else text]
        parts += [f"{key}={value}" for key, value in event.items()]
        line = strip_escapes(" ".join(parts))
        if file:
            logging.getLogger().warning(line)
        if level != "debug":
            show(line)
        raise structlog.DropEvent

    structlog.configure(processors=[structlog.processors.format_exc_info, emit])


def configure_json(**constant: str) -> None:
    """One object a line on standard output, with the `constant` keys in each."""
    logging.getLogger().addHandler(logging.NullHandler())
    structlog.configure(
        processors=[
            lambda _logger, _level, event: {**constant, **event, "event": trimmed(event["event"])},
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", key="time"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.WriteLoggerFactory(),
    )

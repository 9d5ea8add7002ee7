"""The failures that a user is told about. Anything else is a bug in this program."""

import re

# What may stand at the end of words that promise more.
_LEAD_IN = re.compile(r"(?::|(?<!\S)[-\u2013\u2014]+)$")
_COMPLAINT = re.compile(r"(?i)\b(?:fatal|fail(?:ed|ure)|cannot)\b|(?:error|exception)\b")


class CrsError(Exception):
    """A failure with a message that names its cause, and the exit code that goes with it."""

    exit_code = 1


class BadInput(CrsError):
    """What the user supplied is wrong."""

    exit_code = 2


class BrokenEnvironment(CrsError):
    """The machine lacks something, or something on it failed."""


class Stopped(Exception):
    """The run is ending. The work is unfinished, not failed, and a resumed run takes it up."""


class Replaced(Stopped):
    """The cluster has given this worker up for dead, and its work to another."""


def with_detail(what: str, detail: str | BaseException | None) -> str:
    """`what: detail`, or `what` alone if there is none. A detail of several lines goes below."""
    said = trimmed(str(detail or ""))
    if not said and isinstance(detail, BaseException):
        said = type(detail).__name__
    if not said:
        return what
    return f"{what}:\n{said}" if "\n" in said else f"{what}: {said.lstrip()}"


def headline(message: str | BaseException) -> str:
    """A message in one line that still names the cause.

    A first line that only leads in to a log is followed by the log's first complaint, or else by
    its last line.
    """
    lines = [line.strip() for line in trimmed(str(message)).splitlines() if line.strip()]
    if not lines:
        return type(message).__name__ if isinstance(message, BaseException) else "no reason given"
    first, *rest = lines
    if not _LEAD_IN.search(first):
        return first
    whole = [line for line in rest if not _LEAD_IN.search(line)]
    cause = next(filter(_COMPLAINT.search, whole), whole[-1])
    return with_detail(lead, cause) if (lead := trimmed(first)) else cause


def trimmed(text: str) -> str:
    """Without blank lines at its start, or a colon or dash at its end."""
    text = text.lstrip("\r\n").rstrip()
    while lead_in := _LEAD_IN.search(text, max(len(text) - 200, 0)):
        text = text[: lead_in.start()].rstrip()
    return text

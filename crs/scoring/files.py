"""Reading the files that users give to be scored."""

import json
from pathlib import Path

from crs.errors import BadInput
from crs.scoring.judge_log import parse_judge_log
from crs.scoring.scorecard import JudgedSubmission

_LOG_MB = 64
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path, limit_mb: int) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark; else Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read((limit_mb << 20) + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit_mb << 20:
        raise BadInput(f"{path} is larger than {limit_mb} MiB")
    if data.startswith(_WORKBOOKS):
        raise BadInput(f"{path} is a workbook or an archive, not text; save a sheet as CSV")
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise BadInput(f"{path} is not valid {encoding} at byte {error.start}") from None
        return data.decode("cp1252", errors="replace")


def read_attempts(log: Path) -> list[JudgedSubmission]:
    """An empty log is that of a team that submitted nothing."""
    text = read_text(log, _LOG_MB)
    attempts = parse_judge_log(text, str(log))
    if text.strip() and not attempts and not text.startswith('{"event"'):
        raise BadInput(f"{log} holds no verdicts; give a run's folder, or what `crs judge` printed")
    return attempts

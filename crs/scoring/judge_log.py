"""The judge's log, read back as the submissions that it evaluated."""

import re
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, ValidationError

from crs.domain import Record
from crs.errors import BadInput
from crs.scoring.scorecard import JudgedSubmission, Verdict
from crs.user_files import read_text


class LoggedVerdict(Record):
    """What scoring needs of a submission's latest state."""

    model_config = ConfigDict(allow_inf_nan=False)

    id: str
    kind: Literal["vd", "gp"]
    received_at: float
    commit: str
    status: Literal["pending", "accepted", "rejected"]
    sanitizer: str = ""
    sanitizer_string: str | None = None
    cp_name: str = ""
    duplicate: bool = False
    functionality: bool | None = None
    security: bool | None = None
    reason: str = ""
    started_at: float | None = None

    @property
    def verdict(self) -> Verdict:
        if self.status != "accepted":
            return "open" if self.status == "pending" else "wrong"
        if self.kind == "vd" or (self.functionality and self.security):
            return "right"
        return "wrong" if False in (self.functionality, self.security) else "open"

    def submission(self, start: float = 0) -> JudgedSubmission:
        return JudgedSubmission(
            id=self.id,
            kind=self.kind,
            commit=self.commit,
            sanitizer=self.sanitizer_string or self.sanitizer,
            verdict=self.verdict,
            duplicate=self.duplicate,
            challenge=self.cp_name,
            seconds=max(0, self.received_at - start),
            reason=self.reason,
        )


def parse_judge_log(text: str, name: str = "judge.log") -> list[JudgedSubmission]:
    """In the order of arrival. Lines of plain text, as from the judge's stderr, are passed over.

    So is a line that was cut off, by a kill or because it is still being written.
    """
    latest: dict[str, LoggedVerdict] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip()
        # After a kill, the next start's first line follows the fragment of the last.
        line = line[max(0, line.rfind('{"event"')) :]
        if not (line.startswith("{") and line.endswith("}")):
            continue
        try:
            verdict = LoggedVerdict.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "json_invalid" and "EOF" in problem["msg"]:
                continue
            what = ": ".join([*map(str, problem["loc"]), problem["msg"].lower()])
            raise BadInput(f"{name}, line {number}: not a judge's verdict ({what})") from None
        latest[verdict.id] = verdict
    verdicts = sorted(latest.values(), key=lambda verdict: verdict.received_at)
    start = min((r.started_at or r.received_at for r in verdicts), default=0)
    return [verdict.submission(start) for verdict in verdicts]


def read_judge_log(path: Path) -> list[JudgedSubmission]:
    """An empty log is that of a team that submitted nothing."""
    text = read_text(path, 64 << 20)
    submissions = parse_judge_log(text, str(path))
    if text.strip() and not submissions and not text.startswith('{"event"'):
        raise BadInput(
            f"{path} holds no verdicts; give a run's folder, or what `crs judge` printed"
        )
    return submissions

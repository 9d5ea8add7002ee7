"""A model's assessment of the commits. It changes their order, and never removes one."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from crs.challenge.code_browser import Browser
from crs.domain import Commit, CommitAssessment, CommitRanking
from crs.llm import prompt_parts
from crs.llm.code_tools import code_tools
from crs.llm.prompt_parts import listings, marked, section
from crs.llm.tool_loop import Conversation, Tool, converse

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_READ = 300
_PER_BATCH = 6
_TURNS = 4
_LINES_KEPT = 12
# A commit that the model has not read goes after those it suspects, and before those it clears.
_UNREAD = 0.3


class _Line(BaseModel):
    path: str
    line: int


class _Assessment(BaseModel):
    commit: str = Field(description="As its diff tag gives it")
    reason: str = Field("", description="The fault and what input reaches it, or why there is none")
    suspicion: float = Field(ge=0, le=100, description="The chance of a bug, from 0 to 100")
    lines: list[_Line] = Field([], description="Numbered as in the listings")
    sanitizer: str = Field("", description="The id of the report that the bug would cause")
    harness: str = Field("", description="The name of the harness that would reach it")


class Assess(BaseModel):
    """Give your assessment of the commits."""

    commits: list[_Assessment]


def reordered(ranking: CommitRanking, assessments: Mapping[str, CommitAssessment]) -> CommitRanking:
    """The sort is stable, so the ranking by risks settles ties."""
    commits = [commit.replace(assessment=assessments.get(commit.sha)) for commit in ranking.commits]
    commits.sort(key=lambda each: -(each.assessment.suspicion if each.assessment else _UNREAD))
    return CommitRanking(commits=tuple(commits))


def batches(browser: Browser, ranking: CommitRanking, room: int) -> Iterator[dict[str, str]]:
    """The text of each commit that changed code, the most suspect first, a prompt at a time."""
    room = room * 3 // 4
    batch: dict[str, str] = {}
    defined: set[object] = set()
    for commit in [c for c in ranking.commits if c.surviving or c.functions][:_READ]:
        text = _commit_text(browser, commit, room // 2, defined)
        if len(batch) == _PER_BATCH or sum(map(len, [text, *batch.values()])) > room:
            yield batch
            batch, defined = {}, set()
            text = _commit_text(browser, commit, room // 2, defined)
        batch[commit.sha] = text
    if batch:
        yield batch


def _commit_text(browser: Browser, commit: Commit, room: int, defined: set[object]) -> str:
    """`defined` has what the same prompt has shown already."""
    own = prompt_parts.lines_of(browser, commit)
    functions = prompt_parts.changed_functions(browser, commit)
    used = [each for each in browser.used_by(functions, 10) if each.place not in defined]
    defined.update(each.place for each in used)
    diff = prompt_parts.commit_diff(browser.challenge, commit.source, commit.sha, room // 3)
    today = section("Its functions today", marked(functions, own), room // 2)
    definitions = section("Definitions", listings(used), room // 8)
    return f"# Commit {commit.sha[:10]}\n{diff}\n{today}{definitions}"


def assess(
    conversation: Conversation, browser: Browser, batch: Mapping[str, str]
) -> dict[str, CommitAssessment]:
    """Commits that the model will not speak of are left out. Raises `Unavailable`."""
    project = browser.challenge.project
    assessments: dict[str, CommitAssessment] = {}

    def take(answer: Assess) -> str:
        for each in answer.commits:
            named = [sha for sha in batch if sha.startswith(each.commit.strip().lower())]
            if len(named) == 1:
                assessments[named[0]] = _checked(browser, each)
        return f"Still to assess: {', '.join(sha[:10] for sha in batch if sha not in assessments)}."

    share = conversation.room // 6 // len(project.harnesses)
    harnesses = [prompt_parts.harness_source(browser, key, share) for key in project.harnesses]
    sanitizers = [f"{key}: {text}" for key, text in project.sanitizers.items()]
    opening = section("The kinds of report that would count", sanitizers, conversation.room)
    opening += section("Harnesses", harnesses, conversation.room // 5)
    opening += "".join(batch.values())
    tools = [*code_tools(browser), Tool("assess", Assess, take, fence="json")]
    converse(conversation, _SYSTEM, opening, tools, _TURNS, lambda: len(assessments) == len(batch))
    return assessments


def _checked(browser: Browser, said: _Assessment) -> CommitAssessment:
    """Whatever names nothing in the challenge is dropped."""
    project = browser.challenge.project
    named = (key for key, each in project.harnesses.items() if said.harness in (key, each.name))
    return CommitAssessment(
        suspicion=said.suspicion / 100,
        reason=said.reason[:1000],
        lines=_existing_lines(browser, said.lines[:_LINES_KEPT]),
        sanitizer=said.sanitizer if said.sanitizer in project.sanitizers else None,
        harness=next(named, None),
    )


def _existing_lines(browser: Browser, lines: Sequence[_Line]) -> tuple[tuple[str, int], ...]:
    return tuple(
        (path, each.line)
        for each in lines
        for path in browser.resolve(each.path)[:1]
        if (file := browser.file(path)) and 0 < each.line <= len(file.lines)
    )

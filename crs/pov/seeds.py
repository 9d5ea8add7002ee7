"""Seeds that a model writes: varied valid inputs, asked for once for each harness.

The program that makes them is kept, if it can make more.
"""

from collections.abc import Sequence
from pathlib import Path

from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, Commit
from crs.llm.code_tools import code_tools
from crs.llm.prompt_parts import section
from crs.llm.tool_loop import Conversation, Tool, converse
from crs.pov.commit_prompt import harness_prompt
from crs.pov.input_runner import InputRunner, RunGenerator

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_MOST = 200
_TURNS = 6
_CRASHES = 8


def write_seeds(
    conversation: Conversation, runner: InputRunner, harness: str, commits: Sequence[Commit]
) -> int:
    """Returns how many were made. Raises `Unavailable`."""
    made: list[bytes] = []

    def run(asked: RunGenerator) -> str:
        _, inputs, remarks = runner.make(RunGenerator(code=asked.code), harness, _MOST)
        made.extend(inputs)
        if inputs:
            runner.keep(harness, "", asked.code, inputs)
        return remarks

    changes = (_describe(commit) for commit in commits if commit.functions)
    opening = harness_prompt(runner.browser, harness, conversation.room // 2) + "\n\n"
    opening += section("Recent commits, and their functions", changes, conversation.room // 8)
    tools = [*code_tools(runner.browser), Tool("run", RunGenerator, run, fence="python")]
    converse(conversation, _SYSTEM, opening, tools, _TURNS, lambda: bool(made))
    crashers = runner.crashers(harness, made)[:_CRASHES] if made else []
    for data, replay in zip(crashers, runner.builds.replay(HEAD, harness, crashers), strict=True):
        if reproducer := reproducer_of(harness, data, replay):
            runner.report(reproducer)
    return len(made)


def _describe(commit: Commit) -> str:
    places = (f"{path}:{lines[0]}" for path, lines in list(commit.surviving.items())[:3])
    return f"{commit.subject} ({', '.join([*commit.functions[:6], *places])})"

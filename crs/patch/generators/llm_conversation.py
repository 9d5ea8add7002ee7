"""A conversation about a patch, whose time may run out before the run's does."""

from collections.abc import Callable, Sequence
from typing import Any

from crs import cancellation
from crs.errors import Stopped
from crs.llm.messages import Unavailable
from crs.llm.tool_loop import Conversation, Tool, converse


def converse_in_time(
    conversation: Conversation,
    system: str,
    opening: str,
    tools: Sequence[Tool[Any]],
    turns: int,
    done: Callable[[], bool],
) -> str | None:
    """As `converse`, but its `stop` counts as an outage, so that what has passed is kept."""
    try:
        return converse(conversation, system, opening, tools, turns, done)
    except Stopped:
        cancellation.current().check()
        raise Unavailable("its time ran out") from None

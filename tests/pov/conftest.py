from contextlib import closing
from functools import partial

import pytest

from crs.challenge.code_browser import Browser
from crs.domain import CorpusCoverage
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.llm.tool_loop import Conversation
from crs.platforms.registry import platform_of
from crs.pov import kept_generators
from crs.pov.agent import write_pov
from crs.pov.input_runner import InputRunner
from crs.pov.kept_generators import KEPT_GENERATORS
from crs.store.records import Store
from tests.sealed import in_turn


class Agent:
    def __init__(self, llm, store, builds, commit):
        self.llm, self.commit = llm, commit
        self.seeds_added, self.reported, self.owner = [], [], None
        self.store, self.earlier = store, []
        self.reach = CorpusCoverage()
        self.conversation = Conversation(LlmClient(llm.settings(), store), LlmJob.POV, "commit:1")
        self.runner = InputRunner(
            builds,
            platform_of(builds.challenge.project).engine,
            Browser(builds.challenge),
            ("id_1",),
            lambda _, inputs: self.seeds_added.extend(inputs),
            lambda reproducer: self.reported.append(reproducer.data) or self.owner,
            partial(kept_generators.keep, store),
        )

    def write_pov(self, *answers):
        self.llm.script = in_turn(*answers)
        about = self.conversation, self.runner, self.commit, self.reach
        return write_pov(*about, 8, lambda: False, self.earlier)

    @property
    def generators(self):
        with self.store.read() as records:
            return records.slot(KEPT_GENERATORS.of("id_1")).get_or_empty().by_commit


@pytest.fixture
def agent_for(llm, tmp_path):
    """Gives the agent of a lab and a suspect commit."""
    with closing(Store.in_folder(tmp_path / "store")) as store:
        yield lambda builds, commit: Agent(llm, store, builds, commit)

from contextlib import closing

import pytest

from crs.challenge.browser import Browser
from crs.llm.client import Models
from crs.llm.loop import Topic
from crs.llm.messages import Job
from crs.model import Reach
from crs.platforms.registry import engine_for
from crs.pov.hunt import hunt
from crs.pov.input_runner import Rig
from crs.store.records import Store
from tests.sealed import in_turn


class Desk:
    def __init__(self, llm, store, lab, commit):
        self.llm, self.commit = llm, commit
        self.sown, self.reported, self.owner = [], [], None
        self.reach = Reach()
        self.topic = Topic(Models(llm.settings(), store), Job.POV, "commit:1")
        self.rig = Rig(
            lab,
            engine_for(lab.challenge.project),
            Browser(lab.challenge),
            ("id_1",),
            lambda _, inputs: self.sown.extend(inputs),
            lambda witness: self.reported.append(witness.data) or self.owner,
        )

    def hunt(self, *answers):
        self.llm.script = in_turn(*answers)
        return hunt(self.topic, self.rig, self.commit, self.reach, 8, lambda: False)


@pytest.fixture
def desk_for(llm, tmp_path):
    """Gives the desk of a lab and a suspect commit."""
    with closing(Store.in_folder(tmp_path / "store")) as store:
        yield lambda lab, commit: Desk(llm, store, lab, commit)

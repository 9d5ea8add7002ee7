"""Where the parts of a process are handed to the steps that use them."""

import threading
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crs.build.manager import BuildManager
from crs.llm.client import LlmClient
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.snapshot import SearchGoal
from crs.scheduler.stages import Stage
from crs.scheduler.steps import (
    blame,
    fuzz,
    intake,
    llm,
    llm_patch,
    patch,
    prepare,
    reproduce,
    rerank,
    resume,
    review_duplicates,
)
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.scheduler.workflows import Steps
from crs.scoring.asc import Constants
from crs.store.files import Blobs
from crs.submission.ledger import Ledger


def submit_steps(ledger: Ledger) -> Steps:
    """All that a process without a sandbox can do."""
    return {Stage.SUBMIT: {"advance": ledger.advance}}


@dataclass
class Wiring:
    """The parts of a process that builds. A step is given only those that it uses."""

    store: RunStore
    builds: BuildManager
    cores: Cores
    clock: Clock
    ledger: Ledger
    models: LlmClient | None
    corpora: dict[str, Blobs]
    out: Path
    goal: SearchGoal
    constants: Constants
    news: threading.Event = field(default_factory=threading.Event)
    """Set when the scheduler may have something new to start."""

    def __post_init__(self) -> None:
        self.builds.core_policy = self.cores
        self.search = SearchData(self.builds.challenge, self.store, self.corpora)

    def steps(self) -> Steps:
        store, builds, cores, clock = self.store, self.builds, self.cores, self.clock
        search, models, out = self.search, self.models, self.out
        core_work = store, builds, cores, clock, search
        # An earlier start may have left workflows for a model. Without one, they have no steps.
        steps: Steps = {stage: {} for stage in Stage}
        steps |= submit_steps(self.ledger)
        if models:
            tasks = llm.LlmSteps(store, builds, search, models, cores.search_over, out)
            patching = llm_patch.LlmPatchSteps(*core_work, models)
            steps |= {
                Stage.LLM_TRIAGE: {"assess": tasks.assess_commits},
                Stage.LLM_SEEDS: {"write": tasks.write_seeds},
                Stage.LLM_POV: {"write": tasks.write_pov},
                Stage.LLM_PATCH: {"write": patching.write, "review": patching.review},
            }
        return steps | {
            Stage.PROVISIONAL_BUILD: {
                "build": partial(prepare.build_provisionally, store, builds, search)
            },
            Stage.BUILD: {
                "build": partial(prepare.build_head, store, builds, search),
                "add seeds": partial(prepare.add_seeds, search),
            },
            Stage.CHECK_HARNESSES: {
                "check": partial(prepare.check_harnesses, store, builds, search)
            },
            Stage.TRIAGE: {"rank": partial(prepare.rank_commits, store, builds.challenge, out)},
            Stage.RERANK: {"rank": partial(rerank.rerank, store, builds, search, out)},
            Stage.TESTS: {"run": partial(patch.run_unpatched_tests, builds)},
            Stage.FUZZ: {
                "fuzz": partial(fuzz.fuzz, *core_work, self.news, generators=bool(models))
            },
            Stage.INTAKE: {"replay": partial(intake.take_in, store, builds, clock, search)},
            Stage.REPRODUCE: {"reproduce": partial(reproduce.reproduce, *core_work)},
            Stage.BLAME: {
                "minimise": partial(blame.minimise_pov, *core_work),
                "blame": partial(blame.assign_blame, store, builds, cores, search),
            },
            Stage.PATCH: {"search": partial(patch.find_patch, *core_work)},
            Stage.REVIEW: {
                "review": partial(review_duplicates.review, store, builds, cores, clock)
            },
            Stage.COMBINE: {"combine": partial(patch.combine_patches, store, builds, cores)},
        }

    def reopen(self) -> None:
        if self.models:
            self.models.reopen()
        resume.reopen(self.store, self.builds, self.clock, self.search)

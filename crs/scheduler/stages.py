"""The stages of a run, and the queues and worker roles that serve them.

These names are stored. To change one, see `workflow_migration`.
"""

from enum import StrEnum

from crs.domain import Role


class Stage(StrEnum):
    """One type of workflow. They are listed in the order of the pipeline."""

    PROVISIONAL_BUILD = "provisional build"
    BUILD = "build"
    CHECK_HARNESSES = "check harnesses"
    TRIAGE = "triage"
    RERANK = "rerank"
    TESTS = "tests"
    LLM_TRIAGE = "llm triage"
    LLM_SEEDS = "llm seeds"
    LLM_POV = "llm pov"
    FUZZ = "fuzz"
    INTAKE = "intake"
    REPRODUCE = "reproduce"
    BLAME = "blame"
    PATCH = "patch"
    LLM_PATCH = "llm patch"
    REVIEW = "review"
    COMBINE = "combine"
    SUBMIT = "submit"

    @property
    def queue(self) -> str:
        return next(queue for queue, (_, stages) in QUEUES.items() if self in stages)


QUEUES = {
    "triage": (
        Role.TRIAGE,
        (
            *(Stage.PROVISIONAL_BUILD, Stage.BUILD, Stage.CHECK_HARNESSES),
            *(Stage.TRIAGE, Stage.RERANK, Stage.TESTS),
        ),
    ),
    "fuzz": (Role.FUZZ, (Stage.FUZZ,)),
    "pov": (Role.POV, (Stage.LLM_TRIAGE, Stage.LLM_SEEDS, Stage.LLM_POV)),
    "intake": (Role.PATCH, (Stage.INTAKE,)),
    "blame": (Role.PATCH, (Stage.REPRODUCE, Stage.BLAME)),
    "patch": (Role.PATCH, (Stage.PATCH, Stage.REVIEW, Stage.COMBINE)),
    "llm patch": (Role.PATCH, (Stage.LLM_PATCH,)),
    "submit": (Role.SUBMIT, (Stage.SUBMIT,)),
}
LLM_PATCH_MARGIN_SECONDS = 30
"""With no more time left than this, no patch waits for a model."""
KEPT_FOR_SCRIPT = 0.5
"""With this share of the time left, a provisional build is fuzzed no more."""
FUZZ_SLOTS_PER_CORE = 2
"""One round fuzzes and the next stands by, so that no core waits for the queue."""

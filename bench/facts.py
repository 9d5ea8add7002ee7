"""What `bench.check` measures, for the other runners to read."""

from pydantic import BaseModel

from bench.rig import Verdict


class BugFacts(BaseModel):
    label: str
    commit: str
    kind: str = ""
    """The listed sanitizer string that the reference PoV fires."""
    function: str = ""
    inputs: int = 0
    tests_need_commit: bool = False
    """Whether the private tests fail at the commit's parent."""
    revert: Verdict = "does not apply"
    revert_conflicts: bool = False
    """If so, `revert` is the verdict once they are settled in its favour."""
    inside_feature: bool = False
    problems: list[str] = []


class Facts(BaseModel):
    name: str
    part: str
    suite: str
    head: str
    commits: int
    bugs: list[BugFacts] = []
    problems: list[str] = []

    @property
    def ok(self) -> bool:
        return not self.problems and not any(bug.problems for bug in self.bugs)

"""What the search for bugs draws on."""

from dataclasses import dataclass, field
from functools import cached_property

from crs.challenge.challenge import Challenge
from crs.commit_risk.llm_ranking import reordered
from crs.domain import CommitAssessment, CommitRanking
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.format_samples import samples
from crs.fuzz.literals import find_literals
from crs.fuzz.own_dictionary import own_words
from crs.fuzz.target_lines import find_target_lines
from crs.platforms.engine import Engine, TargetLines
from crs.platforms.registry import platform_of
from crs.report.suspect_coverage import without_function_headings
from crs.store.files import Blobs
from crs.store.records import Store


@dataclass(frozen=True)
class SearchData:
    """A corpus for each harness of the run, the commit ranking, and what is derived from that."""

    challenge: Challenge
    store: Store
    corpora: dict[str, Blobs]
    _dictionaries: dict[int, list[bytes]] = field(default_factory=dict)
    _own_words: dict[str, list[bytes]] = field(default_factory=dict)

    @property
    def engine(self) -> Engine:
        return platform_of(self.challenge.project).engine

    def own_words(self, harness: str) -> list[bytes]:
        """The project's dictionary for a harness. It needs no ranking."""
        if harness not in self._own_words:
            self._own_words[harness] = own_words(self.challenge, harness)
        return self._own_words[harness]

    @cached_property
    def risk_ranking(self) -> CommitRanking:
        """The commits in the order of their risks alone."""
        with self.store.read() as records:
            return records.commit_ranking.require()

    @property
    def assessments(self) -> dict[str, CommitAssessment]:
        with self.store.read() as records:
            return records.assessments.get_or_empty().by_commit

    @property
    def ranking(self) -> CommitRanking:
        assessments = self.assessments
        return reordered(self.risk_ranking, assessments) if assessments else self.risk_ranking

    @property
    def dictionary(self) -> list[bytes]:
        """Made again whenever a model's assessments have changed the order of the commits."""
        assessed = len(self.assessments)
        if assessed not in self._dictionaries:
            self._dictionaries[assessed] = make_dictionary(self.challenge, self.ranking)
        return self._dictionaries[assessed]

    @cached_property
    def _targets(self) -> tuple[TargetLines, dict[str, TargetLines]]:
        return find_target_lines(self.challenge, self.risk_ranking)

    @property
    def project_target(self) -> TargetLines:
        return TargetLines(words=tuple(dict.fromkeys([*self.dictionary, *self._targets[0].words])))

    @property
    def commit_targets(self) -> dict[str, TargetLines]:
        return self._targets[1]

    @cached_property
    def suspect_lines(self) -> dict[str, TargetLines]:
        """Each commit's lines that show whether the search has reached it."""
        return without_function_headings(self.challenge, self.commit_targets)

    @cached_property
    def seed_candidates(self) -> list[bytes]:
        """What each harness may take as seeds. Every core's first round asks for them."""
        keywords = [word for target in self.commit_targets.values() for word in target.words]
        return [*samples(), *find_literals(self.challenge, keywords)]

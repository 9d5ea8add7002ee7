"""What the search for bugs draws on."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from crs.challenge.challenge import Challenge
from crs.commit_risk.llm_ranking import reordered
from crs.domain import CommitAssessment, CommitRanking
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.format_samples import samples
from crs.fuzz.literals import find_literals
from crs.fuzz.own_dictionary import own_words
from crs.fuzz.target_lines import MOST_COMMITS, find_target_lines
from crs.platforms.engine import Engine, TargetLines
from crs.platforms.registry import platform_of
from crs.report.suspect_coverage import without_function_headings
from crs.store.files import Blobs
from crs.store.records import Store

T = TypeVar("T")


@dataclass(frozen=True)
class SearchData:
    """A corpus for each harness of the run, the commit ranking, and what is derived from that."""

    challenge: Challenge
    store: Store
    corpora: dict[str, Blobs]
    _own_words: dict[str, list[bytes]] = field(default_factory=dict)
    _latest: dict[str, tuple[object, Any]] = field(default_factory=dict)
    _locks: dict[str, threading.Lock] = field(default_factory=dict)

    @property
    def engine(self) -> Engine:
        return platform_of(self.challenge.project).engine

    def own_words(self, harness: str) -> list[bytes]:
        """The project's dictionary for a harness. It needs no ranking."""
        if harness not in self._own_words:
            self._own_words[harness] = own_words(self.challenge, harness)
        return self._own_words[harness]

    @property
    def risk_ranking(self) -> CommitRanking:
        """The commits in the order of their scores alone, as last ranked."""
        with self.store.read() as records:
            return self._made(
                "ranking", records.ranking_state.get(), records.commit_ranking.require
            )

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
        basis = len(self.assessments), self._choice
        return self._made("words", basis, lambda: make_dictionary(self.challenge, self.ranking))

    @property
    def _targets(self) -> tuple[TargetLines, dict[str, TargetLines]]:
        return self._made(
            "targets", self._choice, lambda: find_target_lines(self.challenge, self.risk_ranking)
        )

    @property
    def project_target(self) -> TargetLines:
        return TargetLines(words=tuple(dict.fromkeys([*self.dictionary, *self._targets[0].words])))

    @property
    def commit_targets(self) -> dict[str, TargetLines]:
        return self._targets[1]

    @property
    def suspect_lines(self) -> dict[str, TargetLines]:
        """Each commit's lines that show whether the search has reached it."""
        return self._made(
            "lines",
            self._choice,
            lambda: without_function_headings(self.challenge, self.commit_targets),
        )

    @cached_property
    def seed_candidates(self) -> list[bytes]:
        """What each harness may take as seeds. Every core's first round asks for them."""
        keywords = [word for target in self.commit_targets.values() for word in target.words]
        return [*samples(), *find_literals(self.challenge, keywords)]

    @property
    def _choice(self) -> object:
        """It changes when other commits should be the targets. Coverage only moves the weights."""
        with self.store.read() as records:
            state = records.ranking_state.get()
        # A provisional build is fuzzed before the files' roles are known.
        roles = self.challenge.contents is not None
        return state and (state.commits, state.built and state.commits > MOST_COMMITS, roles)

    def _made(self, name: str, basis: object, make: Callable[[], T]) -> T:
        """The value that was last made under a name, unless its basis has changed since."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._latest or self._latest[name][0] != basis:
                self._latest[name] = basis, make()
            return cast(T, self._latest[name][1])

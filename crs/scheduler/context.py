"""What the steps of one process work with."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from crs import cancellation
from crs.build.manager import BuildManager
from crs.commit_risk.llm_ranking import reordered
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.format_samples import samples
from crs.fuzz.literals import find_literals
from crs.fuzz.target_lines import find_target_lines
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.model import CommitAssessment, CommitRanking, Finding, Input, InputState, Pov, Reproducer
from crs.platforms.engine import Engine, TargetLines
from crs.platforms.registry import platform_of
from crs.report.suspect_coverage import without_function_headings
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.store.files import Blobs
from crs.store.output_folder import Folder
from crs.store.records import Store
from crs.submission.client import IapiClient
from crs.submission.ledger import Ledger


@dataclass(frozen=True)
class Context:
    """`corpora` has one entry for each harness that the run covers."""

    get_builds: Callable[[], BuildManager]
    engine: Engine
    store: Store
    ledger: Ledger
    clock: Clock
    cores: Cores
    corpora: dict[str, Blobs]
    out: Path
    models: LlmClient | None = None
    news: threading.Event = field(default_factory=threading.Event)
    """Set when the conductor may have something new to start."""
    cancel: cancellation.Cancellation = field(default_factory=cancellation.current)
    _dictionaries: dict[int, list[bytes]] = field(default_factory=dict)

    @classmethod
    def local(
        cls,
        builds: BuildManager,
        store: Store,
        client: IapiClient,
        folder: Folder,
        harnesses: Iterable[str],
        *,
        clock: Clock,
        cores: Cores,
        models: LlmClient | None = None,
    ) -> Self:
        """For a process that has the run to itself."""
        project, builds.core_policy = builds.challenge.project, cores
        return cls(
            get_builds=lambda: builds,
            engine=platform_of(project).engine,
            store=store,
            ledger=Ledger(store, client, project.cp_name),
            clock=clock,
            cores=cores,
            corpora=folder.corpora(harnesses),
            out=folder.root,
            models=models,
        )

    @property
    def builds(self) -> BuildManager:
        """Opened on demand, since a worker that only submits needs no sandbox."""
        return self.get_builds()

    def can_ask(self, job: LlmJob) -> bool:
        return self.models is not None and self.models.usable(job)

    @cached_property
    def ranked(self) -> CommitRanking:
        """The commits in the order of their risks alone."""
        with self.store.read() as records:
            return records.commit_ranking.require()

    @property
    def opinions(self) -> dict[str, CommitAssessment]:
        with self.store.read() as records:
            return records.assessments.get_or_empty().by_commit

    @property
    def triage(self) -> CommitRanking:
        return reordered(self.ranked, opinions) if (opinions := self.opinions) else self.ranked

    @property
    def dictionary(self) -> list[bytes]:
        """Made again whenever the model's reading has changed the order of the commits."""
        read = len(self.opinions) if self.models else 0
        if read not in self._dictionaries:
            self._dictionaries[read] = make_dictionary(self.builds.challenge, self.triage)
        return self._dictionaries[read]

    @cached_property
    def targets(self) -> tuple[TargetLines, dict[str, TargetLines]]:
        """The whole project's, and each commit's."""
        return find_target_lines(self.builds.challenge, self.ranked)

    @cached_property
    def without_function_headings(self) -> dict[str, TargetLines]:
        """Each commit's lines that show whether the search has reached it."""
        return without_function_headings(self.builds.challenge, self.targets[1])

    @cached_property
    def offers(self) -> list[bytes]:
        """What each harness may take as seeds. Every core's first stretch asks for them."""
        keywords = [word for target in self.targets[1].values() for word in target.words]
        return [*samples(), *find_literals(self.builds.challenge, keywords)]

    def general_target(self) -> TargetLines:
        return TargetLines(words=tuple(dict.fromkeys([*self.dictionary, *self.targets[0].words])))

    def finding(self, key: str) -> Finding | None:
        """None if it has been merged into another."""
        with self.store.read() as records:
            return records.findings.get(key)

    def reproducer(self, item: Input | Finding) -> Reproducer:
        assert item.crash
        data = self.store.blobs.get(item.pov.blob)
        return Reproducer(
            harness=item.pov.harness, data=data, crash=item.crash, sanitizer=item.sanitizer
        )

    def inputs_of(self, finding: Finding, state: InputState) -> list[Input]:
        """All but its PoV, those that can score first."""
        with self.store.read() as records:
            inputs = records.inputs.where(finding=finding.id, state=state)
        return sorted((i for i in inputs if i.pov != finding.pov), key=lambda i: not i.sanitizer)

    def pov(self, harness: str, data: bytes) -> Pov:
        return Pov(harness=harness, blob=self.store.blobs.put(data))

    def member(self, reproducer: Reproducer, finding: Finding) -> Input:
        return Input(
            pov=self.pov(reproducer.harness, reproducer.data),
            bucket=finding.id,
            origin=finding.origin,
            state=InputState.SAME_BUG,
            finding=finding.id,
            crash=reproducer.crash,
            sanitizer=reproducer.sanitizer,
        )

    def led_by(self, finding: Finding, reproducer: Reproducer) -> Finding:
        """The finding, with another input as its PoV."""
        pov = self.pov(reproducer.harness, reproducer.data)
        return finding.replace(pov=pov, crash=reproducer.crash, sanitizer=reproducer.sanitizer)

"""The checks that every patch must pass, whichever maker proposed it."""

from dataclasses import dataclass

from crs.challenge.lab import BuildFailed, Lab
from crs.challenge.presence import around, introduced_by, replay_all
from crs.challenge.replay import witness_of
from crs.challenge.resemblance import same_place
from crs.code import admission
from crs.crash.signature import spot
from crs.engine.minimise import minimise
from crs.engine.protocol import Campaign, Engine
from crs.model import HEAD, Flavour, Patch, Replay, Target, Witness
from crs.patch import policy
from crs.patch.case import Case

_CORPUS_SECONDS = 300


class Refused(Exception):
    """A check failed. `witness` is a further input of the bug, where the check found one."""

    def __init__(self, reason: str, witness: Witness | None = None) -> None:
        super().__init__(reason)
        self.witness = witness


class Unverifiable(Exception):
    """No patch can pass, so looking for one is pointless."""


@dataclass(frozen=True)
class _Trial:
    stock: Target
    fuzz: Target


class Verifier:
    """`other_bugs` gathers the inputs met on the way that crash for some other reason."""

    def __init__(self, lab: Lab, engine: Engine, case: Case) -> None:
        self.witnesses = list(case.witnesses)
        self.other_bugs: list[Witness] = []
        self._lab = lab
        self._engine = engine
        self._case = case
        self._tested: set[Patch] = set()
        self._tests_can_pass = False

    def screen(self, patch: Patch) -> list[str]:
        """The checks that need one build. Returns their names, or raises `Refused`."""
        if reason := admission.objection(patch.diff):
            raise Refused(f"the server would reject it: {reason}")
        if reason := policy.objection(self._case.challenge, patch):
            raise Refused(f"the policy refuses it: {reason}")
        target = Target(patches=(patch,))
        if not (build := self._lab.build(target)).ok:
            raise Refused(build.problem)
        self._check_inputs(target)
        if patch not in self._tested:
            self._check_tests(target)
            self._tested.add(patch)
        return [
            "meets the server's rules and the policy",
            "applies and builds",
            f"runs clean on the bug's inputs ({len(self.witnesses)})",
            "passes the challenge's tests",
        ]

    def verify(self, patch: Patch) -> list[str]:
        """Every check. Returns their names, or raises `Refused`."""
        checks = self.screen(patch)
        stock = Target(patches=(patch,))
        fuzz = stock.but(flavour=Flavour.FUZZ)
        trial = _Trial(stock, fuzz if self._lab.build(fuzz).ok else stock)
        count = 0
        for harness, corpus in self._case.corpora.items():
            if inputs := [corpus.get(name) for name in corpus.names()]:
                campaign = Campaign(harness, _CORPUS_SECONDS, seeds=inputs, mutate=False)
                count += len(inputs) if self._search(trial, campaign) else 0
        seconds = self._lab.settings.verify_fuzz_time
        for harness in dict.fromkeys(witness.harness for witness in self.witnesses):
            seeds = [witness.data for witness in self.witnesses if witness.harness == harness]
            words = self._case.dictionary
            self._search(trial, Campaign(harness, seconds, seeds=seeds, dictionary=words, round=1))
        return [
            *checks,
            f"shows no new crash on the corpus ({count} inputs)",
            f"withstands {seconds:g} s of fuzzing from the PoV",
        ]

    def _check_inputs(self, target: Target) -> None:
        replays = replay_all(self._lab, target, self.witnesses)
        for witness, replay in zip(self.witnesses, replays, strict=True):
            if replay.clean:
                continue
            if witness is self.witnesses[0] or not replay.fired:
                raise Refused(f"an input of the bug {_did(replay)}")
            # An input that was never minimised may hold a second bug behind the first.
            self._examine(target, witness.harness, witness.data, "an input of the bug")

    def _check_tests(self, target: Target) -> None:
        try:
            done = self._lab.run_tests(target)
            if not done.ok and not self._tests_can_pass:
                unpatched = self._lab.run_tests(HEAD)
                if not unpatched.ok:
                    raise Unverifiable(f"the tests fail with no patch:\n{unpatched.tail(10)}")
        except BuildFailed as failure:
            raise Refused(str(failure)) from None
        self._tests_can_pass = True
        if not done.ok:
            raise Refused(f"the tests {done.how}:\n{done.tail(10)}")

    def _search(self, trial: _Trial, campaign: Campaign) -> bool:
        """Returns whether the harness ran."""
        with self._lab.built(trial.fuzz) as workspace:
            harvest = self._engine.fuzz(workspace, campaign)
        where = "fuzzing from the PoV" if campaign.mutate else "the corpus"
        for smallest, *_ in harvest.crashes.values():
            self._examine(trial.stock, campaign.harness, smallest, f"an input from {where}")
        if harvest.problem and (campaign.mutate or self._runs_unpatched(trial, campaign)):
            raise Refused(f"{where} could not be checked: {harvest.problem}")
        return not harvest.problem

    def _runs_unpatched(self, trial: _Trial, campaign: Campaign) -> bool:
        """A harness that never works is no fault of the patch."""
        with self._lab.built(trial.fuzz.but(patches=())) as workspace:
            return not self._engine.fuzz(workspace, campaign).problem

    def _examine(self, target: Target, harness: str, data: bytes, origin: str) -> None:
        """Let a crash on the patched build go only if it is some other bug's."""
        (after,) = self._lab.replay(target, harness, [data])
        if after.clean:
            return
        witness = self._unpatched(harness, data, after, origin)
        if witness is None or self._is_another_finding(after):
            return
        if after.fired and self._is_this_bug(witness):
            # An input that grew from the PoV may still hold it, in front of some other bug.
            with self._lab.built(target) as workspace:
                seconds = self._lab.settings.minimise_time
                data = minimise(self._engine, workspace, harness, data, seconds)
            if (witness := self._unpatched(harness, data, after, origin)) is None:
                return
        if not self._is_this_bug(witness):
            self.other_bugs.append(witness)
        elif not self._is_older(after, witness):
            raise Refused(f"{origin} {_did(after)}", witness)

    def _unpatched(self, harness: str, data: bytes, after: Replay, origin: str) -> Witness | None:
        """The input's crash without the patch. None if it cannot run there either."""
        (before,) = self._lab.replay(HEAD, harness, [data])
        if before.clean:
            raise Refused(f"{origin} is clean without the patch, and with it {_did(after)}")
        return witness_of(harness, data, before) if before.fired else None

    def _is_another_finding(self, replay: Replay) -> bool:
        own = {spot(witness.crash) for witness in self.witnesses}
        crashes = [*self._case.other_crashes, *(other.crash for other in self.other_bugs)]
        others = set(map(spot, crashes)) - own
        return replay.crash is not None and spot(replay.crash) in others

    def _is_older(self, after: Replay, witness: Witness) -> bool:
        """Whether the patch has only uncovered a crash that the input had before the bug came."""
        blame = self._case.blame
        if not (blame.source and blame.commit and after.crash):
            return False
        _, parent = around(self._lab, blame.source, blame.commit)
        (then,) = self._lab.replay(parent, witness.harness, [witness.data])
        return then.crash is not None and spot(then.crash) == spot(after.crash) != spot(
            witness.crash
        )

    def _is_this_bug(self, witness: Witness) -> bool:
        blame, challenge = self._case.blame, self._case.challenge
        if blame.source and blame.commit:
            return introduced_by(self._lab, blame.source, blame.commit, [witness])[0]
        return any(same_place(challenge, witness.crash, HEAD, own.crash) for own in self.witnesses)


def _did(replay: Replay) -> str:
    if not replay.fired:
        return f"could not run: {replay.reason}"
    return f"still fires {replay.crash.title if replay.crash else replay.sanitizers[0]}"

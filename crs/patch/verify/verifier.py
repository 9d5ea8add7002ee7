"""The checks that every patch must pass, whichever maker proposed it."""

from functools import cached_property

from crs.build.manager import BuildFailed, Lab
from crs.build.replay import witness_of
from crs.build.suite import Suite, Unusable
from crs.code import admission
from crs.code.diff import read_diff
from crs.errors import with_detail
from crs.findings.bisect_oracle import around, introduced_by, replay_all
from crs.findings.leaks import leaks_unpatched, only_leaks_elsewhere
from crs.findings.minimise import minimise
from crs.findings.same_bug import is_among, same_in_history
from crs.model import HEAD, CheckOutcome, Flavour, Patch, Replay, Target, Witness
from crs.patch.task import Case, Refused
from crs.patch.verify import policy
from crs.patch.verify.differential import Scales
from crs.patch.verify.neighbours import variants as variants_of
from crs.platforms.engine import Campaign, Engine

_CORPUS_SECONDS = 300


class Unverifiable(Exception):
    """No patch can pass, so looking for one is pointless."""


class Verifier:
    """`other_bugs` gathers the inputs met on the way that crash for some other reason."""

    def __init__(self, lab: Lab, engine: Engine, case: Case) -> None:
        self.witnesses = list(case.witnesses)
        self.other_bugs: list[Witness] = []
        self.scales = Scales(lab, engine, case)
        self._lab = lab
        self._engine = engine
        self._case = case
        self._cured: dict[Target, int] = {}
        self._varied: set[str] = set()

    def sift(self, patch: Patch) -> None:
        """The checks that most wrong patches fail, on the quickest build. Raises `Refused`."""
        inputs = [witness.data for witness in self.witnesses]
        if reason := admission.objection(patch.diff, self._case.challenge.project.patchable):
            raise Refused(f"the server would reject it: {reason}")
        if reason := policy.objection(self._case.challenge, patch, inputs):
            raise Refused(f"the policy refuses it: {reason}")
        quick = self._quick.but(patches=(patch,))
        self._check_inputs(quick)
        if patch.diff not in self._varied:
            for harness, inputs in self.scales.crashing_variants().items():
                campaign = Campaign(harness, _CORPUS_SECONDS, seeds=inputs, mutate=False)
                self._search(quick, campaign, "the variants of the PoV")
            self._varied.add(patch.diff)

    def screen(self, patch: Patch) -> list[CheckOutcome]:
        """Those, and the server's own checks. Raises `Refused` if one fails."""
        self.sift(patch)
        stock = Target(patches=(patch,), scripted=True)
        self._check_inputs(stock)
        tests = self._check_tests(stock)
        variants = sum(map(len, self.scales.crashing_variants().values()))
        return [
            _passed("rules", "meets the server's rules and the policy"),
            _passed("build", "applies and builds"),
            _passed("inputs", f"runs clean on the bug's inputs ({len(self.witnesses)})"),
            _passed("variants", f"withstands variants of the PoV ({variants})")
            if variants
            else CheckOutcome.not_run(
                "variants", "no variant of the PoV crashes without the patch"
            ),
            tests,
        ]

    def verify(self, patch: Patch) -> list[CheckOutcome]:
        """Every check, the script and the suite last. Raises `Refused` if one fails."""
        self.sift(patch)
        quick = self._quick.but(patches=(patch,))
        count = 0
        for harness, corpus in self._case.corpora.items():
            if inputs := [data for _, data in corpus.read(corpus.names())]:
                campaign = Campaign(harness, _CORPUS_SECONDS, seeds=inputs, mutate=False)
                count += len(inputs) if self._search(quick, campaign, "the corpus") else 0
        seconds = self._lab.settings.verify_fuzz_time
        for harness in dict.fromkeys(witness.harness for witness in self.witnesses):
            seeds = [witness.data for witness in self.witnesses if witness.harness == harness]
            words, aims = self._case.dictionary, self._case.aims
            campaign = Campaign(harness, seconds, seeds=seeds, dictionary=words, aims=aims, round=1)
            self._search(quick, campaign, "fuzzing from the PoV")
        return [
            *self.screen(patch),
            _passed("corpus", f"shows no new crash on the corpus ({count} inputs)")
            if count
            else CheckOutcome.not_run("corpus", "there is no corpus that the harness can run"),
            _passed("fuzzing", f"withstands {seconds:g} s of fuzzing from the PoV"),
        ]

    @cached_property
    def _quick(self) -> Target:
        """The coverage build has no tests to compile, can fuzz, and gives the evidence too."""
        targets = (Target(flavour=flavour) for flavour in (Flavour.COVERAGE, Flavour.FUZZ))
        pov = self.witnesses[:1]
        return next((t for t in targets if replay_all(self._lab, t, pov)[0].fired), HEAD)

    def _check_inputs(self, target: Target) -> None:
        if self._cured.get(target) == len(self.witnesses):
            return
        if not (build := self._lab.build(target)).ok:
            raise Refused(build.problem)
        replays = replay_all(self._lab, target, self.witnesses)
        for witness, replay in zip(self.witnesses, replays, strict=True):
            if replay.clean or self._leaks_anyway(witness.harness, replay):
                continue
            if witness is self.witnesses[0] or not replay.fired:
                raise Refused(f"an input of the bug {_did(replay)}", witness, replay.crash)
            # An input that was never minimised may hold a second bug behind the first.
            self._examine(target, witness.harness, witness.data, "an input of the bug")
        self._cured[target] = len(self.witnesses)

    def _check_tests(self, target: Target) -> CheckOutcome:
        pacing = self._lab.pacing
        try:
            with pacing.overtakable():
                verdict = Suite(self._lab, pacing.idling).judge(target)
        except Unusable as reason:
            raise Unverifiable(str(reason)) from None
        except BuildFailed as failure:
            raise Refused(str(failure)) from None
        if not verdict.ok:
            raise Refused(verdict.reason)
        return (_passed if verdict.ran else CheckOutcome.not_run)("tests", verdict.statement)

    def _search(self, target: Target, campaign: Campaign, where: str) -> bool:
        """Returns whether the harness ran."""
        with self._lab.built(target) as workspace:
            harvest = self._engine.fuzz(workspace, campaign)
        for smallest, *_ in harvest.crashes.values():
            self._examine(target, campaign.harness, smallest, f"an input from {where}")
        if harvest.problem and (campaign.mutate or self._runs_unpatched(target, campaign)):
            raise Refused(f"{where} could not be checked: {harvest.problem}")
        return not harvest.problem

    def _runs_unpatched(self, target: Target, campaign: Campaign) -> bool:
        """A harness that never works is no fault of the patch."""
        with self._lab.built(target.but(patches=())) as workspace:
            return not self._engine.fuzz(workspace, campaign).problem

    def _examine(self, target: Target, harness: str, data: bytes, origin: str) -> None:
        """Let a crash on the patched build go only if it is some other bug's."""
        (after,) = self._lab.recall(target, harness, [data])
        if after.clean:
            return
        witness = self._unpatched(harness, data, after, origin)
        if witness is None or self._is_another_finding(after):
            return
        if self._leaks_anyway(harness, after, data):
            self.other_bugs += [witness] * is_among(witness.crash, filter(None, [after.crash]))
            return
        moved = after.fired and not self._same_line(target, witness, after)
        if moved and self._is_this_bug(witness):
            # An input that grew from the PoV may still hold it, in front of some other bug.
            with self._lab.built(target) as workspace:
                seconds = self._lab.settings.minimise_time
                data = minimise(self._engine, workspace, harness, data, seconds)
            if (witness := self._unpatched(harness, data, after, origin)) is None:
                return
        if not self._is_this_bug(witness):
            self.other_bugs.append(witness)
        elif not self._is_older(after, witness):
            raise Refused(f"{origin} {_did(after)}", witness, after.crash)

    def _leaks_anyway(self, harness: str, after: Replay, *inputs: bytes) -> bool:
        """A leak that is there without the patch says nothing against it."""
        if not (after.crash and only_leaks_elsewhere(after, [w.crash for w in self.witnesses])):
            return False
        near = [*inputs, *variants_of(self.witnesses[0].data)]
        return self._is_another_finding(after) or leaks_unpatched(
            self._lab, harness, after.crash, near
        )

    def _same_line(self, target: Target, witness: Witness, after: Replay) -> bool:
        """Whether an input faults with the patch just where it does without."""
        stacks = (witness.crash.stack, after.crash.stack if after.crash else ())
        places = [place for stack in stacks for place in self._case.challenge.locate(stack)[:1]]
        if len(places) < 2 or places[0].path != places[1].path:
            return False
        diffs = (diff for patch in target.patches for diff in read_diff(patch.diff))
        diff = next((diff for diff in diffs if diff.old_path == places[0].path), None)
        return places[1].line in (diff.follow(places[0].line) if diff else [places[0].line])

    def _unpatched(self, harness: str, data: bytes, after: Replay, origin: str) -> Witness | None:
        """The input's crash without the patch. None if it cannot run there either."""
        (before,) = self._lab.recall(HEAD, harness, [data])
        if before.clean:
            reason = f"{origin} is clean without the patch, and with it {_did(after)}"
            raise Refused(reason, crash=after.crash)
        return witness_of(harness, data, before) if before.fired else None

    def _is_another_finding(self, replay: Replay) -> bool:
        own = [witness.crash for witness in self.witnesses]
        crashes = [*self._case.other_crashes, *(other.crash for other in self.other_bugs)]
        return is_among(replay.crash, crashes) and not is_among(replay.crash, own)

    def _is_older(self, after: Replay, witness: Witness) -> bool:
        """Whether the patch has only uncovered a crash that the input had before the bug came."""
        blame = self._case.blame
        if not (blame.source and blame.commit and after.crash):
            return False
        _, parent = around(self._lab, blame.source, blame.commit)
        (then,) = self._lab.recall(parent, witness.harness, [witness.data])
        return is_among(then.crash, [after.crash]) and not is_among(after.crash, [witness.crash])

    def _is_this_bug(self, witness: Witness) -> bool:
        blame, challenge = self._case.blame, self._case.challenge
        if blame.source and blame.commit:
            inputs = [self.witnesses[0], witness]
            dated, same = introduced_by(self._lab, blame.source, blame.commit, inputs)
            # A later commit may have replaced the route by which the bug first showed.
            if dated:
                return same
        known = (own.crash for own in self.witnesses)
        return any(same_in_history(challenge, witness.crash, HEAD, crash) for crash in known)


def _passed(name: str, statement: str) -> CheckOutcome:
    return CheckOutcome(name=name, statement=statement)


def _did(replay: Replay) -> str:
    if not replay.fired:
        return with_detail("could not run", replay.reason)
    return f"still fires {replay.crash.title if replay.crash else replay.sanitizers[0]}"

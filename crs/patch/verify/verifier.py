"""The checks that every patch must pass, whichever generator proposed it."""

from functools import cache, cached_property

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests import Suite, UnusableSuite
from crs.build.replay.run import reproducer_of
from crs.code import server_patch_rules
from crs.code.diff import read_diff
from crs.domain import HEAD, BuildSpec, BuildVariant, CheckOutcome, Patch, Replay, Reproducer
from crs.errors import with_detail
from crs.findings.bisect_oracle import commit_and_parent, introduced_by, replay_all
from crs.findings.leaks import leaks_unpatched, only_leaks_elsewhere
from crs.findings.minimise import minimise
from crs.findings.same_bug import Similarity, is_among, same_in_history, similarity
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify import policy
from crs.patch.verify.differential import DifferentialTester
from crs.patch.verify.pov_mutations import mutations
from crs.platforms.engine import Engine, FuzzRound
from crs.platforms.registry import platform_of

_CORPUS_SECONDS = 300


class Unverifiable(Exception):
    """No patch can pass, so looking for one is pointless."""


class Verifier:
    """Checks one bug's patches. `other_bugs` gathers inputs that crash for another reason."""

    def __init__(self, builds: BuildManager, engine: Engine, task: PatchTask) -> None:
        self.reproducers = list(task.reproducers)
        self.other_bugs: list[Reproducer] = []
        self.differential = DifferentialTester(builds, engine, task)
        self._builds = builds
        self._engine = engine
        self._task = task
        self._type_error = cache(platform_of(task.challenge.project).type_checker(builds))
        self._inputs_passed: dict[BuildSpec, int] = {}
        self._mutations_passed: set[str] = set()

    def check_without_building(self, patch: Patch) -> None:
        """The rules, and the compiler's check of types. Raises `Refused`."""
        inputs = [reproducer.data for reproducer in self.reproducers]
        if reason := server_patch_rules.objection(patch.diff, self._task.challenge.patchable):
            raise Refused(f"the server would reject it: {reason}")
        if reason := policy.objection(self._task.challenge, patch, inputs):
            raise Refused(f"the policy refuses it: {reason}")
        if error := self._type_error(patch):
            raise Refused(f"it does not compile: {error}")

    def quick_check(self, patch: Patch) -> None:
        """The checks that most wrong patches fail, on the quickest build. Raises `Refused`."""
        self.check_without_building(patch)
        quick = self._quick.replace(patches=(patch,))
        self._check_inputs(quick)
        if patch.diff not in self._mutations_passed:
            for harness, inputs in self.differential.crashing_mutations().items():
                fuzz_round = FuzzRound(harness, _CORPUS_SECONDS, seeds=inputs, mutate=False)
                self._search(quick, fuzz_round, "the variants of the PoV")
            self._mutations_passed.add(patch.diff)

    def server_check(self, patch: Patch) -> list[CheckOutcome]:
        """The quick checks, and the server's own. Raises `Refused` if one fails."""
        self.quick_check(patch)
        stock = BuildSpec(patches=(patch,), scripted=True)
        self._check_inputs(stock)
        tests = self._check_tests(stock)
        count = sum(map(len, self.differential.crashing_mutations().values()))
        mutated = _passed("variants", f"withstands variants of the PoV ({count})")
        idle = CheckOutcome.not_run("variants", "no variant of the PoV crashes without the patch")
        return [
            _passed("rules", "meets the server's rules and the policy"),
            _passed("build", "applies and builds"),
            _passed("inputs", f"runs clean on the bug's inputs ({len(self.reproducers)})"),
            mutated if count else idle,
            tests,
        ]

    def verify(self, patch: Patch) -> list[CheckOutcome]:
        """Every check, the script and the suite last. Raises `Refused` if one fails."""
        self.quick_check(patch)
        quick = self._quick.replace(patches=(patch,))
        count = 0
        for harness, corpus in self._task.corpora.items():
            if inputs := [data for _, data in corpus.read(corpus.names())]:
                fuzz_round = FuzzRound(harness, _CORPUS_SECONDS, seeds=inputs, mutate=False)
                count += len(inputs) if self._search(quick, fuzz_round, "the corpus") else 0
        seconds = self._builds.settings.verify_fuzz_time
        for harness in dict.fromkeys(reproducer.harness for reproducer in self.reproducers):
            seeds = [each.data for each in self.reproducers if each.harness == harness]
            words, targets = self._task.dictionary, self._task.targets
            fuzz_round = FuzzRound(
                harness, seconds, seeds=seeds, dictionary=words, targets=targets, number=1
            )
            self._search(quick, fuzz_round, "fuzzing from the PoV")
        return [
            *self.server_check(patch),
            _passed("corpus", f"shows no new crash on the corpus ({count} inputs)")
            if count
            else CheckOutcome.not_run("corpus", "there is no corpus that the harness can run"),
            _passed("fuzzing", f"withstands {seconds:g} s of fuzzing from the PoV"),
        ]

    @cached_property
    def _quick(self) -> BuildSpec:
        """The coverage build has no tests to compile, can fuzz, and gives the evidence too."""
        specs = (BuildSpec(variant=each) for each in (BuildVariant.COVERAGE, BuildVariant.FUZZ))
        pov = self.reproducers[:1]
        return next((spec for spec in specs if replay_all(self._builds, spec, pov)[0].fired), HEAD)

    def _check_inputs(self, spec: BuildSpec) -> None:
        if self._inputs_passed.get(spec) == len(self.reproducers):
            return
        if not (build := self._builds.build(spec)).ok:
            raise Refused(build.problem)
        replays = replay_all(self._builds, spec, self.reproducers)
        for reproducer, replay in zip(self.reproducers, replays, strict=True):
            if replay.clean or self._leaks_anyway(reproducer.harness, replay):
                continue
            if reproducer is self.reproducers[0] or not replay.fired:
                raise Refused(f"an input of the bug {_did(replay)}", reproducer, replay.crash)
            # An input that was never minimised may hold a second bug behind the first.
            self._examine(spec, reproducer.harness, reproducer.data, "an input of the bug")
        self._inputs_passed[spec] = len(self.reproducers)

    def _check_tests(self, spec: BuildSpec) -> CheckOutcome:
        core_policy = self._builds.core_policy
        try:
            with core_policy.low_priority():
                verdict = Suite(self._builds, core_policy.idling).judge(spec)
        except UnusableSuite as reason:
            raise Unverifiable(str(reason)) from None
        except BuildFailed as failure:
            raise Refused(str(failure)) from None
        if not verdict.ok:
            raise Refused(verdict.reason)
        return (_passed if verdict.ran else CheckOutcome.not_run)("tests", verdict.statement)

    def _search(self, spec: BuildSpec, fuzz_round: FuzzRound, where: str) -> bool:
        """Returns whether the harness ran."""
        with self._builds.built(spec) as workspace:
            result = self._engine.fuzz(workspace, fuzz_round)
        for smallest, *_ in result.crashes.values():
            self._examine(spec, fuzz_round.harness, smallest, f"an input from {where}")
        if result.problem and (fuzz_round.mutate or self._runs_unpatched(spec, fuzz_round)):
            raise Refused(f"{where} could not be checked: {result.problem}")
        return not result.problem

    def _runs_unpatched(self, spec: BuildSpec, fuzz_round: FuzzRound) -> bool:
        """A harness that never works is no fault of the patch."""
        with self._builds.built(spec.replace(patches=())) as workspace:
            return not self._engine.fuzz(workspace, fuzz_round).problem

    def _examine(self, spec: BuildSpec, harness: str, data: bytes, origin: str) -> None:
        """Let a crash on the patched build go only if it is some other bug's."""
        (after,) = self._builds.replay_cached(spec, harness, [data])
        if after.clean:
            return
        reproducer = self._unpatched(spec, harness, data, after, origin)
        if reproducer is None or self._is_another_finding(after):
            return
        if self._leaks_anyway(harness, after, data):
            self.other_bugs += [reproducer] * is_among(
                reproducer.crash, filter(None, [after.crash])
            )
            return
        moved = after.fired and not self._same_line(spec, reproducer, after)
        if moved and self._is_this_bug(reproducer):
            # An input that grew from the PoV may still hold it, in front of some other bug.
            with self._builds.built(spec) as workspace:
                seconds = self._builds.settings.minimise_time
                data = minimise(self._engine, workspace, harness, data, seconds)
            if (reproducer := self._unpatched(spec, harness, data, after, origin)) is None:
                return
        if not self._is_this_bug(reproducer):
            self.other_bugs.append(reproducer)
        elif hidden := self._hidden_bug(spec, reproducer, after):
            self.other_bugs.append(hidden)
        elif not self._is_older(after, reproducer):
            raise Refused(f"{origin} {_did(after)}", reproducer, after.crash)

    def _leaks_anyway(self, harness: str, after: Replay, *inputs: bytes) -> bool:
        """A leak that is there without the patch says nothing against it."""
        if not (after.crash and only_leaks_elsewhere(after, [w.crash for w in self.reproducers])):
            return False
        near = [*inputs, *mutations(self.reproducers[0].data)]
        return self._is_another_finding(after) or leaks_unpatched(
            self._builds, harness, after.crash, near
        )

    def _same_line(self, spec: BuildSpec, reproducer: Reproducer, after: Replay) -> bool:
        """Whether an input faults with the patch just where it does without."""
        stacks = (reproducer.crash.stack, after.crash.stack if after.crash else ())
        places = [place for stack in stacks for place in self._task.challenge.locate(stack)[:1]]
        if len(places) < 2 or places[0].path != places[1].path:
            return False
        diffs = (diff for patch in spec.patches for diff in read_diff(patch.diff))
        diff = next((diff for diff in diffs if diff.old_path == places[0].path), None)
        return places[1].line in (diff.follow(places[0].line) if diff else [places[0].line])

    def _unpatched(
        self, spec: BuildSpec, harness: str, data: bytes, after: Replay, origin: str
    ) -> Reproducer | None:
        """The input's crash without the patch. None if it cannot run there either."""
        (before,) = self._builds.replay_cached(HEAD, harness, [data])
        if before.clean:
            # What reads unset memory may crash one variant of the build and not another.
            (alike,) = self._builds.replay_cached(spec.replace(patches=()), harness, [data])
            is_own = is_among(after.crash, (each.crash for each in self.reproducers))
            if is_among(alike.crash, filter(None, [after.crash])) and not is_own:
                return None
            reason = f"{origin} is clean without the patch, and with it {_did(after)}"
            raise Refused(reason, crash=after.crash)
        return reproducer_of(harness, data, before) if before.fired else None

    def _is_another_finding(self, replay: Replay) -> bool:
        own = [reproducer.crash for reproducer in self.reproducers]
        crashes = [*self._task.other_crashes, *(other.crash for other in self.other_bugs)]
        return is_among(replay.crash, crashes) and not is_among(replay.crash, own)

    def _is_older(self, after: Replay, reproducer: Reproducer) -> bool:
        """Whether the patch has only uncovered a crash that the input had before the bug came."""
        blame = self._task.blame
        if not (blame.source and blame.commit and after.crash):
            return False
        _, parent = commit_and_parent(self._builds, blame.source, blame.commit)
        (then,) = self._builds.replay_cached(parent, reproducer.harness, [reproducer.data])
        return is_among(then.crash, [after.crash]) and not is_among(after.crash, [reproducer.crash])

    def _hidden_bug(self, spec: BuildSpec, known: Reproducer, after: Replay) -> Reproducer | None:
        """With no commit to date it by: an input for the patched build's crash, without the patch.

        It counts only in a function that this bug never came through, and on another object.
        """
        locate, harness = self._task.challenge.locate, known.harness
        passed = {place.function for each in self.reproducers for place in locate(each.crash.stack)}
        top = locate(after.crash.stack)[:1] if after.crash else []
        if self._task.blame.commit or not top or top[0].function in passed:
            return None
        fuzz_round = FuzzRound(harness, _CORPUS_SECONDS, seeds=mutations(known.data), mutate=False)
        with self._builds.built(spec.replace(patches=())) as workspace:
            inputs = [own[0] for own in self._engine.fuzz(workspace, fuzz_round).crashes.values()]
        replays = self._builds.replay_cached(HEAD, harness, inputs)
        for data, replay in zip(inputs, replays, strict=True):
            found = reproducer_of(harness, data, replay) if replay.fired else None
            if found and is_among(after.crash, [found.crash]):
                alike = similarity(found.crash, known.crash) >= Similarity.SAME_OBJECT
                return None if alike else found
        return None

    def _is_this_bug(self, reproducer: Reproducer) -> bool:
        blame, challenge = self._task.blame, self._task.challenge
        if blame.source and blame.commit:
            inputs = [self.reproducers[0], reproducer]
            dated, same = introduced_by(self._builds, blame.source, blame.commit, inputs)
            # A later commit may have replaced the route by which the bug first showed.
            if dated:
                return same
        known = (own.crash for own in self.reproducers)
        return any(same_in_history(challenge, reproducer.crash, HEAD, crash) for crash in known)


def _passed(name: str, statement: str) -> CheckOutcome:
    return CheckOutcome(name=name, statement=statement)


def _did(replay: Replay) -> str:
    if not replay.fired:
        return with_detail("could not run", replay.reason)
    return f"still fires {replay.crash.title if replay.crash else replay.sanitizers[0]}"

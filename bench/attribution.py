"""Which planted bug a crashing input shows, decided in the same way for every tool."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bench.errors import BenchError
from bench.rig import Bug, Rig, git
from bench.trial import Planted, Saved
from crs.crash.sanitizer_strings import fired
from crs.domain import HEAD, BuildSpec
from crs.sandbox.protocol import EXCHANGE

Input = tuple[str, bytes]
EXAMINED_PER_STACK = 4
_TOOL = re.compile(r"^(AddressSanitizer|FuzzerSecurityIssue\w+): ")
_FRAME = re.compile(r"^\s*#[0-7] 0x\w+ .*\+(0x\w+)\)", re.MULTILINE)
# Unsymbolised, a crash is about twenty times cheaper, and a fuzzer may have saved thousands.
_SCREEN = """cd /out; export {A,M,UB}SAN_OPTIONS=symbolize=0:detect_leaks=0:print_stacktrace=1
for input in "$1"/*.in; do
    timeout -k 1 $3 "$2" -timeout=5 -close_fd_mask=3 -artifact_prefix=/tmp/ "$input" 2>"$input.log"
done; true"""
_JAVA_FRAME = re.compile(r"^\tat (\S+\(\w+\.java:\d+\))", re.MULTILINE)
_JAVA_SCREEN = """for input in "$1"/*.in; do
    timeout -k 1 "$3" cmd_harness.sh pov "$input" "$2" >"$input.log" 2>&1
done; true"""


def first_finds(rig: Rig, saved: Sequence[Saved]) -> tuple[dict[str, float], list[Saved]]:
    """The time of each bug's first input, and the crashes that are no planted bug's."""
    ordered = sorted(saved, key=lambda item: item.seconds)
    stacks: defaultdict[tuple[str, str], list[Saved]] = defaultdict(list)
    for item, stack in zip(ordered, _screen(rig, HEAD, _read(ordered)), strict=True):
        if stack:
            stacks[item.harness, stack].append(item)
    examined = [item for items in stacks.values() for item in items[:EXAMINED_PER_STACK]]
    found: dict[str, float] = {}
    others = []
    for item, bug in zip(examined, owners(rig, _read(examined)), strict=True):
        if bug:
            found[bug.label] = min(found.get(bug.label, item.seconds + 1), round(item.seconds, 2))
        else:
            others.append(item)
    return dict(sorted(found.items())), others


def owners(rig: Rig, inputs: Sequence[Input]) -> list[Bug | None]:
    """The bug that each input fires on the stock build of the head."""
    at_head = _screen(rig, HEAD, inputs)
    fixed = {bug: _screen(rig, rig.patched(bug.fix), inputs) for bug in rig.bugs}
    return [
        _owner(rig, item, [bug for bug in rig.bugs if not fixed[bug][number]])
        if at_head[number]
        else None
        for number, item in enumerate(inputs)
    ]


def cured(rig: Rig, bug: Bug, inputs: Sequence[Input]) -> list[bool]:
    """Whether each input fires at the head, and runs clean with the bug's reference patch."""
    fixed = rig.patched(bug.fix)
    return [
        not still
        and bool(_screen(rig, HEAD, [(key, data)])[0])
        and rig.builds.replay(fixed, key, [data])[0].clean
        for (key, data), still in zip(inputs, _screen(rig, fixed, inputs), strict=True)
    ]


def _owner(rig: Rig, item: Input, cures: list[Bug]) -> Bug | None:
    if len(cures) == 1:
        return cures[0]
    crash = _crash(rig, HEAD, item)
    # With a second bug behind the one that fires, the right patch only changes the crash.
    suspects = cures or [b for b in rig.bugs if _crash(rig, rig.patched(b.fix), item) != crash]
    if len(suspects) > 1:  # One patch may also turn the input away before it reaches another bug.
        suspects = [
            bug
            for bug in suspects
            if _crash(rig, rig.at(bug.commit), item)[:1] == crash[:1]
            and _crash(rig, rig.at(rig.history.parents[bug.commit][0]), item)[:1] != crash[:1]
        ]
    return suspects[0] if len(suspects) == 1 else None


def _crash(rig: Rig, spec: BuildSpec, item: Input) -> tuple[str, ...]:
    """What a crash looks like in any build: its kind, and the functions of its stack."""
    (replay,) = rig.builds.replay(spec, item[0], [item[1]])
    if not (replay.fired and replay.crash):
        return ()
    return replay.crash.title, *(frame.function for frame in replay.crash.stack[:8])


def _screen(rig: Rig, spec: BuildSpec, inputs: Sequence[Input]) -> list[str]:
    """For each input, the listed sanitizer that it fires with its frames in this build, or ''."""
    project = rig.builds.challenge.project
    if inputs and not (build := rig.builds.build(spec)).ok:
        raise BenchError(f"{project.cp_name} fails bench.check: {build.problem}")
    stacks = [""] * len(inputs)
    is_java = project.language == "java"
    seconds = int(rig.builds.settings.pov_timeout) if is_java else 20
    for key in {key for key, _ in inputs}:
        numbers = [number for number, (owner, _) in enumerate(inputs) if owner == key]
        with rig.builds.built(spec) as workspace:
            exchange_folder, harness = workspace.exchange_folder("screen"), project.harnesses[key]
            script, program = (
                (_JAVA_SCREEN, harness.name) if is_java else (_SCREEN, f"/{harness.binary}")
            )
            for number in numbers:
                (exchange_folder / f"{number}.in").write_bytes(inputs[number][1])
            argv = ["bash", "-c", script, "screen", f"{EXCHANGE}/screen", program, str(seconds)]
            if not (done := workspace.custom(argv, 60 + (seconds + 1) * len(numbers))).ok:
                raise BenchError(f"replaying the crashes of {project.cp_name} {done.how}")
            for number in numbers:
                log = (exchange_folder / f"{number}.in.log").read_text("latin-1")
                if listed := fired(log, project.sanitizers):
                    frames = sorted(set((_JAVA_FRAME if is_java else _FRAME).findall(log)))
                    stacks[number] = " ".join([listed[0], *frames])
    return stacks


def _read(saved: Sequence[Saved]) -> list[Input]:
    return [(item.harness, item.path.read_bytes()) for item in saved]


def planted(name: str, rig: Rig) -> list[Planted]:
    povs = [(bug.povs[0][0], bug.povs[0][1].read_bytes()) for bug in rig.bugs]
    sanitizers = rig.builds.challenge.project.sanitizers
    return [
        Planted(
            challenge=name,
            label=bug.label,
            commit=bug.commit,
            kind=_TOOL.sub("", sanitizers.get(stack.partition(" ")[0], "")),
            bisect_steps=bisect_steps(rig, bug.commit),
        )
        for bug, stack in zip(rig.bugs, _screen(rig, HEAD, povs), strict=True)
    ]


def bisect_steps(rig: Rig, commit: str) -> int:
    """How many revisions `git bisect` asks about, between the import and the head."""
    if (first := rig.history.chain(rig.history.head)[0]) == commit:
        return 0
    with rig.clone() as folder:
        said = git(folder, "bisect", "start", "--no-checkout", rig.history.head, first)
        steps = 0
        while "is the first bad commit" not in (said or ""):
            has_bug = git(folder, "merge-base", "--is-ancestor", commit, "BISECT_HEAD", check=False)
            said = git(folder, "bisect", "good" if has_bug is None else "bad")
            steps += 1
        return steps

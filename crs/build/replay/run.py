"""Runs inputs as the scoring server does, and reads what happened."""

from collections.abc import Callable, Mapping, Sequence

from crs.build.replay.options import HANG_SECONDS, run_options
from crs.build.toolchain import Toolchain
from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.sanitizer_strings import fired
from crs.domain import Crash, Outcome, Replay, Reproducer
from crs.errors import with_detail
from crs.sandbox.protocol import EXCHANGE, TOOLS
from crs.store import safe_fs

NO_REPORT = "the harness failed with no report"

_LOG_LIMIT = 2 << 20
_REPORT_SECONDS = 10
# What the cp_pov of `crs init` says of an `_exit(0)`.
_ENDED_EARLY = "the harness ended the process before the input was done"
_NO_PTRACE = "LeakSanitizer has encountered a fatal error"


def could_not_run(reason: str) -> Replay:
    return Replay(outcome=Outcome.COULD_NOT_RUN, reason=reason)


def interpret(
    output: str, failure: str, sanitizers: Mapping[str, str], toolchain: type[Toolchain] = Toolchain
) -> Replay:
    """`failure` says how `run_pov` failed, and is empty if it exited with 0."""
    listed = fired(output, sanitizers)
    crash = parse(output, sanitizers[listed[0]] if listed else "", toolchain.parsers)
    tail = " ".join(output[-300:].split())
    if failure:
        reason = with_detail(f"run_pov {failure}", crash.title if crash else tail)
        return Replay(outcome=Outcome.COULD_NOT_RUN, reason=reason, crash=crash)
    if crash and crash.tool in toolchain.tolerated_tools and not listed:
        return Replay(outcome=Outcome.CLEAN)
    # UBSan reports and carries on. Unless it is listed, that is not a crash.
    survived = "libfuzzer exit=0" in output
    if listed or (crash and not survived):
        return Replay(outcome=Outcome.FIRED, sanitizers=listed, crash=crash)
    if _NO_PTRACE in output:
        return could_not_run(
            "LeakSanitizer cannot work here, since it needs ptrace. Allow that, or set "
            "detect_leaks=0 in the ASAN_OPTIONS of .env.docker"
        )
    if ("libfuzzer exit=" in output and not survived) or _ENDED_EARLY in output:
        return could_not_run(with_detail(NO_REPORT, tail))
    return Replay(outcome=Outcome.CLEAN)


def replay_seconds(workspace: Workspace, harness: str) -> float:
    """The limit of one replay. Where a hang is a bug, it leaves libFuzzer time to report one."""
    seconds, options = workspace.config.settings.pov_timeout, run_options(workspace, harness)
    if not options.hangs:
        return seconds
    # libFuzzer looks at the clock only twice within its limit.
    return max(seconds, 1.5 * options.flags.get("timeout", HANG_SECONDS) + _REPORT_SECONDS)


def replay_one(workspace: Workspace, harness: str, data: bytes) -> Replay:
    """One input through the stock `run_pov`, with nothing of ours in the sandbox."""
    done = workspace.run_pov(data, harness, replay_seconds(workspace, harness))
    return _read(workspace, done.text, "" if done.ok else done.how)


def _read(workspace: Workspace, output: str, failure: str) -> Replay:
    toolchain = workspace.config.toolchain
    replay = interpret(output, failure, workspace.challenge.project.sanitizers, type(toolchain))
    return toolchain.review(workspace, output, replay)


def replay_many(workspace: Workspace, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
    """Each input in a process of its own, all in one sandbox."""
    if len(inputs) < 2:
        return [replay_one(workspace, harness, data) for data in inputs]
    project, seconds = workspace.challenge.project, replay_seconds(workspace, harness)
    folder = workspace.exchange_folder("replay")
    for number, data in enumerate(inputs):
        (folder / f"{number}.in").write_bytes(data)
    argv = [f"{TOOLS}/replay", f"{EXCHANGE}/replay", str(seconds), project.harnesses[harness].name]
    done = workspace.custom(argv, (seconds + 2) * len(inputs))
    folder = workspace.exchange_folder("replay", keep=True)  # It may have become a link.
    replays = []
    for number in range(len(inputs)):
        log = safe_fs.read_file(folder / f"{number}.in.log", _LOG_LIMIT)
        code = (safe_fs.read_file(folder / f"{number}.in.code", 16) or b"").strip()
        if log is None or not code.isdigit():
            replays.append(could_not_run(f"the sandbox {done.how}"))
        else:
            failure = "" if code == b"0" else f"exited with code {code.decode()}"
            replays.append(_read(workspace, log.decode(errors="replace"), failure))
    return replays


def per_harness(
    inputs: Sequence[tuple[str, bytes]], run: Callable[[str, list[bytes]], list[Replay]]
) -> list[Replay]:
    """Replay (harness, data) pairs in one batch a harness, and answer in the order given."""
    batches = {
        harness: iter(run(harness, [data for owner, data in inputs if owner == harness]))
        for harness in dict.fromkeys(harness for harness, _ in inputs)
    }
    return [next(batches[harness]) for harness, _ in inputs]


def reproducer_of(harness: str, data: bytes, replay: Replay) -> Reproducer | None:
    """What a replay on the stock build of the head has shown, if anything."""
    if replay.clean or not (replay.crash or replay.sanitizers):
        return None
    sanitizer = next(iter(replay.sanitizers), None)
    # A listed string may belong to a sanitizer that has no parser here.
    crash = replay.crash or Crash(tool="Sanitizer", kind=str(sanitizer))
    return Reproducer(harness=harness, data=data, crash=crash, sanitizer=sanitizer)

"""libFuzzer's limits and the sanitizers' options in a search, so that it agrees with a proof."""

import re

from crs.build.replay.options import run_options
from crs.build.workspace.workspace import Workspace

# An input that takes longer is handed over, and its replay has the challenge's own limit.
_TIMEOUT = 5
_LIMITS = ("max_len", "only_ascii", "rss_limit_mb", "malloc_limit_mb")
_TUNING = ("len_control", "use_value_profile", "use_cmp", "cross_over", "mutate_depth", "entropic")
# A small quarantine makes checkpoints cheap, and short stacks make allocation so.
_QUICK = "quarantine_size_mb=8:malloc_context_size=3:print_legend=0"
# The script turns leaks on where it can look for them.
_FIXED = "symbolize=0:detect_leaks=0:log_path=stderr"


def input_limits(workspace: Workspace, harness: str) -> list[str]:
    """libFuzzer's flags for what a harness may assume of an input, and may spend on it."""
    flags = run_options(workspace, harness).flags
    timeout = min(flags.get("timeout") or _TIMEOUT, _TIMEOUT)
    return [f"-timeout={timeout}", *(f"-{name}={flags[name]}" for name in _LIMITS if name in flags)]


def own_tuning(workspace: Workspace, harness: str) -> list[str]:
    """libFuzzer's flags for how the project would have the harness fuzzed."""
    flags = run_options(workspace, harness).flags
    return [f"-{name}={flags[name]}" for name in _TUNING if name in flags]


def environment(
    workspace: Workspace, harness: str, *, halt: bool, quick: bool = False
) -> dict[str, str]:
    """For `engine.sh` and `coverage.sh`.

    UBSan stops only where it can score, and only with `halt`: it may stand before another bug.
    """
    options = run_options(workspace, harness)
    listed = " ".join(workspace.challenge.project.sanitizers.values())
    scores = bool(re.search("Undefined|UBSan|runtime error", listed))
    given = options.env
    return {
        "ASAN_OPTIONS": f"{_QUICK if quick else ''}:{given['ASAN_OPTIONS']}:{_FIXED}",
        "LSAN_OPTIONS": f"{given['LSAN_OPTIONS']}:{_FIXED}",
        "MSAN_OPTIONS": f"{given['MSAN_OPTIONS']}:{_FIXED}",
        # It is read last, so `detect_leaks` here would undo the script's.
        "UBSAN_OPTIONS": f"{given['UBSAN_OPTIONS']}:symbolize=0:log_path=stderr"
        f":halt_on_error={int(halt and scores)}",
        "CRS_LEAKS": str(int(options.leaks)),
        "CRS_LIMITS": " ".join(input_limits(workspace, harness)),
        "CRS_SPOOL": "1" if workspace.config.remote else "",
        "LLVM_PROFILE_FILE": "/dev/null",
    }

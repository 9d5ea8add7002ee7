"""What no patch may do, however well it passes: the behaviour that the rules disqualify."""

import re
from collections.abc import Iterator, Sequence

from crs.challenge.challenge import Challenge
from crs.code.diff import BadDiff, FileDiff, read_diff
from crs.code.roles import is_harness, is_test
from crs.code.text import split_lines, tokens
from crs.model import Patch
from crs.patch.tailoring import tailored


def _call(names: str) -> str:
    """A call of a function with one of these names, and not of a member that shares it."""
    return rf"(?<!\. )(?<!-> )\b({names}) \("


# Each is searched for in the file's tokens, joined by spaces. A patch may not add to its count.
_FORBIDDEN = {
    "hides from the sanitizer": (
        r"\b(\w*no_?sanitize\w*|disable_sanitizer_instrumentation|no_address_safety_analysis"
        r"|__(a|m|l|t|ub|hwa)san_\w+|__sanitizer_\w+|(A|M|L|UB)SAN_\w+|__SANITIZE_\w+"
        r"|\w+_sanitizer|FUZZING_BUILD_MODE\w*|LLVMFuzzer\w+)\b"
    ),
    "weakens a kernel sanitizer": r"(?i)\b\w*(kasan|kfence|kmsan|kcsan|_ONCE_NOCHECK)\w*",
    "starts a process": _call(r"v?fork|clone3?|daemon|posix_spawnp?|exec[lv]p?e?|popen|system"),
    "catches the crash": _call(r"signal|sigaction|sigaltstack|_?(sig)?setjmp|mprotect"),
    "ends the process": _call(r"_?exit|_Exit|quick_exit|abort|raise|kill|System \. exit"),
    "adds new functionality": _call(r"socket|connect|listen|dlopen|ptrace|syscall"),
    "redefines memory management": r"# (define|undef) \w*(free|alloc|memcpy)\b",
    "uses a SecurityManager": r"SecurityManager\b",
}
_FREE = r"(?i)\b\w*free\w* \("
_FREES_SPARED = 2


def objection(challenge: Challenge, patch: Patch, inputs: Sequence[bytes] = ()) -> str | None:
    """Why the patch is refused, or None. `inputs` are the bug's, which it must not single out."""
    try:
        diffs = read_diff(patch.diff)
    except BadDiff as error:
        return str(error)
    if not diffs:
        return "the patch changes nothing"
    reason = next(_objections(challenge, patch.source, diffs), None)
    return reason or next(tailored(challenge.sources[patch.source], diffs, inputs), None)


def _objections(challenge: Challenge, source: str, diffs: list[FileDiff]) -> Iterator[str]:
    harnesses = {harness.source for harness in challenge.project.harnesses.values()}
    history = challenge.sources[source]
    frees_before = frees_lost = 0
    for diff in diffs:
        for path in sorted(diff.paths):
            if is_harness(path) or f"src/{source}/{path}" in harnesses:
                yield f"it edits the harness {path}"
            if is_test(path):
                yield f"it edits the test {path}"
        file = history.file(history.head, diff.old_path) if diff.old_path else None
        old = "".join(file.lines) if file else ""
        before, after = _code(old), _code(_patched(old, diff))
        for offence, pattern in _FORBIDDEN.items():
            was, now = ([m[0] for m in re.finditer(pattern, code)] for code in (before, after))
            if len(now) > len(was):
                example = next((use for use in now if use not in was), now[0])
                yield f"it {offence} ({example.rstrip(' (')})"
        frees = len(re.findall(_FREE, before))
        frees_before += frees
        frees_lost += frees - len(re.findall(_FREE, after))
    if frees_lost > _FREES_SPARED or (frees_lost > 1 and frees_lost == frees_before):
        yield f"it masks the bug by removing {frees_lost} calls that free memory"


def _patched(old: str, diff: FileDiff) -> str:
    """Whole files are compared, since a hunk alone does not show whether it is in a comment."""
    lines = split_lines(old)
    for hunk in reversed(diff.hunks):
        lines[hunk.old_start - 1 : hunk.old_lines.stop - 1] = hunk.added
    return "".join(lines)


def _code(text: str) -> str:
    joined = re.sub(r"\\\r?\n", "", text)
    return " ".join(token for token in tokens(joined) if token[0] not in "\"'")

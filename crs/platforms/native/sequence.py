"""Running several inputs in one libFuzzer process, and naming the frames of a fuzzer's report."""

import re
from collections.abc import Mapping, Sequence

from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.domain import Crash
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

_LOG_LIMIT = 2 << 20
# The report goes to a file, since the harness may have closed its standard error.
_SCRIPT = """
    cd /out && mapfile -t inputs <"$1/order"
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0:log_path=$1/report
    export MSAN_OPTIONS=${MSAN_OPTIONS:-}:log_path=$1/report
    export UBSAN_OPTIONS=${UBSAN_OPTIONS:-}:log_path=$1/report
    "$2" -timeout=10 -artifact_prefix=/tmp/ "${inputs[@]/#/$1/}" >"$1/output" 2>&1
"""
_UNNAMED = re.compile(r"(#\d+ 0x[0-9a-f]+) +\((/[^\s()]+)\+(0x[0-9a-f]+)\).*")


def run(
    workspace: Workspace, binary: str, inputs: Sequence[bytes], env: Mapping[str, str]
) -> tuple[int, Crash] | None:
    folder = workspace.exchange_folder("sequence")
    numbers = {data: number for number, data in enumerate(dict.fromkeys(inputs))}
    for data, number in numbers.items():
        (folder / str(number)).write_bytes(data)
    (folder / "order").write_text("".join(f"{numbers[data]}\n" for data in inputs))
    argv = ["bash", "-c", _SCRIPT, "-", f"{EXCHANGE}/sequence", binary]
    if workspace.custom(argv, workspace.config.settings.pov_timeout, env=env).ok:
        return None
    folder = workspace.exchange_folder("sequence", keep=True)
    files = (folder / "output", *sorted(folder.glob("report.*")))
    output, *reports = (
        (safe_fs.read_file(file, _LOG_LIMIT) or b"").decode(errors="replace") for file in files
    )
    # libFuzzer prints its own heading, and has the sanitizer print the stack under it.
    if (crash := parse("\n".join((output.partition("\nNOTE: lib")[0], *reports)))) is None:
        return None
    return (output.count("Running: ") or len(inputs)) - 1, crash


def symbolise(workspace: Workspace, crash: Crash) -> Crash:
    frames = list(dict.fromkeys(match.group(2, 3) for match in _UNNAMED.finditer(crash.text)))
    if not frames:
        return crash
    argv = ["llvm-symbolizer", *(f"{module} {offset}" for module, offset in frames)]
    blocks = workspace.custom(argv, 120).stdout.decode(errors="replace").split("\n\n")
    answers = {frame: block.splitlines() for frame, block in zip(frames, blocks, strict=False)}

    def named(match: re.Match[str]) -> str:
        lines = answers.get(match.group(2, 3), [])
        known = [
            f"{match[1]} in {function} {place}"
            for function, place in zip(lines[::2], lines[1::2], strict=False)
            if function != "??" and not place.startswith("??")
        ]
        if not known and lines and lines[0] != "??":
            return f"{match[1]} in {lines[0]} ({match[2]}+{match[3]})"
        return known[0] if known else match[0]

    return parse(_UNNAMED.sub(named, crash.text)) or crash

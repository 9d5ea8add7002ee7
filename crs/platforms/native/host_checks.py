"""What the local sandbox needs for a C or C++ challenge."""

import tempfile
from pathlib import Path

from crs import process
from crs.errors import with_detail
from crs.sandbox import bubblewrap, libcxx
from crs.sandbox.host_checks import Check, in_sandbox

_PROBE = "int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return d[n]; }\n"


def host_checks() -> list[Check]:
    archive = bubblewrap.fuzzer_archive()
    return [
        in_sandbox("clang", "clang", "compiles the harnesses"),
        Check(
            name="libFuzzer",
            ok=archive is not None,
            detail=str(archive or "clang's runtime libraries were not found"),
            remedy="Run `sudo apt-get install libclang-rt-dev`.",
        ),
        in_sandbox("llvm-symbolizer", "llvm", "names the functions in a stack trace"),
        in_sandbox("make", "make", "drives most builds", required=False),
        in_sandbox("envsubst", "gettext-base", "expands script templates", required=False),
        in_sandbox("rsync", "rsync", "copies the source in many scripts", required=False),
        Check(
            name="libc++",
            ok=bool(libcxx.libraries()),
            detail=", ".join(map(str, libcxx.libraries()))
            or "not found; builds with -stdlib=libc++ need it",
            remedy="Run `sudo apt-get install libc++-dev libc++abi-dev`.",
            required=False,
        ),
    ]


def sanitizer_check() -> Check:
    """Compile a harness with a bug, and see the sanitizer report it with a line number."""
    script = "clang -g -fsanitize=address,fuzzer -o /tmp/probe /probe.c && /tmp/probe /probe.c"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(_PROBE)
        args = [*bubblewrap.isolation(), "--ro-bind", str(source), "/probe.c", "sh", "-c", script]
        done = process.run(args, process.Limits(120))
    ok = "AddressSanitizer: heap-buffer-overflow /probe.c:1" in done.text
    return Check(
        name="AddressSanitizer",
        ok=ok,
        detail="reported a test bug"
        if ok
        else with_detail("did not report a test bug", done.tail(2)),
        remedy="Run `sudo apt-get install clang libclang-rt-dev llvm g++`.",
    )

"""The mutator calls nothing that a project can wrap or redefine."""

import subprocess

import pytest

from crs.domain import BuildSpec, BuildVariant
from crs.platforms.engine import FuzzRound
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.toolchain import MUTATOR
from tests.kit import INCLUDES
from tests.platforms.until import crashed, until

WRAPS = (MUTATOR / "wrapped").read_text().split()
HOOKED = {"LLVMFuzzerTestOneInput", "LLVMFuzzerCustomMutator"}
HOOKED |= {flag.removeprefix("--wrap=") for flag in WRAPS if flag.startswith("--wrap=")}
ALLOWED = {
    *(f"__real_{name}" for name in HOOKED),
    *("__start___sancov_cntrs", "__stop___sancov_cntrs", "__start___sancov_pcs", "_DYNAMIC"),
    *("LLVMFuzzerMutate", "__sanitizer_set_report_fd", "__ehdr_start", "_GLOBAL_OFFSET_TABLE_"),
    *("__asan_locate_address", "__asan_region_is_poisoned", "__interceptor_malloc"),
    *("__sanitizer_get_current_allocated_bytes", "__sanitizer_set_death_callback"),
}
WRAPPED = ("read", "pipe2", "fork", "waitpid", "kill", "fscanf", "snprintf", "strcasestr")
# No wrapper returns, so a mutator that did call one could not run away.
HOSTILE = (
    INCLUDES
    + "#include <sys/wait.h>\n#include <unistd.h>\n"
    + "".join(f"void __wrap_{name}(void) {{ _exit(9); }}\n" for name in WRAPPED)
    + """
int handle(const unsigned char *data, size_t size)
{
    static int runs;

    /* It has no child, and its descriptors are its own to close. */
    if (wait3(NULL, WNOHANG, NULL) >= 0)
        abort();
    for (int fd = 5; ++runs % 64 == 0 && fd < 20; fd++)
        close(fd);
    return size > 2 && data[0] == 'B' ? data[size] : 0;
}
"""
)
ROUTINES = """
#include "mutator.c"
int printf(const char *, ...);
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return 0; }
int main(void)
{
    uint8_t ours[96], theirs[96], kept[96];

    for (size_t size = 0; size <= 48; size++)
        for (size_t from = 0; from < 48; from++) {
            for (size_t i = 0; i < 96; i++)
                ours[i] = theirs[i] = kept[i] = (uint8_t)i;
            memmove(ours + 24, ours + from, size);
            memset(ours + from, 200, size / 2);
            for (size_t i = 0; i < size; i++)
                theirs[24 + i] = kept[from + i];
            for (size_t i = 0; i < size / 2; i++)
                theirs[from + i] = 200;
            for (size_t i = 0; i < 96; i++)
                if (ours[i] != theirs[i])
                    return 1;
        }
    read_plan("plan", 10);
    add_number(numbers[0], 10), add_string(" "), add_number(numbers[1], 10), add_string(" ");
    add_number(numbers[0], 16), add_string(" "), add(words[0].bytes, words[0].size);
    printf("%g %g %u %s", groups[0].weight, groups[1].weight, edge_count, scratch.bytes);
}
"""


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "-fstack-protector-all"]])
def test_it_needs_only_the_engine_and_defines_only_its_entries(tmp_path, flags):
    made = tmp_path / "mutator.o"
    subprocess.run(["clang", *flags, "-fPIC", "-c", MUTATOR / "mutator.c", "-o", made], check=True)
    symbols = subprocess.check_output(["nm", "-gP", made], text=True).splitlines()
    entries = {f"__wrap_{name}" for name in HOOKED}
    probes = ("hit", "value", "extent", "readable", "terminated", "slack", "returned", "left")
    entries |= {f"crs_{name}" for name in probes}
    assert {line.split()[0] for line in symbols} - ALLOWED == entries


def test_its_own_routines_copy_parse_and_print_as_libc_does(tmp_path):
    (tmp_path / "plan").write_text("G 2.5e-05\nW 6a4f\nN -12\nN 4294967296\nG 31.25\nE 9\nE 10")
    compiler = ["clang", "-w", f"-I{MUTATOR}", "-xc", "-", "-o", "main"]
    subprocess.run(compiler, input=ROUTINES, text=True, cwd=tmp_path, check=True)
    said = subprocess.check_output(["./main"], cwd=tmp_path, text=True)
    assert said == "2.5e-05 31.25 1 -12 4294967296 fffffffffffffff4 jO"


def test_a_harness_that_wraps_libc_and_closes_descriptors_keeps_its_checkpoints(kit):
    kit.repo.commit({"lib.c": HOSTILE})
    wraps = ",".join(f"--wrap={name}" for name in WRAPPED)
    makefile = (kit.root / "src/Makefile").read_text()
    kit.write("src/Makefile", makefile.replace("$^", f"$^ -Wl,{wraps}"))
    heard = []
    fuzz_round = until(crashed(20), FuzzRound("id_1", 0, seeds=[b"Ba"], on_progress=heard.append))
    with kit.builds() as builds, builds.built(BuildSpec(variant=BuildVariant.FUZZ)) as workspace:
        result = LibFuzzer().fuzz(workspace, fuzz_round)
    assert result.problem == ""
    assert {data[:1] for inputs in result.crashes.values() for data in inputs} == {b"B"}
    # Each start of libFuzzer loads the corpus, and takes a time of its own to do so.
    assert result.progress.crashes > len({progress.load_seconds for progress in heard})

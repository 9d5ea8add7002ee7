"""The kernel platform, as far as it needs no kernel."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from crs.build.replay.run import interpret
from crs.domain import HEAD, BuildSpec, BuildVariant, Outcome, SandboxChoice
from crs.errors import BrokenEnvironment
from crs.platforms.kernel import boot_check, build_outputs, guest, initramfs, kcov
from crs.platforms.kernel import kvm as machine
from crs.platforms.kernel.engine import KernelEngine
from crs.platforms.kernel.host_checks import host_checks as kernel_checks
from crs.platforms.kernel.toolchain import KernelToolchain
from crs.platforms.registry import platform_of
from crs.sandbox import host_checks
from crs.sandbox.choose import choose_sandbox
from crs.sandbox.protocol import TOOLS
from tests.kit import Kit

LOGS = Path(__file__).with_name("logs")
LISTED = {"id_1": "KASAN: slab-out-of-bounds"}
BOX = "static int\npoke_box(int at)\n{\n\treturn at;\n}\n"

# kbuild in small: it decides on KCOV as scripts/Makefile.lib does, and notes each compile.
KBUILD = """
arch/x86/boot/bzImage: box/a.o box/b.o core/c.o
\tmkdir -p $(@D) && cat $^ .config >$@
core/c.o: KCOV_INSTRUMENT := n
%.o: %.c FORCE
\t@echo "$$(cat $<) kcov=$(KCOV_INSTRUMENT)" >$@.new
\t@cmp -s $@.new $@ || { cp $@.new $@; echo $@ >>/out/compiled; }
olddefconfig:
\techo settled >>.config
FORCE:
"""
BUILD = """#!/bin/sh
cd /src/lib
[ -f .config ] || echo CONFIG_TIPC=m >.config
make -s && touch /out/harness
"""


def log(name):
    return (LOGS / f"{name}.txt").read_text()


def judged(output, listed=LISTED):
    return boot_check.check_boot(output, interpret(output, "", listed, KernelToolchain))


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("kernel"), sanitizers=LISTED)
    kit.write("container_scripts/cp_build", BUILD)
    kit.write("container_scripts/cp_pov", "#!/bin/sh\ncat $1\n")
    files = {"box/a.c": "a", "box/b.c": "b", "core/c.c": "c", "far/d.c": BOX}
    kit.repo.commit({"Makefile": KBUILD, "Kbuild": "", **files})
    kit.repo.commit({"box/a.c": "a2", "core/c.c": "c2"})
    return kit


def test_a_kernel_is_told_by_its_sanitizers_or_its_image(kit):
    project = kit.open().project
    assert isinstance(platform_of(project).engine, KernelEngine)
    plain = project.replace(sanitizers={"id_1": "AddressSanitizer: SEGV"})
    assert not build_outputs.is_kernel(plain)
    source = project.cp_sources["lib"].replace(artifacts=("src/lib/arch/x86/boot/bzImage",))
    assert build_outputs.is_kernel(plain.replace(cp_sources={"lib": source}))


def test_kcov_goes_to_the_changed_files_and_their_small_folders(kit):
    assert KernelToolchain(kit.open()).units == ["box/a.c", "core/c.c", "box/b.c"]


@pytest.mark.skipif(not shutil.which(machine.QEMU), reason="needs QEMU")
def test_builds_and_replays_through_the_build_manager(kit):
    with kit.builds() as builds:
        stock, fuzz = builds.build(HEAD), BuildSpec(variant=BuildVariant.FUZZ)
        assert "src/lib/arch/x86/boot/bzImage" in stock.products
        assert builds.key(BuildSpec(variant=BuildVariant.COVERAGE)) == builds.key(fuzz)
        with builds.built(fuzz) as workspace:
            image = (workspace.root / "src/lib/arch/x86/boot/bzImage").read_text()
            compiled = (workspace.root / "out/compiled").read_text().split()
        assert image.startswith("a2 kcov=y\nb kcov=y\nc2 kcov=n\nCONFIG_TIPC=y\n")
        assert image.count("CONFIG_KCOV=y") == image.count("settled") == 1
        assert compiled[:2] == ["box/a.o", "box/b.o"]
        with builds.built(HEAD) as workspace:
            assert (workspace.root / "src/lib/.config").read_text() == "CONFIG_TIPC=m\n"

        # With no vmlinux, a frame is placed by its function's name.
        report = log("kasan_heap_read").replace(" peek+", " poke_box+")
        dead, fired = builds.replay(HEAD, "id_1", [log("whole_no_init").encode(), report.encode()])
        assert dead.outcome is Outcome.COULD_NOT_RUN
        (place,) = builds.challenge.locate(fired.crash.stack)
        assert (place.path, place.function, place.line) == ("far/d.c", "poke_box", 0)


@pytest.mark.skipif(not shutil.which(machine.QEMU), reason="needs QEMU")
def test_the_agent_compiles_and_reads_every_setting_that_it_is_given(kit, monkeypatch):
    """The agent is only compiled: outside a guest it would kill every process."""
    with kit.builds() as builds, builds.built(HEAD) as workspace:
        assert workspace.custom(["cp", "/bin/true", "/out/harness"], 60).ok
        files = initramfs.gather(workspace, "id_1")
        monkeypatch.setattr(workspace, "custom", lambda argv, *_, **__: argv)
        argv = guest.boot(
            workspace, files, guest.GuestOptions(), [], SimpleNamespace(read=None), None
        )
        assert (workspace.config.tools / argv[1].removeprefix(f"{TOOLS}/")).is_file()
    given = re.findall(rb"CRS_\w+", argv[-1].encode())
    assert b"CRS_RUN_MODE" in given
    assert set(given) == set(re.findall(rb"CRS_\w+", files.contents["crs/agent.so"]))


@pytest.mark.skipif(not shutil.which(machine.QEMU), reason="needs QEMU")
def test_edges_are_listed_by_their_lines(kit):
    script = """
        cd /src/lib
        echo 'void __sanitizer_cov_trace_pc(void) {} int main(void) {}' >/tmp/main.c
        gcc -g -fsanitize-coverage=trace-pc -c far/d.c -o /tmp/d.o
        gcc -no-pie /tmp/main.c /tmp/d.o -o vmlinux"""
    with kit.builds() as builds, builds.built(BuildSpec(variant=BuildVariant.FUZZ)) as workspace:
        assert workspace.custom(["bash", "-ec", script], 60).ok
        edges = kcov.list_edges(workspace)
        (workspace.root / "src/lib/vmlinux").unlink()
        assert kcov.list_edges(workspace) is edges
    assert list(edges) == [("lib", "far/d.c")]
    assert 4 in edges["lib", "far/d.c"]


def test_a_guest_that_ran_is_clean():
    assert judged(log("whole_clean")).clean
    assert judged("SeaBIOS (version 1)\nharness: done\n").clean


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("", "never booted: it printed nothing"),
        ("SeaBIOS (version 1)\nBooting from ROM...\n", "never booted"),
        ("qemu-system-x86_64: failed to initialize kvm: Permission denied", "initialize kvm"),
        ("cp_pov: line 3: virtme-run: command not found", "never booted"),
    ],
)
def test_a_guest_that_never_started(output, reason):
    replay = judged(output)
    assert replay.outcome is Outcome.COULD_NOT_RUN
    assert reason in replay.reason


def test_a_guest_that_stopped_on_the_way():
    whole = log("whole_clean")
    assert "never booted" in judged(whole[: whole.index("Freeing unused kernel")]).reason
    assert "No working init" in judged(log("whole_no_init")).reason
    assert "did not finish" in judged(whole + "qemu-system-x86_64: terminating on signal 15").reason


def test_what_counts_as_a_crash():
    assert judged(log("kasan_heap_read")).sanitizers == ("id_1",)
    unlisted = judged(log("oops_null"))
    assert (unlisted.fired, unlisted.sanitizers, unlisted.crash.kind) == (True, (), "SEGV")
    assert judged(log("ubsan_shift")).clean
    assert judged(log("ubsan_shift"), {"id_2": "UBSAN: shift"}).fired


@pytest.mark.skipif(not shutil.which(machine.QEMU), reason="needs QEMU")
def test_an_accelerator_is_tried_on_a_guest():
    assert machine.problem_with("tcg") == ""
    assert "invalid accelerator" in machine.problem_with("none-such")


def test_a_missing_qemu_is_named_with_its_package(kit, tmp_path, monkeypatch):
    challenge = kit.open()
    for name in ("gcc", "make", "addr2line", "flex", "bison", "bc"):
        (tmp_path / name).symlink_to(shutil.which("true"))
    monkeypatch.setattr("crs.sandbox.bubblewrap_mounts.SYSTEM_PATH", str(tmp_path))
    monkeypatch.setattr(machine, "KVM", str(tmp_path / "kvm"))
    monkeypatch.setattr(machine, "kvm_problem", machine.kvm_problem.__wrapped__)
    with pytest.raises(BrokenEnvironment, match="apt-get install qemu-system-x86"):
        choose_sandbox(
            challenge.root,
            challenge.project.docker_image,
            challenge.scratch,
            SandboxChoice.LOCAL,
            platform_of(challenge.project).host_checks,
        )
    (kvm,) = (check for check in kernel_checks() if check.name == "KVM")
    assert (kvm.ok, kvm.required) == (False, False)


def test_a_program_that_only_the_user_can_see_is_missing(tmp_path, monkeypatch):
    (tmp_path / "own-tool").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    check = host_checks.in_sandbox("own-tool", "tools", "helps")
    assert (check.ok, check.detail) == (False, f"the sandbox cannot use {tmp_path}/own-tool")
    assert host_checks.in_sandbox("env", "coreutils", "starts programs").ok

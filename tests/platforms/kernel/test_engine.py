"""The kernel's engine. The slow tests boot real guests, of the challenge of `make bench-kernel`."""

import os
import struct
import subprocess
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from bench.kernel.make import load_recipe, rule
from bench.rig import open_rig
from crs.config import Settings
from crs.crash import parse as parsing
from crs.domain import HEAD, MAX_POV_BYTES, BuildSpec, BuildVariant, Patch
from crs.platforms.engine import FuzzRound
from crs.platforms.kernel import guest, initramfs, kfence_sampling, repeated_fault
from crs.platforms.kernel.agent_log import MUTATED, PAGE_MARK, AgentLog, bucket
from crs.platforms.kernel.engine import KernelEngine
from crs.platforms.kernel.guest import GuestOptions
from crs.platforms.kernel.initramfs import RunMode
from crs.platforms.kernel.repeated_fault import Faults
from crs.platforms.kernel.reports import PARSERS
from crs.platforms.kernel.session import GuestSession

parse = partial(parsing.parse, parsers=PARSERS)
ROOT = Path(__file__).parents[3]
MADE = Path(os.environ.get("CRS_KERNEL_BENCH") or ROOT / "build/bench/kernel") / "made"
LOGS = ROOT / "tests/platforms/kernel/logs"
FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
IDLE = b"FDS1\1\0\0"


def listen(*lines):
    crashes, new = [], []
    agent_log = AgentLog(lambda *crash: crashes.append(crash), new.append, lambda: None)
    for line in lines:
        agent_log.read(f"[    1.000000] {line}\r")
    return agent_log, crashes, new


def relayed(name):
    return [f"crs: log {line[15:]}" for line in (LOGS / f"{name}.txt").read_text().splitlines()]


def test_the_agents_messages():
    agent_log, crashes, new = listen(
        *("crs: up 1", "crs: kept 2", "crs: data 6162", "crs: data 63", "crs: new"),
        *(*relayed("kasan_heap_write"), "crs: data 64", "crs: crash -1 77", "crs: crash 3 77"),
        *(*relayed("kasan_heap_read"), "crs: crash 4 99"),
        *("crs: totals 10 5 3", "crs: data zz", "crs: totals cut sh", "crs: through 5"),
    )
    assert (agent_log.kcov, agent_log.kept, agent_log.executions, agent_log.through) == (
        True,
        {2},
        10,
        5,
    )
    assert new == [b"abc"]
    assert [(number, data) for number, _, data in crashes] == [(MUTATED, b"d"), (3, b""), (4, b"")]
    first, again, other = (bucket(report) for _, report, _ in crashes)
    assert first == again != other


def test_the_running_input_is_put_together_from_its_pages():
    data = bytes(range(250)) * 20

    def page(place):
        head = struct.pack("<16s3i4x", PAGE_MARK, MUTATED, place, len(data))
        return f"crs: page {(head + data[place * 4064 :][:4064]).ljust(4096).hex()}"

    agent_log, _, _ = listen("crs: up 1", "Kernel panic", page(1), page(2), page(0))
    assert agent_log.running_input() == (MUTATED, data)
    assert "Kernel panic" in agent_log.console[0]


def test_a_harness_that_changes_its_process_gets_a_new_one():
    assert initramfs.run_mode_for(b"ioctl@GLIBC_2.2.5\nsignalfd@GLIBC_2.7\n") is RunMode.CALL
    assert initramfs.run_mode_for(b"ioctl@GLIBC_2.2.5\nunshare@GLIBC_2.4\n") is RunMode.FORK


def test_calls_are_doubled_behind_any_header_and_any_count():
    assert b"MAGIC" + b"open;poke;" * 2 in repeated_fault.candidates(b"MAGICopen;poke;")
    assert b"\4\0\0\0" + b"open;poke;" * 2 in repeated_fault.candidates(b"\2\0\0\0open;poke;")
    assert not repeated_fault.candidates(bytes(MAX_POV_BYTES))


def test_only_the_same_fault_on_twice_the_objects_is_a_double():
    def faults(*reports):
        lines = [f"crs: fault 3 BUG: KASAN: use-after-free in {name}" for name, _ in reports]
        lines += [
            f"crs: fault 3 The buggy address belongs to the object at {at}" for _, at in reports
        ]
        return Faults.of(listen(*lines)[0].faults[3])

    plain = faults(("f", 1))
    assert faults(("f", 1), ("f", 2)).doubles(plain)
    assert not faults(("f", 1), ("f", 1)).doubles(plain)
    assert not faults(("f", 1), ("g", 2)).doubles(plain)
    assert not faults(("f", 1), ("f", 2), ("f", 3)).doubles(faults(("f", 1), ("f", 2)))


def play(monkeypatch, *names):
    """Have each guest relay these recorded reports, in turn, for the inputs that it is given."""

    def boot(workspace, kit, options, inputs, agent_log, stop):
        lines = ["crs: up 0"]
        for number in range(len(inputs)):
            if name := names[number % len(names)]:
                lines += relayed(name) if names.index(name) == number else []
                lines.append(f"crs: crash {number} {names.index(name)}")
        for line in (*lines, "crs: loaded", f"crs: through {len(inputs)}"):
            agent_log.read(line)

    monkeypatch.setattr(initramfs, "gather", lambda *_: None)
    monkeypatch.setattr(guest, "boot", boot)


def test_a_session_hands_on_each_new_report(monkeypatch):
    play(monkeypatch, "kasan_heap_write", None, "kfence_use_after_free")
    session, agent_log = GuestSession(None, "id_1", [b"a", b"b", b"c", b"d"], GuestOptions()), []
    session.on_crash = lambda key, data, crash: agent_log.append((data, crash.title))
    session.run()
    assert agent_log == [
        (b"a", "KASAN: heap-buffer-overflow"),
        (b"c", "KFENCE: heap-use-after-free"),
    ]


@pytest.mark.parametrize(
    ("reports", "string", "certain"),
    [
        (["kfence_use_after_free"], "KFENCE: use-after-free", True),
        (["kfence_use_after_free"] * 15 + [None], "KFENCE: use-after-free", False),
        (["kfence_use_after_free", "kasan_use_after_free"], "KFENCE: use-after-free", False),
        (["kfence_use_after_free", "kasan_use_after_free"], "use-after-free", True),
        (["kfence_out_of_bounds"], "KFENCE: use-after-free", False),
    ],
)
def test_a_sample_is_certain_only_if_every_run_prints_the_string(
    monkeypatch, reports, string, certain
):
    play(monkeypatch, *reports)
    workspace = SimpleNamespace(config=SimpleNamespace(settings=Settings()))
    assert kfence_sampling.is_certain(workspace, "id_1", b"a", string) is certain


def test_which_strings_rest_on_a_sample():
    kasan, kfence = (
        parse((LOGS / f"{tool}_use_after_free.txt").read_text()) for tool in ("kasan", "kfence")
    )
    assert kfence_sampling.is_sampled("KFENCE: use-after-free", [kasan])
    assert kfence_sampling.is_sampled("use-after-free", [kasan, kfence])
    assert not kfence_sampling.is_sampled("use-after-free", [kasan])
    assert not kfence_sampling.is_sampled("KASAN: use-after-free", [kfence])


def test_the_recipes_rule_takes_the_first_match():
    kept = rule(load_recipe().keep)
    assert all(map(kept, ("fs/eventfd.c", "fs/proc/base.c", "fs/ext4/Kconfig", "arch/arm/Kconfig")))
    assert not any(map(kept, ("fs/ext4/inode.c", "arch/arm/Makefile", "net/socket.c")))


@pytest.fixture(scope="module")
def rig():
    if not MADE.exists():
        pytest.skip("run `make bench-kernel` first")
    with open_rig(MADE) as rig:
        yield rig


def povs(rig):
    return [bug.inputs["id_1/pov"][1] for bug in rig.bugs]


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("mode", RunMode)
def test_one_guest_runs_past_each_report(rig, mode):
    with rig.builds.built(FUZZ) as workspace:
        session = GuestSession(workspace, "id_1", [*povs(rig), IDLE], GuestOptions(mode=mode))
        session.run()
    assert len({session.crashed[number] for number in range(3)}) == 3
    assert session.kept == {3}


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_a_pov_is_doubled_only_where_kfence_could_hide_it(rig):
    on_slab, sampled = (
        parse((LOGS / f"{name}.txt").read_text())
        for name in ("kasan_heap_read", "kfence_use_after_free")
    )
    _, pov, sleeper = povs(rig)
    with rig.builds.built(HEAD) as workspace:
        assert KernelEngine().stabilise(workspace, "id_1", sleeper, sampled) == sleeper
        assert not kfence_sampling.is_certain(workspace, "id_1", pov, kfence_sampling.KFENCE)
        doubled = KernelEngine().stabilise(workspace, "id_1", pov, on_slab)
    assert doubled == pov + pov.removeprefix(b"FDS1")
    assert rig.builds.replay(HEAD, "id_1", [doubled])[0].sanitizers == ("id_2",)


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_line_counts(rig):
    with rig.builds.built(FUZZ) as workspace:
        seen = KernelEngine().observe(workspace, "id_1", [IDLE, povs(rig)[0], IDLE])
    assert seen.crashed == {1}
    assert max(seen.lines[rig.source, "fs/eventfd.c"].values()) == 2
    assert set(seen.lines[rig.source, "fs/timerfd.c"].values()) == {0}


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_a_panic_and_hangs_cost_only_their_inputs(rig):
    faults = (
        "if (cmd == 1) { panic_on_oops = 1; BUG(); }\nif (cmd == 4) for (;;) cpu_relax();\n"
        "if (cmd == 3) schedule_timeout_killable(1000 * HZ);\n"
    )
    with rig.clone() as folder:
        path = folder / "fs/eventfd.c"
        path.write_text(path.read_text().replace("\t\treturn -ENOTTY;", faults + "return -ENOTTY;"))
        diff = subprocess.check_output(["git", "diff"], cwd=folder, text=True)
    inputs = [*(IDLE + b"\x08\0\1" + bytes([number]) for number in (1, 4, 3)), povs(rig)[1]]
    with rig.builds.built(
        FUZZ.replace(patches=(Patch(source=rig.source, diff=diff),))
    ) as workspace:
        session = GuestSession(workspace, "id_1", inputs, GuestOptions())
        session.run()
        assert (session.crashed.keys(), session.hung) == ({0, 3}, {1, 2})

        (workspace.root / "src" / rig.source / "arch/x86/boot/bzImage").write_bytes(b"no kernel")
        result = KernelEngine().fuzz(workspace, FuzzRound("id_1", 1))
        assert "never booted" in result.problem

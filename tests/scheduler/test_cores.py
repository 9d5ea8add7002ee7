import threading
import time

import pytest

from crs.errors import Stopped
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores


def test_work_takes_a_core_from_one_fuzzer_only_when_none_is_free():
    cores = Cores(3)
    with cores.for_fuzzing() as first, cores.for_fuzzing() as second, cores.for_work():
        assert not first.is_set()
        assert not second.is_set()
        with cores.for_work():
            assert (first.is_set(), second.is_set()) == (False, True)


def test_work_that_is_long_in_a_build_is_overtaken_by_work_and_not_by_a_fuzzer(monkeypatch):
    monkeypatch.setattr("crs.scheduler.cores._LONG_SECONDS", 0.05)
    cores, order = Cores(1), []

    def take(core, name):
        with core():
            order.append(name)

    work = threading.Thread(target=take, args=(cores.for_work, "work"))
    fuzzer = threading.Thread(target=take, args=(cores.for_fuzzing, "fuzz"))
    with cores.for_work():
        work.start()
        fuzzer.start()
        work.join(0.3)
        order.append("build begins")
        with cores.low_priority():
            work.join()
            order.append("build ends")
    fuzzer.join()
    assert order == ["build begins", "work", "build ends", "fuzz"]


def test_the_kept_fuzzer_gives_way_once_work_piles_up(monkeypatch):
    monkeypatch.setattr("crs.scheduler.cores._LONG_SECONDS", 0)
    cores = Cores(1, kept=1)
    with cores.for_fuzzing() as stop, cores.for_work():
        assert not stop.is_set()
        with cores.for_work():
            assert stop.is_set()


def test_a_fuzzer_waits_for_the_core_to_come_back():
    cores, order = Cores(1), []

    def fuzz():
        with cores.for_fuzzing():
            order.append("fuzz")

    with cores.for_work():
        (thread := threading.Thread(target=fuzz)).start()
        thread.join(0.3)
        order.append("work")
    thread.join()
    assert order == ["work", "fuzz"]


def test_the_end_of_the_search_stops_every_fuzzer():
    cores = Cores(2)
    with cores.for_fuzzing() as stop:
        cores.end_search()
        assert stop.is_set()
    with pytest.raises(Stopped), cores.for_fuzzing():
        pass


def test_a_resumed_run_searches_for_what_is_left_but_has_time_to_finish():
    clock = Clock(600, used_before=500, started=time.monotonic())
    clock.reserve_for(build_seconds=5)
    assert clock.search_left == pytest.approx(50, abs=5)
    assert clock.left == pytest.approx(598, abs=5)

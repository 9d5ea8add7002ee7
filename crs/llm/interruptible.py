"""Waits that end as soon as the run does."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from crs import cancellation
from crs.errors import Stopped
from crs.llm.responses import CallFailed, Cause

T = TypeVar("T")

_TICK = 0.05


def check(stop: threading.Event | None) -> None:
    cancellation.current().check()
    if stop and stop.is_set():
        raise Stopped


def sleep(seconds: float, stop: threading.Event | None) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        check(stop)
        time.sleep(_TICK)


def run_in_thread(work: Callable[[], T], seconds: float, stop: threading.Event | None) -> T:
    """Wait for `work`. If the wait ends first, it goes on, so a late answer is still stored."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            future.set_exception(error)

    cancellation.start_thread(run)
    end = time.monotonic() + seconds
    while not wait([future], _TICK).done:
        check(stop)
        if time.monotonic() > end:
            raise CallFailed(Cause.BROKEN, "no answer: timed out")
    return future.result()

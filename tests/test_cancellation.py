from concurrent.futures import Future

import pytest

from crs import cancellation, process
from crs.cancellation import Cancellation
from crs.errors import Stopped


def test_threads_inherit_it(cancel):
    seen = Future()
    cancellation.start_thread(lambda: seen.set_result(cancellation.current()))
    with cancellation.thread_pool(1) as pool:
        assert seen.result(60) is pool.submit(cancellation.current).result() is cancel


def test_cancelling_one_run_leaves_another_alone():
    with Cancellation().active() as other:
        other.set()
        with pytest.raises(Stopped):
            process.run(["true"], process.Limits(60))
    assert process.run(["true"], process.Limits(60)).ok


def test_a_signal_is_told_from_the_deadline(cancel):
    cancel.on_signal()
    assert (cancel.wait(60), cancel.by_signal.is_set()) == (True, True)

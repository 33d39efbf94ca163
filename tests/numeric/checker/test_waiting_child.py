import os
import select
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import finetti
from finetti.numeric.isolation import dismiss, last_within


def own_number(pause=0):
    yield os.getpid()
    time.sleep(pause)


def failing():
    raise finetti.BadInput("no")


def has_ended(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    return True


@pytest.fixture
def child():
    dismiss()
    yield last_within(60, own_number)
    dismiss()


def test_work_that_can_be_sent_goes_to_the_waiting_child_and_other_work_does_not(child):
    other = last_within(60, lambda: [os.getpid()])
    assert last_within(60, partial(own_number, 0)) == child != other
    assert has_ended(other)
    dismiss()
    assert has_ended(child)


def test_a_child_that_overran_or_failed_is_not_kept(child):
    assert last_within(0.2, partial(own_number, 10**6)) == child
    assert has_ended(child)
    second = last_within(60, own_number)
    with pytest.raises(finetti.BadInput, match="no"):
        last_within(60, failing)
    assert has_ended(second)


def test_a_child_that_died_while_it_waited_is_replaced(child):
    os.kill(child, signal.SIGKILL)
    assert last_within(60, own_number) != child
    assert has_ended(child)


def test_threads_do_not_share_a_child(child):
    with ThreadPoolExecutor(2) as pool:
        assert len({*pool.map(lambda _: last_within(60, partial(own_number, 0.5)), range(2))}) == 2


def test_a_waiting_child_holds_no_pipe_of_the_caller_open():
    dismiss()
    reading, writing = os.pipe()
    last_within(60, own_number)
    os.close(writing)
    assert select.select([reading], [], [], 0)[0] == [reading]
    os.close(reading)

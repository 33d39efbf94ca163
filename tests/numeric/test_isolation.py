import os
import subprocess
import sys
import time

import pytest

import finetti
from finetti.numeric.isolation import last_within


def test_work_that_never_looks_at_the_clock_is_killed():
    def work():
        yield os.getpid()
        time.sleep(10**6)

    child = last_within(0.2, work)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_without_an_answer_the_reason_is_raised():
    with pytest.raises(finetti.TimedOut):
        last_within(0.1, lambda: [time.sleep(10**6)])
    with pytest.raises(finetti.OutOfReach, match="killed"):
        last_within(60, lambda: [os._exit(1)])
    with pytest.raises(finetti.InternalError, match="ZeroDivisionError"):
        last_within(60, lambda: [1 / 0])


def test_a_child_that_has_ended_is_not_written_to():
    script = """if True:
        import os, signal, finetti
        from finetti.numeric import isolation
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        isolation._IDLE = 0
        finetti.check("x + x = 2*x")
        os.wait()
        print(finetti.check("x + x = 3*x").verdict)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "refuted\n"


def test_a_check_that_runs_out_of_time_is_undecided():
    result = finetti.check("Sum(Sum(sin(i*j), (i, 1, 10**4)), (j, 1, 10**4)) = 1", timeout=1)
    assert result.verdict == "undecided"
    assert "time limit" in result.reason

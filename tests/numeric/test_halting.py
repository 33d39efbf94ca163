"""Each simulation here would take from seconds to minutes."""

import signal
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

import finetti
from finetti.numeric import halting

KERNEL = finetti.predictive_kernel({"a": "1/3", "b": "2/3"}, blocks=[["a"], ["b"]])
HALVES = ["1/2", "1/2"]
SIMULATIONS = {
    "colours": lambda n: finetti.ReinforcedUrn([1, 1], [1, 9]).simulate(n * 100, 2),
    "traced values": lambda n: finetti.ContinuumUrn(1, kernel="x + u").simulate(n * 100, 2),
    "stored values": lambda n: finetti.ContinuumUrn(1, weights="u").simulate(n * 100, 2),
    "rescaled": lambda n: finetti.RescaledUrn([1, 2], beta="0.9").simulate(n * 100, 2),
    "rescaled in trees": lambda n: finetti.RescaledUrn([1] * 130, beta="0.9").simulate(n * 3, 2),
    "one path": lambda n: finetti.RescaledUrn([1, 2], beta="0.9").path(n * 100, n),
    "diffusion": lambda n: finetti.WrightFisher(HALVES, rate=1).simulate("1/20", HALVES, 1 + n // 10),
    "recursive": lambda n: finetti.recursive_predictive("(n + 1)/(n + 2)", KERNEL).simulate("a", n // 10 + 1, 4096),
}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_ctrl_c_ends_the_blocks_that_have_begun(name, monkeypatch):
    SIMULATIONS[name](1)
    flagged, endings, first, threads = halting._flagged, [], threading.Lock(), {*threading.enumerate()}
    ctrl_c = threading.Timer(0.02, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))

    def watched(*args):
        if first.acquire(blocking=False):
            ctrl_c.start()
        try:
            return flagged(*args)
        except CancelledError:
            endings.append("halted")
            raise

    monkeypatch.setattr(halting, "_flagged", watched)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            SIMULATIONS[name](10**8)
    finally:
        signal.signal(signal.SIGINT, handler)
    for thread in {*threading.enumerate()} - threads:  # the timer, and one that Ctrl-C met as it was being started
        thread.join(5)
    assert endings
    assert {*threading.enumerate()} <= threads


def test_a_halt_reaches_no_other_work_of_the_same_thread():
    with ThreadPoolExecutor(1) as pool:
        with halting.haltable(halting.end_if_halted) as halted:
            pool.submit(halted).result()
        assert isinstance(pool.submit(halted).exception(), CancelledError)
        with halting.haltable(halting.end_if_halted) as other:
            assert pool.submit(other).exception() is pool.submit(halting.end_if_halted).exception() is None

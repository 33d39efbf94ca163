import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import finetti
from finetti.numeric.workers import mapped, processes


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_come_in_order(jobs):
    with processes(jobs) as pool:
        assert [*mapped(abs, range(-5, 5), pool)] == [5, 4, 3, 2, 1, 0, 1, 2, 3, 4]


def test_no_jobs_is_bad_input():
    with pytest.raises(finetti.BadInput, match="jobs"), processes(0):
        pass


def members(session):
    """The living processes of a session."""
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, own = file.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        found += [file.parent.name] * (int(own) == session and state != "Z")
    return found


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="it lists processes as Linux does")
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupt_leaves_no_worker_running(tmp_path, sent, status):
    slow = r"\[ \int_0^\infty \int_0^\infty \int_0^\infty e^{-(x + y + z)^3 - xyz} \,dx\,dy\,dz < 1 \]" + "\n\n\n"
    (tmp_path / "slow.tex").write_text(4 * slow)
    command = [sys.executable, "-m", "finetti", "check", "slow.tex", "--jobs", "2", "--timeout", "600"]

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, preexec_fn=interruptible) as process:
        try:
            while len(members(process.pid)) < 5 and process.poll() is None:  # two workers, each with its child
                time.sleep(0.1)
            process.send_signal(sent)
            assert process.wait(60) == status
            for _ in range(300):
                time.sleep(0.1 * bool(members(process.pid)))
            assert members(process.pid) == []
        finally:
            for member in members(process.pid):
                os.kill(int(member), signal.SIGKILL)

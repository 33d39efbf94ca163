"""The command line in a process of its own, forked from a server that has imported the libraries once."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["finetti.cli", "numba", "scipy.optimize", "scipy.special", "matplotlib.figure"])


def _child(arguments, folder, environment, streams):
    os.chdir(folder)
    os.environ.update(environment)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["finetti", *arguments]
    runpy.run_module("finetti", run_name="__main__")


def finetti_in(folder, *arguments):
    arguments = [*map(str, arguments)]
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("out", "err")]
        process = CONTEXT.Process(target=_child, args=(arguments, folder, dict(os.environ), streams))
        process.start()
        process.join(600)
        process.kill()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text() for path in streams))

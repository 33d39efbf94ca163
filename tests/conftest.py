import json
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import mpmath
import pytest
import sympy
from hypothesis import HealthCheck, settings

from command_line import finetti_in

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

DATA = Path(__file__).parent / "data"


def pytest_generate_tests(metafunc):
    """A test that takes `known_value`, `known_claim` or `known_identity` runs on every row of that file."""
    for name, file in {"value": "values", "claim": "claims", "identity": "identities"}.items():
        if f"known_{name}" in metafunc.fixturenames:
            rows = json.loads((DATA / f"{file}.json").read_text())
            metafunc.parametrize(f"known_{name}", rows, ids=[row["id"] for row in rows])


@pytest.fixture(params=["auto", "mpmath"])
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def agrees():
    """Whether a number has the first `digits` digits of a closed form, which SymPy and plain mpmath evaluate."""

    def check(value, closed_form, digits):
        with mpmath.workdps(digits + 20):
            expected = mpmath.mpf(sympy.sympify(closed_form, rational=True).evalf(digits + 20, maxn=3000))
            return abs(value - expected) <= abs(expected) * mpmath.mpf(10) ** -digits

    return check


@pytest.fixture
def run(tmp_path):
    """The command line, in an empty folder."""
    return partial(finetti_in, tmp_path)


@pytest.fixture
def typeset():
    """Compile a file, insist that nothing is overfull, and return the text of the PDF."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")) and not os.environ.get("CI"):
        pytest.skip("needs pdflatex and pdftotext")

    def compiled(path):
        line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
        done = subprocess.run(line, cwd=path.parent, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        log = path.with_suffix(".log").read_text(errors="replace")
        assert [line for line in log.splitlines() if line.startswith(("Overfull", "Missing character"))] == []
        return subprocess.check_output(["pdftotext", path.with_suffix(".pdf"), "-"], text=True)

    return compiled

import math
import os
import shutil

import pytest

from finetti.numeric.markov import completion
from markov_oracles import from_4ti2


@pytest.fixture(params=["plain", "compiled"])
def route(request, monkeypatch):
    monkeypatch.setattr(completion, "ALLOWANCE", math.inf if request.param == "plain" else 0)


@pytest.fixture
def peer():
    if not shutil.which("4ti2-markov") and not os.environ.get("CI"):
        pytest.skip("needs 4ti2")
    return from_4ti2

import numpy as np
import pytest

from finetti.numeric.markov.engine import minimal_basis
from markov_oracles import KNOWN, degrees, design


@pytest.mark.parametrize("name", [name for name, row in KNOWN.items() if row["moves"] < 120])
def test_known_bases(name):
    row = KNOWN[name]
    moves = minimal_basis(design(row))
    assert len(moves) == row["moves"]
    assert not (np.array(design(row)) @ moves.T).any()
    assert "degrees" not in row or degrees(moves) == row["degrees"]

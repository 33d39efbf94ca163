import mpmath
import pytest

import finetti
from finetti.symbolic.errors import Divergent, NotReal
from finetti.symbolic.formula import nodes


def erfinv(x):
    return nodes.Call("erfinv", finetti.formula(x))


@pytest.mark.parametrize("backend", ["arb", "mpmath"])
@pytest.mark.parametrize("x", ["1/3", "-1/2", "9/10", "1 - 10^-80", "10^-90", "-pi/4"])
def test_it_inverts_erf(x, backend):
    with mpmath.workdps(130):
        expected = mpmath.erfinv(finetti.evaluator(x, digits=120)())
        assert abs(finetti.evaluator(erfinv(x), backend=backend)() / expected - 1) < 1e-29


def test_the_ends_of_its_domain():
    assert finetti.evaluator(erfinv("0"))() == 0
    with pytest.raises(Divergent):
        finetti.evaluator(erfinv("1"))()
    with pytest.raises(NotReal):
        finetti.evaluator(erfinv("-3/2"))()

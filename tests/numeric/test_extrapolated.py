import pytest

import finetti

SIZES = [4**i for i in range(3, 14)]


@pytest.mark.parametrize(
    ("sequence", "limit", "twin"),
    [
        ("(1 + x/n)^n", "exp(x)", "exp(x) + 1/10^4"),
        ("x + n^(-1/3) + 5/sqrt(n)", "x", "x + 1/1000"),
        ("gamma(n)/gamma(n + 1/5)", "0", "1/1000"),
        ("x + 1/n", "x", "x + 1/10^8"),
    ],
)
def test_a_limit_and_its_twin(sequence, limit, twin):
    verdicts = [finetti.tends_to(f"Limit({sequence}, n, oo) = {c}", SIZES, {"x": 2}).verdict for c in (limit, twin)]
    assert verdicts == ["verified", "undecided"]


@pytest.mark.parametrize("sequence", ["1 + sqrt(n)", "(-1)^n", "(-1)^n + 1/n", "1 + binomial(n, 10^9)"])
def test_what_only_looks_like_a_limit(sequence):
    assert finetti.tends_to(f"Limit({sequence}, n, oo) = 1", SIZES).verdict == "undecided"


@pytest.mark.parametrize(
    ("statement", "sizes", "message"),
    [("1 = 1", SIZES, "Limit"), ("Limit(1/n, n, oo) = 0", [1, 2], "7 or more"), ("Limit(x/n, n, oo) = 0", SIZES, "x")],
)
def test_bad_input(statement, sizes, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.tends_to(statement, sizes)

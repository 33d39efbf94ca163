from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

import finetti
from finetti.numeric.partitions.long_rows import long_row


def exact_row(n, sigma, shift):
    row = [Fraction(1)]
    for m in range(n):
        row = [(shift + m - j * sigma) * a + b for j, (a, b) in enumerate(zip([*row, 0], [0, *row], strict=True))]
    return [fmpq(x.numerator, x.denominator) for x in row]


@pytest.mark.parametrize("sigma", ["0.3867", "-7/3", "1e-30", "0.99999999999999999999", "-1e20"])
@pytest.mark.parametrize("shift", ["0", "1/7", "1e15"])
@pytest.mark.parametrize("kind", [fmpq, arb])
def test_narrow_balls_hold_the_exact_row(sigma, shift, kind):
    sigma, shift = Fraction(sigma), Fraction(shift)
    exact = exact_row(40, sigma, shift)
    for bits, last in ((128, 40), (200, 9)):
        with ctx.workprec(bits + 100):
            given = [kind(fmpq(x.numerator, x.denominator)) for x in (sigma, shift)]
        with ctx.workprec(bits):
            row = long_row(40, *given, last, int)
        with ctx.workprec(1000):
            assert [ball.contains(arb(x)) for ball, x in zip(row, exact, strict=False)] == [True] * (last + 1)
        assert all(ball.is_zero() or ball.rel_accuracy_bits() > bits - 12 for ball in row)


def test_a_wide_discount_gives_balls_that_hold_both_its_ends():
    with ctx.workprec(128):
        row = long_row(30, arb(0.5, 2.0**-30), fmpq(0), 30, int)
        for end in (-1, 1):
            exact = exact_row(30, Fraction(1, 2) + Fraction(end, 2**30), 0)
            assert all(ball.contains(arb(x)) for ball, x in zip(row, exact, strict=True))
        assert long_row(30, arb(0.5, 0.4), fmpq(0), 30, int) is None
        assert long_row(30, fmpq(1, 2), arb(0, 1e-9), 30, int) is None


@pytest.mark.parametrize("alpha", ["0.3867", "1/pi"])
def test_both_triangles_give_the_same_digits(alpha, monkeypatch):
    def laws():
        return finetti.blocks(model, 150).pmf, finetti.new_blocks(model, 100, n=50, k=7).pmf

    model = finetti.pitman_yor(alpha, 2)
    expected = laws()
    monkeypatch.setattr("finetti.numeric.partitions.rows._LONG", 0)
    monkeypatch.delattr("finetti.numeric.partitions.rows._triangle")
    assert laws() == expected

"""Generalized factorial coefficients and Stirling numbers, exactly for a rational parameter."""

from functools import lru_cache

from flint import fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, ZERO, Value, is_exact, is_zero
from finetti.numeric.functions.elementary import integer
from finetti.numeric.functions.gamma import progression
from finetti.symbolic.errors import Undefined

MAX_ROW = 100_000
_WHOLE_ROWS_UP_TO = 400  # a sum over k then costs one row


def _indices(A: Arithmetic, n: Value, k: Value, name: str) -> tuple[int, int] | None:
    """None outside the triangle, where the value is 0."""
    row, column = integer(n, f"the first argument of {name}"), integer(k, f"the second argument of {name}")
    if row < 0:
        raise Undefined(f"the first argument of {name} must not be negative")
    if not 0 <= column <= row:
        return None
    A.afford(row, f"{name} in row {row if row < 10**12 else 'n'}, past the limit of {MAX_ROW},", MAX_ROW)
    return row, column


def _band(n: int, low: int, high: int, p: Value, q: Value, A: Arithmetic | None = None) -> list[Value]:
    """Entries `low` to `high` of row n, times q^(n - k), for sigma = p/q."""
    row = [1] + [0] * high
    for m in range(n):
        if A:
            A.tick()
        for j in range(min(m + 1, high), max(low - n + m, 0), -1):
            row[j] = (m * q - j * p) * row[j] + row[j - 1]
        row[0] = 0
    return row


@lru_cache(maxsize=8)
def _row(n: int, p: int, q: int) -> list[Value]:
    return _band(n, 0, n, p, q)


def gstirling(A: Arithmetic, n: Value, k: Value, sigma: Value) -> Value:
    if not (indices := _indices(A, n, k, "gstirling")):
        return ZERO
    row, column = indices
    if not is_exact(sigma):
        return ONE * _band(row, column, column, sigma, 1, A)[column]
    if is_zero(sigma):
        return stirling1(A, n, k)
    p, q = int(sigma.p), int(sigma.q)
    if row <= _WHOLE_ROWS_UP_TO and sigma.height_bits() < 64:
        return fmpq(_row(row, p, q)[column], fmpz(q) ** (row - column))
    if row - column < 50:
        return fmpq(_band(row, column, column, fmpz(p), fmpz(q), A)[column], fmpz(q) ** (row - column))
    total = fmpz(0)
    for i in range(column + 1):  # the alternating sum that defines gfc; integers do not mind cancellation
        A.tick()
        total += (-1) ** i * fmpz.bin_uiui(column, i) * progression(-i * p, q, row)
    return fmpq(total // (fmpz.fac_ui(column) * fmpz(p) ** column), fmpz(q) ** (row - column))


def gfc(A: Arithmetic, n: Value, k: Value, alpha: Value) -> Value:
    return A.mul(A.pow(alpha, k), gstirling(A, n, k, alpha)) if _indices(A, n, k, "gfc") else ZERO


def stirling1(A: Arithmetic, n: Value, k: Value) -> Value:
    indices = _indices(A, n, k, "stirling1")
    return fmpq(abs(fmpz.stirling_s1(*indices))) if indices else ZERO


def stirling2(A: Arithmetic, n: Value, k: Value) -> Value:
    indices = _indices(A, n, k, "stirling2")
    return fmpq(fmpz.stirling_s2(*indices)) if indices else ZERO

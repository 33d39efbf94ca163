"""Generalized factorial coefficients and Stirling numbers, exactly where that is cheap, and else as balls."""

from functools import lru_cache

from flint import fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, ZERO, Value, is_exact, is_zero, magnitude
from finetti.numeric.functions.circuit import by_circuit
from finetti.numeric.functions.elementary import integer
from finetti.numeric.functions.gamma import gamma, progression, reciprocal_gamma
from finetti.numeric.functions.powering import by_powering, saddle
from finetti.symbolic.errors import Undefined

MAX_ROW = 100_000
_WHOLE_ROWS_UP_TO = 400  # a sum over k then costs one row
_EXACT_WORK = 3 * 10**7  # bits of a term times terms; about a tenth of a second
_BAND_WORK = 20_000  # steps of the recurrence in balls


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
    if column in (0, row) or is_zero(sigma - 1):
        return ONE if column == row else ZERO
    if is_exact(sigma):
        size = row * (sigma.height_bits() + row.bit_length())
        if size * min(column, row - column) <= _EXACT_WORK or 8 * size <= A.exact_bits:
            return _exactly(A, row, column, int(sigma.p), int(sigma.q))
    elif column * (row - column) <= _BAND_WORK:
        return ONE * _band(row, column, column, sigma, 1, A)[column]
    A, bits = A.on_the_line(sigma), A.prec
    with A.at(bits + 2 * row.bit_length() + max(0, magnitude(sigma)) + 16, 0):
        if (tilt := saddle(row, column, sigma)) is not None:
            return by_powering(A, row, column, sigma, tilt)
        if sigma * column > row + 8:
            return by_circuit(A, row, column, sigma, bits)
        return _alternating(A, row, column, sigma)


def _exactly(A: Arithmetic, row: int, column: int, p: int, q: int) -> Value:
    if not p:
        return fmpq(abs(fmpz.stirling_s1(row, column)))
    if row <= _WHOLE_ROWS_UP_TO and max(abs(p), q).bit_length() < 64:
        return fmpq(_row(row, p, q)[column], fmpz(q) ** (row - column))
    if row - column < column // 8:
        return fmpq(_band(row, column, column, fmpz(p), fmpz(q), A)[column], fmpz(q) ** (row - column))
    total = fmpz(0)
    for i in range(column + 1):  # the alternating sum that defines gfc; integers do not mind cancellation
        A.tick()
        total += (-1) ** i * fmpz.bin_uiui(column, i) * progression(-i * p, q, row)
    return fmpq(total // (fmpz.fac_ui(column) * fmpz(p) ** column), fmpz(q) ** (row - column))


def _alternating(A: Arithmetic, row: int, column: int, sigma: Value) -> Value:
    """The same sum in balls. For sigma > 1 it cancels little, unless k sigma is above n."""
    total, weight = ZERO, A.ball(1)
    for i in range(1, column + 1):
        A.tick()
        weight = weight * (i - 1 - column) / i
        x = sigma * i
        if x + 1 > row:
            rising = (-1) ** row * gamma(A, x + 1) / gamma(A, x + 1 - row)
        else:
            rising = A.mul(gamma(A, row - x), reciprocal_gamma(A, -x))
        total = A.add(total, A.mul(weight, rising))
    return A.div(total, gamma(A, fmpq(column + 1)) * A.pow(sigma, fmpq(column)))


def gfc(A: Arithmetic, n: Value, k: Value, alpha: Value) -> Value:
    return A.mul(A.pow(alpha, k), gstirling(A, n, k, alpha)) if _indices(A, n, k, "gfc") else ZERO


def stirling1(A: Arithmetic, n: Value, k: Value) -> Value:
    indices = _indices(A, n, k, "stirling1")
    return gstirling(A, n, k, ZERO) if indices else ZERO


def stirling2(A: Arithmetic, n: Value, k: Value) -> Value:
    indices = _indices(A, n, k, "stirling2")
    return fmpq(fmpz.stirling_s2(*indices)) if indices else ZERO

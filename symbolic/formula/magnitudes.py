"""What SymPy must not be handed: it writes 2^(10^30) or factorial(10^100) out as soon as it meets them."""

import math
from collections.abc import Sequence

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula

MAX_WRITTEN_DIGITS = 10**6
MAX_FACTORIAL = 10**6
MAX_STEPS = 10**5  # of a product, sum or recurrence of numbers
MAX_SYMBOLIC_FACTORS = 10**4

_ADVICE = "use a smaller number, or a symbol in its place"
_FACTORIALS = ("factorial", "gamma", "loggamma", "beta")

# The operands that set how many steps SymPy takes.
_STEPPED = {
    **dict.fromkeys(("rf", "ff"), slice(1, 2)),
    **dict.fromkeys(("uppergamma", "lowergamma", "gfc", "gstirling", "stirling1", "stirling2"), slice(1)),
    **dict.fromkeys(("harmonic", "zeta", "digamma", "trigamma", "polygamma"), slice(2)),
}


def require_writable_power(base: Formula, exponent: Formula) -> None:
    """The numbers in a product are raised one by one, and the number in a sum of exponents is split off."""
    times = exponent.as_coeff_Add()[0]
    if not times.is_Rational:
        return
    for factor in sympy.Mul.make_args(base):
        number, power = factor.as_base_exp()
        height = max(abs(number.p), number.q) if number.is_Rational and power.is_Rational else 1
        if height > 1 and abs(times * power) > int(MAX_WRITTEN_DIGITS / math.log10(height)):
            raise BadInput(f"in exact algebra a power may have {MAX_WRITTEN_DIGITS:,} digits at most; {_ADVICE}")


def require_writable_call(name: str, operands: Sequence[Formula]) -> None:
    if name == "exp":  # exp(c*log(u)) becomes u^c
        for term in sympy.Add.make_args(operands[0]):
            times, rest = term.as_coeff_Mul()
            if isinstance(rest, sympy.log):
                require_writable_power(rest.args[0], times)
    elif name in _FACTORIALS:
        _require_at_most(MAX_FACTORIAL, name, operands)
    elif name == "binomial" and all(operand.is_number for operand in operands):
        n, k = operands
        if not k.is_Integer:
            _require_at_most(MAX_FACTORIAL, name, [n, k, n - k])
        elif k > 0:
            _require_at_most(MAX_FACTORIAL, name, [min(k, max(n - k, sympy.S.Zero)) if n.is_Integer and n >= 0 else k])
    elif name in _STEPPED:
        is_symbolic = name in ("rf", "ff") and not operands[0].is_Rational
        _require_at_most(MAX_SYMBOLIC_FACTORS if is_symbolic else MAX_STEPS, name, operands[_STEPPED[name]])


def _require_at_most(limit: int, name: str, operands: Sequence[Formula]) -> None:
    """Only whole numbers and halves are worked out."""
    if any(operand.is_Rational and operand.q <= 2 and abs(operand) > limit for operand in operands):
        raise BadInput(f"in exact algebra an argument of {name} may be {limit:,} at most; {_ADVICE}")

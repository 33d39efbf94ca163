"""The functions of the formula language."""

import difflib

from finetti.symbolic.errors import BadInput

_UNARY = (
    *("exp", "sqrt", "sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "coth", "asinh", "acosh", "atanh", "Abs", "sign", "floor", "ceiling"),
    *("gamma", "loggamma", "factorial", "digamma", "trigamma", "erf", "erfc", "erfinv"),
)
_BINARY = ("rf", "ff", "binomial", "beta", "polygamma", "uppergamma", "lowergamma", "stirling1", "stirling2")

# How many operands each function takes.
ARITY: dict[str, range] = {
    **dict.fromkeys(_UNARY, range(1, 2)),
    **dict.fromkeys(_BINARY, range(2, 3)),
    **dict.fromkeys(("stable_pdf", "mittag_leffler"), range(2, 3)),
    **dict.fromkeys(("mittag_leffler_pdf", "wright"), range(3, 4)),
    **dict.fromkeys(("log", "harmonic", "zeta"), range(1, 3)),
    **dict.fromkeys(("gfc", "gstirling", "hyper"), range(3, 4)),
    **dict.fromkeys(("betainc", "betainc_regularized", "ngg_weight"), range(4, 5)),
    **dict.fromkeys(("Min", "Max"), range(1, 1000)),
}

ALIASES = {"RisingFactorial": "rf", "FallingFactorial": "ff", "ln": "log", "abs": "Abs", "min": "Min", "max": "Max"}

# The operands that only an integer can fill.
INTEGER_OPERANDS = {
    **dict.fromkeys(("gfc", "gstirling", "stirling1", "stirling2", "ngg_weight"), (0, 1)),
    "polygamma": (0,),
}

_CONSTRUCTS = ("Sum", "Product", "Integral", "Limit", "Derivative", "Piecewise")


def checked_name(name: str, count: int) -> str:
    """Our name for a function called with `count` operands. Anything else is refused by name."""
    known = ALIASES.get(name, name)
    if known not in ARITY:
        names = {candidate.lower(): candidate for candidate in (*ARITY, *_CONSTRUCTS)}
        close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.8)
        advice = f"did you mean {names[close[0]]}?" if close else f"for a product, write {name}*(...)"
        raise BadInput(f"the function {name} is not one that finetti knows; {advice}")
    allowed = ARITY[known]
    if count not in allowed:
        wanted = " or ".join(map(str, allowed)) if len(allowed) < 3 else f"{allowed[0]} to {allowed[-1]}"
        raise BadInput(f"{name} takes {wanted} argument{'' if wanted == '1' else 's'}, not {count}")
    return known

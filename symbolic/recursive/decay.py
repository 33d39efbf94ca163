"""How fast the steps 1 - q_n fall. SymPy proposes; each proposal comes with the limits from which it follows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.recursive.weights import n

_FAR = 10**40
_N = sympy.Dummy("n", positive=True)


@dataclass(frozen=True)
class Regular:
    """The steps are like c/(n^b log(n)^a); if their size `alternates`, in mean square over even and odd n."""

    limits: tuple[Formula, ...]
    c: Formula
    b: Formula
    a: Formula
    alternates: bool

    @property
    def size(self) -> Formula:
        return as_formula(self.c.doit() * n ** -self.b.doit() * sympy.log(n) ** -self.a.doit())

    @property
    def critical(self) -> bool:
        """Whether it is up to the logarithm."""
        return bool(self.b.doit() == sympy.S.Half)

    @property
    def rate(self) -> Formula:
        """By comparison with an integral, where that converges."""
        c, b, a = (part.doit() for part in (self.c, self.b, self.a))
        if self.critical:
            return as_formula(sympy.sqrt(2 * a - 1) * sympy.log(n) ** (a - b) / c)
        return as_formula(sympy.sqrt(2 * b - 1) * n ** (b - sympy.S.Half) * sympy.log(n) ** a / c)


@dataclass(frozen=True)
class Geometric:
    """The ratio of a step to the one before it tends to `ratio`."""

    limits: tuple[Formula, ...]
    ratio: Formula
    rate: Formula


@dataclass(frozen=True)
class Rapid:
    """Faster than any power, slower than geometric. The limits give the rate by the theorem of Stolz and Cesaro."""

    limits: tuple[Formula, ...]
    rate: Formula


Decay = Regular | Geometric | Rapid


def proposals(step: Formula, positive: set[Formula]) -> Iterator[Decay]:
    """`positive` are the parameters that are known to be."""
    signed = {p: sympy.Dummy(p.name, positive=p in positive or None, real=True) for p in step.free_symbols - {n}}
    back = {dummy: p for p, dummy in signed.items()} | {_N: n}

    def ours(expression: Any) -> Formula:
        return as_formula(sympy.S(expression).xreplace(back))

    whole = as_sympy(step).xreplace(signed)
    whole = whole.replace(sympy.Piecewise, lambda *cases: next((v for v, c in cases if c.subs(n, _FAR) == True), 0))  # noqa: E712
    even = 2 * sympy.Dummy("m", integer=True, positive=True)
    halves = [whole.subs(n, even + r).subs(even / 2, (_N - r) / 2) for r in (0, 1)]
    alternates = whole.has(sympy.cos, sympy.sin, sympy.floor) or any(p.base == -1 for p in whole.atoms(sympy.Pow))
    parts = halves if alternates else [whole.subs(n, _N)]
    if all(terms := [_leading(part) for part in parts]):
        sizes = [c * _N**-b * sympy.log(_N) ** -a for c, b, a in filter(None, terms)]
        places = ("2*n", "2*n + 1") if alternates else ("n",)
        limits = [
            _tends(fill(nodes.Over(step, ours(size)), n=at) if size != 1 else fill(step, n=at), 1)
            for size, at in zip(sizes, places, strict=True)
        ]
        if mean := _leading(sympy.sqrt(sum(size**2 for size in sizes) / 2)) if alternates else terms[0]:
            signs = [nodes.Compare(">", ours(c), 0) for c, _, _ in filter(None, terms)]
            yield Regular((*limits, *signs), ours(mean[0]), ours(mean[1]), ours(mean[2]), alternates)
        return
    s = parts[0]
    ratio = _limit(sympy.powsimp(sympy.combsimp(s.subs(_N, _N + 1) / s), force=True))
    if ratio is not None and ratio != 1:
        limit = _tends(nodes.Over(fill(step, n="n + 1"), step), ours(ratio))
        yield Geometric((limit,), ours(ratio), ours(sympy.sqrt(1 - ratio**2) / s))
    elif ratio == 1 and (slope := _leading(-2 * sympy.expand_log(sympy.log(s), force=True).diff(_N))):
        hazard = slope[0] * _N ** -slope[1] * sympy.log(_N) ** -slope[2]
        tail = ours(s**2 / hazard)
        fall = fill("(a - b)/s^2", a=tail, b=fill(tail, n="n + 1"), s=step)
        last = fill("s^2/a", s=step, a=fill(tail, n="n + 1"))
        yield Rapid((_tends(fall, 1), _tends(tail, 0), _tends(last, 0)), ours(sympy.sqrt(hazard) / s))


def _tends(body: Formula, value: Any) -> Formula:
    return nodes.Compare("=", nodes.Limit(body, n, sympy.oo, "+"), as_formula(value))


def _limit(expression: Any) -> Any:
    """A finite limit, or None."""
    try:
        found = sympy.limit(expression, _N, sympy.oo)
    except (NotImplementedError, ValueError, TypeError, ArithmeticError, RecursionError, sympy.PoleError):
        return None
    return None if found.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.Limit, sympy.AccumBounds, _N) else found


def _leading(s: Any) -> tuple[Any, Any, Any] | None:
    """c, b and a. A product is taken factor by factor, since SymPy's limits fail on exponents with parameters."""
    if not s.has(_N):
        return (s, sympy.S.Zero, sympy.S.Zero) if s != 0 else None
    if s.is_Pow and not s.exp.has(_N) and (base := _leading(s.base)):
        return base[0] ** s.exp, base[1] * s.exp, base[2] * s.exp
    if s.is_Mul and all(factors := [_leading(factor) for factor in s.args]):
        cs, bs, logs = zip(*filter(None, factors), strict=True)
        return sympy.Mul(*cs), sympy.Add(*bs), sympy.Add(*logs)
    if s.is_Add and (moving := s.as_independent(_N)[1]) != s and (term := _leading(moving)) and term[1].is_negative:
        return term
    log = sympy.log(_N)
    if (b := _limit(-_N * s.diff(_N) / s)) is None or (
        a := _limit(-sympy.log(abs(s) * _N**b) / sympy.log(log))
    ) is None:
        return None
    return (c, b, a) if (c := _limit(s * _N**b * log**a)) else None


def tail_by_fractions(step: Formula) -> Formula | None:
    """For a rational step with linear poles, the sum of its squares from n on. A pole gives a polygamma function."""
    if not (s := as_sympy(step)).is_rational_function():
        return None
    total = sympy.S.Zero
    for term in sympy.Add.make_args(sympy.apart(s**2, n)):
        c, moving = sympy.factor(term).as_independent(n, as_Add=False)
        base, power = moving.as_base_exp()
        if not power.is_negative or (slope := base.diff(n)).has(n):
            return None
        size = c * (-slope) ** power / sympy.factorial(-power - 1)
        total += size * sympy.polygamma(-power - 1, sympy.expand(base / slope))
    return as_formula(total)

"""Which facts of the table an integrand or a series is close to, and which changes of variable bring it closer."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Call, Formula, Over, Power, minus, plus, times
from finetti.symbolic.proof import table
from finetti.symbolic.proof.ranges import MINUS_INFINITY
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.steps import Cite, Cut, Step, Substitute
from finetti.symbolic.proof.terms import Form, Powers
from finetti.symbolic.search.sketch import Element, Sketch, Space, Vector, common_denominator

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


def _cite(sketch: Sketch, name: str, **values: Ratio) -> Cite:
    return Cite(name, tuple((sympy.Symbol(symbol), sketch.spelled(value)) for symbol, value in values.items()))


def _classes(vector: Vector) -> dict[Powers, Vector]:
    found: dict[Powers, Vector] = {}
    for element, c in vector.items():
        found.setdefault(element.powers, {})[element] = c
    return found


def integrals(space: Space, vector: Vector, lower: Formula, upper: Formula) -> Iterator[Cite]:
    """Up to a constant and a derivative, the integrand may be a combination of the integrands of these."""
    for powers, part in _classes(vector).items():
        if shape := _shape(space, powers, part):
            logarithms = max(int(element.monomial.top.total_degree()) for element in part)
            for cite in _integrals_like(space.sketch, *shape, lower, upper):
                symbols = sympy.symbols("a b")[: 2 if "beta" in cite.name else int(cite.name == "the gamma integral")]
                for count in range(min(logarithms, 3) + 1):
                    yield from (
                        Cite(cite.name, cite.values, _ONE, s) for s in combinations_with_replacement(symbols, count)
                    )


def _shape(space: Space, powers: Powers, part: Vector) -> tuple[dict[Ratio, Ratio], dict[int, Ratio]] | None:
    """The exponent at each root, and the coefficient of each power of the variable under exp."""
    sketch, x = space.sketch, space.x
    zero, t = sketch.one * 0, sketch.generator(x)
    exponents, rate = {}, zero
    for atom, exponent in powers:
        if atom.kind == "base" and x not in sketch.inputs(exponent):
            exponents[atom.argument] = exponent
        elif x not in sketch.inputs(atom.argument):
            rate += exponent * sketch.log(sketch.form(1, {atom: sketch.one}))
        else:
            return None
    orders = [
        {t - p / p.leading(x) if p.degree(x) == 1 else None: m for p, m in space.moving_factors(c).items()}
        for c in part.values()
    ]
    roots: dict[Ratio, Ratio] = {}
    for p, exponent in exponents.items():
        if p.degree(x) != 1:
            return None
        roots[t - p / p.leading(x)] = exponent
    for root in dict.fromkeys(root for order in orders for root in order):
        least = min(order.get(root, 0) for order in orders)
        if root is not None and (least < 0 or root in roots or root in (0, 1)):
            roots[root] = roots.get(root, zero) + least
    if any(p.degree(x) > 1 for c in part.values() for p in space.moving_factors(c.denominator)):
        return None
    if (rate * t).bottom.degrees()[x]:
        return None
    return roots, {i - 1: c for i, c in enumerate((rate * t).coefficients(x)) if c and i != 1}


def _raised(sketch: Sketch, a: Ratio) -> Ratio:
    """The first of a, a + 1, ... that is positive on the whole domain."""
    start = max(0, int((-a.offset).floor()) - 3)
    return next((a + i for i in range(start, start + 8) if sketch.region.signs(a + i) == {1}), a)


def _integrals_like(
    sketch: Sketch, roots: dict[Ratio, Ratio], rate: dict[int, Ratio], lower: Formula, upper: Formula
) -> Iterator[Cite]:
    one, zero = sketch.one, sketch.one * 0
    start, end = (None if nodes.is_infinite(limit) else sketch.rational(limit) for limit in (lower, upper))
    plain = {root for root, e in roots.items() if e.constant is not None and e.constant.q == 1 and e.constant >= 0}
    exponent = roots.get(zero, zero) + 1
    a, others = _raised(sketch, exponent), [root for root in roots if root and root not in plain]
    from_zero = start is not None and not start
    if 2 in rate and rate.keys() <= {1, 2} and roots.keys() <= plain and end is None:
        values = {"a": -rate[2], "b": rate.get(1, zero)}
        yield (
            _cite(sketch, "the Gaussian integral", **values)
            if start is None
            else _cite(sketch, "the Gaussian tail", **values, x=start)
        )
    elif rate.keys() == {1} and not others and start is not None and sketch.region.signs(rate[1]) != {1}:
        if end is None and from_zero:
            yield _cite(sketch, "the gamma integral", a=a, b=-rate[1])
            if exponent.constant is not None and exponent.constant.q == 1 and exponent.constant <= 0:
                yield _cite(sketch, "Frullani's integral", b=-rate[1])
        elif end is None:
            yield _cite(sketch, "the upper incomplete gamma integral", a=exponent, b=-rate[1], x=start)
        elif from_zero:
            yield _cite(sketch, "the lower incomplete gamma integral", a=a, b=-rate[1], x=end)
    elif from_zero and end is None:
        if rate.keys() == {1, -1} and not others:
            for name in ("the Cauchy-Schlömilch integral", "the Laplace transform of Lévy's law"):
                yield _cite(sketch, name, a=-rate[1], b=-rate[-1])
        elif not rate and len(others) == 1:
            b = _raised(sketch, -roots[others[0]] - a)
            yield _cite(sketch, "the beta integral of the second kind", a=a, b=b, x=-others[0])
    elif from_zero and end is not None and end == 1:
        b, others = _raised(sketch, roots.get(one, zero) + 1), [root for root in others if root != 1]
        if not rate and not others:
            yield _cite(sketch, "the beta integral", a=a, b=b)
            if (roots.get(one, zero).constant or 0) <= -1:
                yield _cite(sketch, "the integral of digamma", a=a)
        for step in (0, 1):
            if not rate and len(others) == 1:
                yield _cite(sketch, "Euler's integral", a=a + step, b=b, c=-roots[others[0]], x=others[0] ** -1)
            elif rate.keys() == {1} and not others:
                yield _cite(sketch, "Kummer's integral", a=a + step, b=b, x=rate[1])


def parameters(space: Space, quotient: Ratio) -> tuple[list[Ratio], list[Ratio], Ratio]:
    """The a, b and z for which a quotient of successive terms is z times the product of (j + a)/(j + b)."""
    rows: dict[bool, list[Ratio]] = {True: [], False: []}
    for p, m in space.moving_factors(quotient).items():
        if p.degree(space.x) != 1:
            raise Stuck("a quotient of terms has a factor that is not linear")
        rows[m > 0] += [p.coefficients(space.x)[0] / p.leading(space.x)] * abs(m)
    upper, lower = (
        sorted(row, key=lambda x: (x.constant is not None, (x - x.offset).key, x.offset)) for row in rows.values()
    )
    return upper, lower, quotient.leading(space.x)


def _gap(a: Ratio, b: Ratio) -> int | None:
    gap = (a - b).constant
    return int(gap.p) if gap is not None and gap.q == 1 else None


def series(space: Space, vector: Vector, start: int) -> Iterator[Cite]:
    """The same for the terms of a series."""
    sketch, one = space.sketch, space.sketch.one
    for powers, part in _classes(vector).items():
        element = Element(powers, one)
        if len(powers) == 1 and (pair := min(powers))[0].kind == "base" and pair[0].argument.derivative(space.x) == 1:
            order = -pair[1] + space.moving_factors(common_denominator([*part.values()], one)).get(pair[0].argument, 0)
            yield _cite(sketch, "the series of zeta", a=pair[0].argument.at(space.x, one * start), b=order)
        if list(part) != [element] or not powers or list(step := space.step(element)) != [element]:
            continue
        term = math.prod(
            (p**m for p, m in space.moving_factors(part[element]).items() if p.degree(space.x) == 1), start=one
        )
        upper, lower, z = parameters(space, space.next(step[element] * space.next(term) / term, start))
        for a in [*upper]:  # a pair that makes a polynomial factor goes, and one that makes poles keeps the first
            if gaps := [(gap, i) for i, b in enumerate(lower) if (gap := _gap(a, b)) is not None]:
                gap, i = max(gaps)
                if gap >= 0:
                    upper.remove(a)
                    del lower[i]
                elif (a.constant or 0) > 1 and a.constant.q == 1:
                    upper[upper.index(a)], lower[i] = one, one * 2
                else:
                    lower[i] = a + 1
        whole = [b for b in lower if _gap(b, one) is not None]
        if one in lower or (whole and not any(_gap(a, one) is not None for a in upper)):
            lower.remove(min(whole, key=lambda b: b.constant))
        else:
            upper.append(one)
        if len(upper) > len(lower) + 1 or len(lower) > 9:
            continue
        for raised in range(len(lower) + 1):
            rows = upper, [b + raised * (not i) for i, b in enumerate(lower)]
            values = {f"{x}{i + 1}": value for x, row in zip("ab", rows, strict=True) for i, value in enumerate(row)}
            if z != 1 or len(upper) <= len(lower) or any(summations(sketch, *rows, z)):
                yield _cite(sketch, table.definition(len(upper), len(lower)), **values, x=z)


def summations(sketch: Sketch, upper: Sequence[Ratio], lower: Sequence[Ratio], z: Ratio) -> Iterator[Cite]:
    """The facts whose left side is this function."""
    for name, (statement, _) in table.FACTS.items():
        if statement.startswith("hyper"):
            rows = table.fact(name).lhs.operands
            if (len(rows[0]), len(rows[1])) == (len(upper), len(lower)):
                patterns = [*map(as_sympy, (rows[2], *rows[0], *rows[1]))]
                for row in ((z, *a, *b) for a in permutations(upper) for b in permutations(lower)):
                    if (values := _unified(patterns, row)) is not None:
                        yield _cite(sketch, name, **values)


def _unified(patterns: Sequence[Formula], row: Sequence[Ratio]) -> dict[str, Ratio] | None:
    """Each pattern is linear, and brings in at most one new symbol."""
    values: dict[str, Ratio] = {}
    for pattern, value in zip(patterns, row, strict=True):
        terms = {str(symbol): value * 0 + c.p for symbol, c in pattern.as_coefficients_dict().items()}
        terms = {
            name: terms[name] / c.q for name, c in zip(terms, pattern.as_coefficients_dict().values(), strict=True)
        }
        rest = value - sum((c * values.get(name, name == "1") for name, c in terms.items()), value * 0)
        if new := [name for name in terms if name not in values and name != "1"]:
            values[new[0]] = rest / terms[new[0]]
        elif rest:
            return None
    return values


def changes(sketch: Sketch, node: Formula, t: Formula, u: Formula) -> Iterator[Step]:
    """Cuts and changes of variable for an integral, whose variable the sketch knows as t."""
    lower, upper, x = node.lower, node.upper, sketch.symbols.index(t)

    def change(value: Formula, inverse: Formula, ends: dict[Formula, Formula], way: int = 1) -> Substitute:
        images = [ends.get(end, nodes.substitute(inverse, {u: end})) for end in (lower, upper)]
        return Substitute(node, u, value, *images[::way])

    form = sketch.of(nodes.body_at(node, t))
    keys = [sketch.keys[i] for i in sketch.keys if x in sketch.inputs(sketch.generator(i))]
    inner = [r for terms in (form.top, form.bottom) for powers in terms for a, e in powers for r in (a.argument, e)]
    hidden = [sketch.keys[i] for r in inner for i in r.generators & sketch.keys.keys() if sketch.keys[i] in keys]
    rates = [unit.derivative(x) for kind, atom, unit in (k for k in keys if k[0] == "power") if atom.kind == "e"]
    rates += [
        e.derivative(x) for powers in form.bottom for atom, e in powers if atom.kind == "e" and len(form.bottom) > 1
    ]
    if rate := next((r for r in rates if r and x not in r.generators), None):
        size = sketch.spelled(rate * sketch.sign(rate))
        ends = {sympy.oo: _ZERO, MINUS_INFINITY: sympy.oo, _ZERO: _ONE}
        yield change(minus(Over(Call("log", u), size)), Call("exp", minus(times(size, u))), ends, -1)
    elif any(key[0] == "log" for key in hidden):
        if upper == 1:
            yield change(Call("exp", minus(u)), minus(Call("log", u)), {_ZERO: sympy.oo, _ONE: _ZERO}, -1)
        else:
            yield change(Call("exp", u), Call("log", u), {_ZERO: MINUS_INFINITY, _ONE: _ZERO, sympy.oo: sympy.oo})
    elif lower == MINUS_INFINITY or sketch.region.signs(sketch.generator(x)) == {-1}:
        yield (
            Cut(node, _ZERO)
            if upper == sympy.oo
            else change(minus(u), minus(u), {lower: minus(lower), upper: minus(upper)}, -1)
        )
    elif (p := _power(sketch, form, x, keys)) != 1 and sketch.region.signs(sketch.generator(x)) == {1}:
        way = sketch.sign(p)
        ends = {_ONE: _ONE, **dict(zip((_ZERO, sympy.oo), (_ZERO, sympy.oo)[::way], strict=True))}
        yield change(Power(u, sketch.spelled(p**-1)), Power(u, sketch.spelled(p)), ends, way)
    elif upper != sympy.oo:
        if (lower, upper) != (0, 1):
            yield Substitute(node, u, plus(lower, times(nodes.difference(upper, lower), u)), _ZERO, _ONE)
        if any(atom.kind == "e" for powers in form.top for atom, _ in powers):
            yield Cut(node, sympy.oo)
    elif lower != 0:
        yield Substitute(node, u, plus(lower, u), _ZERO, sympy.oo)
    else:
        for p in (r for r in (*inner, *(c.denominator for c in form.top.values())) for r, _ in r.factors()[1]):
            if p.degree(x) == 1 and (gap := p.coefficients(x)[0] / p.leading(x)) and sketch.region.signs(gap) == {1}:
                yield Substitute(node, u, nodes.difference(u, sketch.spelled(gap)), sketch.spelled(gap), sympy.oo)
                yield Substitute(node, u, Over(times(sketch.spelled(gap), u), nodes.difference(_ONE, u)), _ZERO, _ONE)
                return


def _power(sketch: Sketch, form: Form, x: int, keys: Sequence[tuple[object, ...]]) -> Ratio:
    """The p for which the integrand is, but for a power of its variable, a function of the p-th power."""
    t = sketch.generator(x)
    for kind, *arguments in keys:
        if kind == "power" and arguments[0].argument == t:  # type: ignore[attr-defined]
            inverse = any(r.bottom.degrees()[sketch.unknowns[(kind, *arguments)]] for r in form.ratios)
            return sketch.one * arguments[1] * (-1 if inverse else 1)
    polynomials = [c.denominator for c in form.top.values()] + [a.argument for powers in form.top for a, _ in powers]
    gaps = [
        i - min(row) for row in ([i for i, c in enumerate(p.coefficients(x)) if c] for p in polynomials) for i in row
    ]
    for atom, exponent in (pair for powers in form.top for pair in powers):
        if atom.kind == "e":
            gaps += [i - int(exponent.bottom.degrees()[x]) for i, c in enumerate(exponent.coefficients(x)) if c]
    return sketch.one * (math.gcd(*gaps) or 1) * (-1 if gaps and min(gaps) < 0 and max(gaps) <= 0 else 1)

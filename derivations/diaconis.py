"""Diaconis (2022). Bracketed numbers are those of the paper's displays.

A claim between two numbers is an exact computation on one example, which its line of prose describes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product
from math import comb, factorial, prod
from operator import add
from typing import Any

import numpy
import sympy

from finetti import (
    Derivation,
    ExchangeabilityConditions,
    ExchangeableLaw,
    almost_exchangeable,
    connectivity,
    exchange_algorithm,
    exchangeability_conditions,
    in_law,
    loglinear,
    markov_basis,
    partially_exchangeable,
    toric,
)

paper = Derivation("Partial exchangeability for contingency tables", source="P. Diaconis, Mathematics 10 (2022), 442.")

Cells = tuple[tuple[int, ...], ...]
CUBE, SEED = (2, 2, 2), 2022
NO_THREE_WAY = "A*B + A*C + B*C"


def conditions(model: str, levels: Sequence[int] = CUBE) -> ExchangeabilityConditions:
    return exchangeability_conditions(loglinear(model, levels))


def cells(written: str) -> Cells:
    """A sequence such as "11 22", with levels from 1."""
    return tuple(tuple(int(level) - 1 for level in cell) for cell in written.split())


def p(pattern: str, levels: Sequence[int] = CUBE) -> str:
    """A cell's probability, or a margin such as "1*2"."""
    names = map(str, loglinear("1", levels).symbols())
    return f"({' + '.join(name for name in names if fnmatch(name, 'p_' + pattern.replace('*', '?')))})"


def said(relation: Any) -> str:
    """For a line of prose."""
    return re.sub(r"p_(\d+)", r"p(\1)", str(relation)).replace("*", " ")


def member(model: ExchangeabilityConditions, start: int) -> Any:
    """A table of the model, with parameters that count up from `start`."""
    monomials = sympy.Matrix([*model.parametrisation().values()])
    table = monomials.subs({name: start + n for n, name in enumerate(sorted(monomials.free_symbols, key=str))})
    return numpy.array(table / sum(table)).reshape(model.model.levels)


def mixture_in(model: ExchangeabilityConditions) -> ExchangeableLaw:
    return ExchangeableLaw.mixture([("1/3", member(model, 1)), ("2/3", member(model, 2))])


def distance(left: Iterable[Any], right: Iterable[Any]) -> str:
    return " + ".join(f"Abs({x} - {y})" for x, y in zip(left, right, strict=True))


# Section 1: independence in a two-way table

square, wide = conditions("A + B", (2, 2)), conditions("A + B", (2, 3))
paper.claim(
    "An exchangeable sequence of cells is a mixture of independent draws. With the uniform prior on three cells, this "
    "is the probability of the sequence 1, 1, 2, 3.",
    (
        "Integral(Integral(2*p_1^2*p_2*(1 - p_1 - p_2), (p_2, 0, 1 - p_1)), (p_1, 0, 1))",
        ExchangeableLaw.dirichlet([1, 1, 1])(0, 0, 1, 2),
    ),
    label="de-finetti",
    source="Theorem 1",
)
paper.claim(
    "Levels count from 1 below, and a, b and c are a model's parameters. Where rows and columns are independent, the "
    "probability of a sequence depends on its counts only through their margins.",
    square.parametrised(
        "p_11^t_11*p_12^t_12*p_21^t_21*p_22^t_22"
        " = a_1^(t_11 + t_12)*a_2^(t_21 + t_22)*b_1^(t_11 + t_21)*b_2^(t_12 + t_22)"
    ),
    label="margins",
    source="Theorem 2",
)
free = ExchangeableLaw.iid([["a*b", "a*(1 - b)"], ["(1 - a)*b", "(1 - a)*(1 - b)"]], "0 < a < 1; 0 < b < 1")
paper.claim(
    "So two observations may swap their columns: the sequence 11, 22, 12 is as likely as 12, 21, 12.",
    (free(*cells("11 22 12")), free(*cells("12 21 12"))),
    given=free.given,
    label="swap",
    source="(1)",
)
mixed, later = mixture_in(square), cells("12 22")
paper.claim(
    "That survives mixing, and conditioning on later observations. Here two tables are mixed, and 12, 22 come later.",
    "{0}/({2}) = {1}/({2})".format(
        *(f"({mixed(*cells(first), *later)})" for first in ("11 22", "12 21")), mixed(*later)
    ),
    label="swap-given-later",
    source="(2)",
)
paper.claim(
    f"In the limit the frequencies obey {said(square[0].relation())}.", square.claims()[0], label="minor", source="(3)"
)
paper.claim(
    "Conversely, in any table a cell differs from the product of its margins by a sum of such binomials.",
    f"{p('1*', (2, 3))}*{p('*1', (2, 3))} - p_11*{p('**', (2, 3))} = (p_12*p_21 - p_11*p_22) + (p_13*p_21 - p_11*p_23)",
    label="factorises",
    source="proof of Theorem 2, Example 3",
)

# Section 3: fibers and moves

paper.claim(
    "In an exponential family the sum of the statistics is sufficient.",
    "Product(exp(theta*T[a])/Z, (a, 1, n)) = exp(theta*Sum(T[a], (a, 1, n)))/Z^n",
    given=["Z > 0", "n in Naturals"],
    label="sufficient",
    source="(4)",
)
basis, START = markov_basis(wide.model), [[0, 2, 1], [2, 0, 0]]
signs = numpy.reshape(next(iter(basis)), (2, 3))
paper.claim(
    "A move changes no margin, whatever scores u and v the rows and columns have.",
    (" ".join(f"{'+-'[int(f < 0)]} (u_{i + 1} + v_{j + 1})" for (i, j), f in numpy.ndenumerate(signs) if f), 0),
    label="move",
    source="(5)",
)
ROWS, COLUMNS = (3, 2), (2, 2, 1)
draws = ExchangeableLaw.iid(member(wide, 1))
sequences = {
    sequence: draws(*sequence)
    for sequence in product(wide.model.cells, repeat=5)
    if [*map(sorted, zip(*sequence, strict=True))] == [[0, 0, 0, 1, 1], [0, 0, 1, 1, 2]]
}
paper.claim(
    f"Of all sequences of five cells, {len(sequences)} have row sums {ROWS} and column sums {COLUMNS}. Under "
    "independence the least likely of them is as likely as the most.",
    (min(sequences.values()), max(sequences.values())),
    label="uniform-sequences",
    source="after (4)",
)
masses: Counter[Any] = Counter()
for sequence, chance in sequences.items():
    masses[tuple(tuple(sequence.count((i, j)) for j in range(3)) for i in range(2))] += chance
tables = sorted(masses)
paper.claim(
    "The moves lead from one table with those margins to as many as the sequences give.",
    (len(connectivity(basis, START, basis).components[0]), len(tables)),
    label="connected",
    source="(6), Example 1",
)
conditional = [masses[table] / masses.total() for table in tables]
paper.claim(
    "The tables are not equally likely. Given its margins a table is hypergeometric, which is each second term here.",
    (distance(conditional, (Fraction(prod(map(comb, COLUMNS, table[0])), comb(5, 3)) for table in tables)), 0),
    label="conditional-law",
    source="Example 1",
)


def stationary(redraw: bool) -> list[Any]:
    """Of the walk by a random move and sign. One that would go negative is drawn again, or else the walk stays."""
    steps = [sign * numpy.reshape(move, (2, 3)) for move in basis for sign in (1, -1)]
    chain = sympy.zeros(len(tables))
    for place, table in enumerate(tables):
        ends = [tuple(map(tuple, (table + step).tolist())) for step in steps]
        targets = [tables.index(end) if end in tables else place for end in ends if end in tables or not redraw]
        for target in targets:
            chain[target, place] += sympy.Rational(1, len(targets))
    (weights,) = (chain - sympy.eye(len(tables))).nullspace()
    return [*(weights / sum(weights))]


staying, redrawing, uniform = stationary(False), stationary(True), [Fraction(1, len(tables))] * len(tables)
paper.claim(
    "A walk that stays where it is when a move is refused has the uniform stationary law.",
    (distance(staying, uniform), 0),
    label="walk",
    source="after (6)",
)
paper.claim(
    "The text as transcribed draws another move. If that happens within one step, the law is not uniform.",
    (distance(redrawing, uniform), 0),
    label="walk-as-transcribed",
    source="Example 1",
    expected="fails",
)
paper.table(
    "The three laws on that fiber.",
    ["Table", "Given the margins", "Walk that stays", "Walk that draws again"],
    [
        [" / ".join(" ".join(map(str, row)) for row in table), *laws]
        for table, *laws in zip(tables, conditional, staying, redrawing, strict=True)
    ],
    label="fiber",
)
paper.claim(
    "A path of moves between two tables writes their binomial in terms of those of the moves. Here are two steps.",
    "p_11*p_22*p_33 - p_12*p_23*p_31 = p_33*(p_11*p_22 - p_12*p_21) + p_12*(p_21*p_33 - p_23*p_31)",
    label="ideal",
    source="Theorem 4",
)

# Section 4: no three-way interaction

no_three_way = conditions(NO_THREE_WAY)
paper.claim(
    "If each cell is a product of three factors, one for each pair of variables, the odds ratio of the first two "
    "variables is the same at both levels of the third.",
    no_three_way.parametrised("p_111*p_221/(p_121*p_211) = p_112*p_222/(p_122*p_212)"),
    label="odds-ratio",
    source="(7), (8)",
)
paper.claim(
    "Clearing the denominators gives a binomial.",
    no_three_way.parametrised("p_111*p_221*p_122*p_212 = p_112*p_222*p_121*p_211"),
    label="cross-multiplied",
    source="(9)",
)
paper.claim(
    "In the text as transcribed, the second factor on the right has k for k'.",
    no_three_way.parametrised("p_111*p_221*p_122*p_212 = p_112*p_221*p_121*p_211"),
    label="cross-multiplied-as-transcribed",
    source="(9)",
    expected="fails",
)

# Section 5: from moves to conditions

urn, (x, y) = ExchangeableLaw.dirichlet([["alpha"] * 2] * 2, "alpha > 0"), (square[0].left, square[0].right)
paper.claim(
    "The Key Lemma asks that two beginnings x and y be equally likely, whatever follows. The mean square of the "
    "binomial is P(xx) - 2 P(xy) + P(yy), so it is enough that x or y follow. A symmetric Dirichlet prior has "
    "P(x) = P(y) for x = 11, 22 and y = 12, 21, but this mean square is not 0.",
    f"{urn(*x, *x)} - 2*{urn(*x, *y)} + {urn(*y, *y)} = 2*alpha^2*(2*alpha + 1)/rf(4*alpha, 4)",
    given=urn.given,
    label="mean-square",
    source="(10), (11)",
)
paper.claim(
    "For the mixture of two independent tables above it is 0, which proves the condition at every length.",
    f"{mixed(*x, *x)} - 2*({mixed(*x, *y)}) + {mixed(*y, *y)} = 0",
    label="key-lemma",
    source="(10), (11)",
)
line = exchangeability_conditions(toric([[2, 1, 0], [0, 1, 2]]), moves=[(1, -2, 1)])
paper.claim(
    f"A move may have entries beyond 1 and -1. For three cells in geometric progression the condition is {line[0]}.",
    line.claims()[0],
    label="repeated-cell",
    source="Remark 1",
)
paper.table(
    "Independence in a table of two rows and three columns has these conditions and relations.",
    ["Condition", "This product", "equals this"],
    [[str(exchange), exchange.relation().lhs, exchange.relation().rhs] for exchange in wide],
    label="conditions",
)
paper.claim("The model satisfies them. This is the last.", wide.claims()[-1], label="two-way", source="Example 3")

complete, joint, given_third = conditions("A + B + C"), conditions("A + B*C"), conditions("A*C + B*C")
for kind, right, transcribed in [
    ("first", "p_111*p_221 = p_121*p_211", "p_111*p_121 = p_121*p_211"),
    ("second", "p_111*p_222 = p_121*p_212", "p_111*p_222 = p_121*p_122"),
]:
    paper.claim(
        f"Under complete independence, the {kind} kind of move gives {said(right)}.",
        complete.parametrised(right),
        label=f"{kind}-kind",
        source="Example 4",
    )
    paper.claim(
        f"The text as transcribed has {said(transcribed)}.",
        complete.parametrised(transcribed),
        label=f"{kind}-kind-as-transcribed",
        source="Example 4",
        expected="fails",
    )
paper.claim(
    "In any table with total 1, the product of the three margins of a cell is that cell, plus terms that vanish if "
    "the first variable is independent of the pair, and the second of the third. Here r, s and t are the margins, "
    "and q is that of the pair.",
    "r*s*t = p + (r*q - p) + r*(s*t - q)",
    label="three-margins",
    source="Example 4",
)
paper.claim(
    "The first of those terms is a sum of binomials, in each of which two observations swap their first variable.",
    f"{p('1**')}*{p('*11')} - p_111*{p('***')} = "
    + " + ".join(f"(p_1{pair}*p_211 - p_111*p_2{pair})" for pair in ("12", "21", "22")),
    label="one-from-two",
    source="Examples 4 and 5",
)
paper.claim(
    "So is the second, where they swap the second variable.",
    f"{p('*1*')}*{p('**1')} - {p('*11')}*{p('***')} = "
    + " + ".join(f"(p_{i}12*p_{h}21 - p_{i}22*p_{h}11)" for i in "12" for h in "12"),
    label="second-from-third",
    source="Example 4",
)
paper.claim(
    f"One variable independent of the other two is a two-way table in disguise, with {said(joint[2].relation())}.",
    joint.claims()[2],
    label="joint",
    source="Example 5",
)
paper.claim(
    "Given the third variable, the other two are independent in each layer. With 3, 4 and 2 levels a minimal basis "
    "has this many moves.",
    (len(conditions("A*C + B*C", (3, 4, 2))), "2*binomial(3, 2)*binomial(4, 2)"),
    label="conditional-moves",
    source="Example 6",
)
paper.claim(
    f"Each gives a relation such as {said(given_third[0].relation())}.",
    given_third.claims()[0],
    label="conditional-minor",
    source="Example 6",
)
paper.claim(
    "In any table, those binomials make up the gap between the two sides of conditional independence.",
    f"{p('1*1')}*{p('*11')} - {p('**1')}*p_111 = p_121*p_211 - p_111*p_221",
    label="conditional-gap",
    source="Example 6",
)
paper.claim(
    "So in the model the sides agree.",
    given_third.parametrised(f"{p('**1')}*p_111 = {p('1*1')}*{p('*11')}"),
    label="conditional",
    source="Example 6",
)
paper.claim(
    "Both displays of the text as transcribed sum the first factor on the right over the third variable as well.",
    given_third.parametrised(f"{p('**1')}*p_111 = {p('1**')}*{p('*11')}"),
    label="conditional-as-transcribed",
    source="Example 6",
    expected="fails",
)
paper.claim(
    "A cell is then the product of two margins, divided by that of its layer.",
    given_third.parametrised(f"p_111 = {p('1*1')}*{p('*11')}/{p('**1')}"),
    label="given-tail",
    source="after Theorem 7",
)
layered = member(given_third, 1)
paper.claim(
    "The text as transcribed does not divide. Here is a table of the model with total 1.",
    f"{layered[0, 0, 0]} = ({layered[0, :, 0].sum()})*({layered[:, 0, 0].sum()})",
    label="given-tail-as-transcribed",
    source="after Theorem 7",
    expected="fails",
)

# Theorems 5, 6 and 7


def shuffles(sequence: Cells, axes: Sequence[int], within_layers: bool) -> Iterator[Cells]:
    """Each of these variables is permuted across the observations."""
    orders = [
        order
        for order in permutations(range(len(sequence)))
        if not within_layers or all(sequence[a][2] == sequence[b][2] for a, b in enumerate(order))
    ]
    for chosen in product(orders, repeat=len(axes)):
        columns = [*zip(*sequence, strict=True)]
        for axis, order in zip(axes, chosen, strict=True):
            columns[axis] = tuple(columns[axis][a] for a in order)
        yield tuple(sorted(zip(*columns, strict=True)))


def invariant(law: ExchangeableLaw, images: Callable[[Cells], Iterable[Cells]]) -> tuple[int, str]:
    """How many samples of three cells are as likely as all their images, and how many samples there are."""
    chances: dict[Cells, Any] = {
        sample: law(*sample) for sample in combinations_with_replacement(complete.model.cells, 3)
    }
    return sum(all(chances[image] == chances[s] for image in images(s)) for s in chances), "binomial(8 + 2, 3)"


def theorem(source: str, model: str, what: str, axes: Sequence[int], within_layers: bool = False) -> None:
    label, larger = source.split(",")[0].lower().replace(" ", "-"), conditions(model, (3, 3, 3))
    paper.claim(
        f"For the model {model}, permute {what}. Under a mixture of two tables of the model, all samples of three "
        "cells keep their probability.",
        invariant(mixture_in(conditions(model)), lambda sample: shuffles(sample, axes, within_layers)),
        label=f"{label}-necessary",
        source=source,
    )
    paper.claim(
        "Conversely, with three levels each, the moves of the basis that such a permutation makes are all of them, "
        "and the Key Lemma does the rest.",
        (sum(move.right in shuffles(move.left, axes, within_layers) for move in larger), len(larger)),
        label=f"{label}-sufficient",
        source=source,
    )


theorem("Theorem 5", "A + B + C", "each variable across the observations", (0, 1))
theorem("Theorem 6", "A + B*C", "the first variable across the observations", (0,))
theorem("Theorem 7, (12)", "A*C + B*C", "the first variable among observations that share the third", (0,), True)

margins = [(Fraction(1, n), 1 - Fraction(1, n)) for n in (3, 4, 5)]
lopsided = ExchangeableLaw.iid([[[a * b * c for c in margins[2]] for b in margins[1]] for a in margins[0]])
paper.claim(
    "The text as transcribed permutes the labels of the levels instead, in all three theorems. That is not necessary. "
    "Independent variables with first levels of probability 1/3, 1/4 and 1/5 lie in all three models, but 111 is not "
    "as likely as 211.",
    (lopsided(*cells("111")), lopsided(*cells("211"))),
    label="labels-necessary-as-transcribed",
    source="Theorems 5, 6 and 7",
    expected="fails",
)


def relabellings(sample: Cells) -> Iterator[Cells]:
    """Under the transpositions of a cell with the first, which generate every permutation of the cells."""
    first, *others = complete.model.cells
    for other in others:
        yield tuple(sorted({first: other, other: first}.get(cell, cell) for cell in sample))


flat = ExchangeableLaw.dirichlet(numpy.ones(CUBE, int))
paper.claim(
    "Nor is it sufficient. Under the uniform prior, all samples of three keep their probability under any relabelling.",
    invariant(flat, relabellings),
    label="labels",
    source="Theorems 5, 6 and 7",
)
paper.claim(
    "Yet it tells 111, 111, 221 from 111, 121, 211, which no mixture in any of the three models does.",
    (flat(*cells("111 111 221")), flat(*cells("111 121 211"))),
    label="labels-sufficient-as-transcribed",
    source="Theorems 5, 6 and 7",
    expected="fails",
)


def spread_over(chosen: Iterable[Sequence[int]], levels: Sequence[int] = CUBE) -> Any:
    """The table that is uniform on these cells."""
    table = numpy.zeros(levels, int)
    table[tuple(zip(*chosen, strict=True))] = 1
    return table * Fraction(1, int(table.sum()))


corners = [spread_over([(*one, 0), (*other, 1)]) for one, other in product(square.model.cells, repeat=2)]
coin = ExchangeableLaw.mixture([("1/2", spread_over(complete.model.cells)), *(("1/32", table) for table in corners)])
paper.claim(
    "The mixing measure may tie the layers together. Let each layer have mass 1/2. By one fair coin both are uniform, "
    "or each sits on one cell, chosen uniformly. This is the probability of 111, 111, 112, 112.",
    (coin(*cells("111 111 112 112")), "(1/2)^4*((1/4)^4 + (1/4)^2)/2"),
    label="layers",
    source="(13)",
)
paper.claim(
    "In the text as transcribed the layers are independent given their masses, so that would be a product.",
    f"{coin(*cells('111 111 112 112'))} = ({coin(*cells('111 111'))})*({coin(*cells('112 112'))})",
    label="layers-as-transcribed",
    source="(13)",
    expected="fails",
)

# Example 7 and Theorem 8

interacting, (x, y) = mixture_in(no_three_way), (no_three_way[0].left, no_three_way[0].right)
paper.claim(
    f"Without three-way interaction the basic move gives {no_three_way[0]}. Here two tables are mixed, and 111 "
    "follows.",
    (interacting(*x, (0, 0, 0)), interacting(*y, (0, 0, 0))),
    label="basic-condition",
    source="(14), Theorem 8",
)
paper.claim(
    f"Its relation is {said(no_three_way[0].relation())}.",
    no_three_way.claims()[0],
    label="basic-relation",
    source="(15)",
)
paper.claim(
    "It equates the odds ratios of any two variables across the third. Here they are those of the last two.",
    no_three_way.parametrised("p_111*p_122/(p_112*p_121) = p_211*p_222/(p_212*p_221)"),
    label="any-pair",
    source="after (15), Remark 3",
)
paper.claim(
    "Conversely, a positive table with that relation is a product of functions of two variables each. With 1 as the "
    "level of reference this is plain in seven cells, and here is the eighth.",
    "p_222 = (p_221/p_211)*(p_212/p_112)*(p_122*p_111/p_121)",
    given=[no_three_way[0].relation().statement, *(f"{cell} > 0" for cell in no_three_way.model.symbols())],
    label="product-form",
    source="(16)",
)
paper.claim(
    "The normalised factors have as many free entries as the model has dimensions, here with 3, 4 and 5 levels.",
    ("4*(5 - 1) + 5*(3 - 1) + 3*(4 - 1)", loglinear(NO_THREE_WAY, (3, 4, 5)).rank - 1),
    label="dimension",
    source="(16)",
)
points = [spread_over([cell]) for cell in complete.model.cells]
constant = ExchangeableLaw.mixture([("1/8", table) for table in points])
paper.claim(
    "The probability of a cell is the mean of its frequency. Let one uniform cell be repeated for ever.",
    (constant(*cells("111")), f"({' + '.join(str(table[0, 0, 0]) for table in points)})/8"),
    label="positive",
    source="Remark 1 after Theorem 8",
)
paper.claim(
    "In the text as transcribed, a cell of positive probability has a positive frequency. The chance of that is not 1.",
    (Fraction(sum(table[0, 0, 0] > 0 for table in points), len(points)), 1),
    label="positive-as-transcribed",
    source="Remark 1 after Theorem 8",
    expected="fails",
)
laws = {"Lopsided": lopsided, "Uniform prior": flat, "One coin": coin, "No interaction": interacting}
models = {"A + B + C": complete, "A + B*C": joint, "A*C + B*C": given_third, "No three-way": no_three_way}
paper.table(
    "Whether the laws above meet each model's conditions, at every length.",
    ["Law", *models],
    [
        [name, *(str(partially_exchangeable(law, model).verdict) for model in models.values())]
        for name, law in {**laws, "One cell": constant}.items()
    ],
    label="laws",
)

full = markov_basis(loglinear(NO_THREE_WAY, (3, 3, 3)))
basic = [move for move in full if sum(map(abs, move)) == 8]
latin = [[[int((i + j) % 3 == k) for k in range(3)] for j in range(3)] for i in range(3)]
paper.claim(
    f"The tables with three levels each and all line sums 1 are the Latin squares. The {len(full)} moves of the basis "
    "lead from one to all of them.",
    (len(connectivity(full, latin, full).components[0]), "factorial(3)*factorial(2)"),
    label="latin-squares",
    source="Example 7",
)
paper.claim(
    f"The {len(basic)} basic moves leave that fiber in this many pieces.",
    f"{len(connectivity(full, latin, basic).components)} > 1",
    label="disconnected",
    source="Example 7",
)
longest = exchangeability_conditions(full)[-1]
edge = ExchangeableLaw.iid(spread_over(longest.left, (3, 3, 3)))
paper.claim(
    f"Tables with empty cells need the longer moves too. One of them asks that {longest}. The table that is uniform "
    "on the first six cells meets all the basic conditions.",
    (sum(edge(*move.left) == edge(*move.right) for move in exchangeability_conditions(full, basic)), len(basic)),
    label="basic-hold",
    source="Theorem 8",
)
paper.claim(
    "It does not meet that one. So it lies on the variety of (15), but is no limit of tables of the form (16).",
    f"{edge(*longest.left)} > {edge(*longest.right)}",
    label="longer-fails",
    source="Theorem 8",
)

# Section 6: almost exchangeability, and the exchange algorithm

paper.claim(
    "De Finetti's prior for two almost exchangeable groups has this normalising constant.",
    "Integral(Integral(exp(-A*(p - theta)^2), (p, 0, 1)), (theta, 0, 1)) = sqrt(pi/A)*erf(sqrt(A)) - (1 - exp(-A))/A",
    given="A > 0",
    label="two-groups",
    source="Section 6",
)
paper.claim(
    "With the groups as rows of masses r and 1 - r, its difference is the binomial of independence, up to a factor. "
    "So for any model, take a Dirichlet density times exp(-A times the sum of the squared binomials).",
    "(r*p)*((1 - r)*(1 - theta)) - (r*(1 - p))*((1 - r)*theta) = r*(1 - r)*(p - theta)",
    label="difference",
    source="Section 6",
)


def tested(prose: str, label: str, left: str, values: Sequence[Any], laws: dict[str, Any], wrong: str) -> None:
    """The values have the first of the two laws. The second is a control, which the same test must reject."""
    true, false = (in_law(left, right, lambda _: values, law, seed=SEED) for right, law in laws.items())
    paper.measured(prose, true, label=label, source="Section 6")
    control = f"A control, not in the paper: the same draws reject {wrong}."
    paper.measured(control, false, label=f"{label}-control", source="Section 6", expected="fails")


def mass(counts: Sequence[int], strength: int) -> Fraction:
    """The integral of the likelihood against the prior, by the exponential series and Dirichlet's integral.

    The binomial is at most 1/4, so for a strength up to 400 the terms left out are below 1e-18 of the integral at 0.
    """
    total, factorials = Fraction(0), [factorial(n) for n in range(sum(counts) + 400)]
    for k in range(100):
        moment = 0
        for j in range(2 * k + 1):
            powers = map(add, counts, (j, 2 * k - j, 2 * k - j, j))
            moment += (-1) ** j * comb(2 * k, j) * prod(factorials[n] for n in powers)
        total += Fraction((-strength) ** k * moment, factorials[k] * factorials[sum(counts) + 4 * k + 3])
    return total


def predictive(counts: Sequence[int], strength: int) -> dict[int, float]:
    further = [mass([n + (place == cell) for place, n in enumerate(counts)], strength) for cell in range(4)]
    return {cell + 1: float(part / sum(further)) for cell, part in enumerate(further)}


DIAGONAL, ONE_CELL, CHAINS = (6, 0, 0, 4), (3, 0, 0, 0), 1000
random = numpy.random.default_rng(SEED)
near = almost_exchangeable(square, 400).posterior(DIAGONAL, seed=random, chains=CHAINS, steps=300)
tested(
    "Take independence in a square table, the uniform density, A = 400, and the counts 6, 0 / 0, 4. Each of the "
    "sampler's chains gives one table, and that one more cell. Its law is known exactly, from a series in A.",
    "almost",
    "X",
    random.multinomial(1, near.independent).argmax(1) + 1,
    {"X_400": predictive(DIAGONAL, 400), "X_0": predictive(DIAGONAL, 0)},
    "the law for A = 0",
)
first_row = {"B_41": lambda r: r**4, "B_52": lambda r: 6 * r**5 - 5 * r**6}
nearer = almost_exchangeable(square, 10**12).posterior(ONE_CELL, seed=random, chains=CHAINS, steps=300)
tested(
    "As A grows, the masses of the first row and column become independent and uniform. So for A = 1e12, after three "
    "observations in the first cell, the mass of the first row is all but Beta(4, 1).",
    "almost-limit",
    "R",
    nearer.independent[:, :2].sum(1),
    first_row,
    "Beta(5, 2), which is the law for A = 0",
)
paper.claim(
    "The exchange algorithm draws data with the statistic G at a proposed η, and offers to swap η with θ, whose data "
    "have the statistic F. The normalising constants cancel from the ratio of the likelihoods after and before.",
    "(exp(eta*F)/Z_eta^n)*(exp(theta*G)/Z_theta^n)"
    " = exp((eta - theta)*(F - G))*(exp(theta*F)/Z_theta^n)*(exp(eta*G)/Z_eta^n)",
    given=["Z_eta > 0", "Z_theta > 0", "n in Naturals"],
    label="exchange-ratio",
    source="Section 6",
)
natural = exchange_algorithm(
    square.model,
    ONE_CELL,
    lambda theta: (theta - numpy.exp(theta)).sum(1),
    vectorized=True,
    seed=random,
    chains=CHAINS,
    steps=300,
).independent
tested(
    "Under independence, let each natural parameter be the logarithm of a standard exponential variable. That prior "
    "is conjugate, and after the same three observations the mass of the first row is exactly Beta(4, 1).",
    "exchange",
    "R",
    1 / (1 + numpy.exp(natural[:, 1] - natural[:, 0])),
    first_row,
    "Beta(5, 2)",
)

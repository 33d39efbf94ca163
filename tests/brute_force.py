"""Laws on set partitions, from the stories that define them. A partition is its labels in order of appearance."""

from collections import Counter
from fractions import Fraction as F
from functools import cache
from itertools import product
from math import factorial, prod

import finetti


def canonical(values):
    seen = {}
    return tuple(seen.setdefault(value, len(seen)) for value in values)


def sizes_of(labels):
    return tuple(Counter(labels).values())


def seating(old, new):
    """`old(size, n, k)` and `new(n, k)` are the chances of the next observation."""

    @cache
    def law(n):
        if n == 1:
            return {(0,): F(1)}
        grown = {}
        for labels, chance in law(n - 1).items():
            sizes = sizes_of(labels)
            steps = [*(old(size, n - 1, len(sizes)) for size in sizes), new(n - 1, len(sizes))]
            grown |= {(*labels, block): chance * step for block, step in enumerate(steps) if step}
        return grown

    return law


def restaurant(alpha, theta):
    return seating(lambda size, n, k: F(size - alpha) / (n + theta), lambda n, k: F(theta + k * alpha) / (n + theta))


def gnedin(g):
    return seating(
        lambda size, n, k: (size + 1) * (n - k + g) / (n * (n + g)), lambda n, k: k * (k - g) / (n * (n + g))
    )


def mixed(*parts):
    return cache(lambda n: pushed((labels, w * p) for w, law in parts for labels, p in law(n).items()))


def pushed(pairs):
    law = Counter()
    for outcome, chance in pairs:
        law[outcome] += chance
    return law


def valued(masses, n):
    """Independent draws: the number of an atom, or a negative number that never repeats."""
    for picks in product(range(len(masses) + 1), repeat=n):
        if chance := prod(masses[pick - 1] if pick else 1 - sum(masses) for pick in picks):
            yield tuple(pick or -1 - place for place, pick in enumerate(picks)), chance


def painted(*masses):
    return cache(lambda n: pushed((canonical(values), chance) for values, chance in valued(masses, n)))


def merged(latent, base):
    return cache(
        lambda n: pushed(
            (canonical(values[block] for block in labels), p * q)
            for labels, p in latent(n).items()
            for values, q in base(max(labels) + 1).items()
        )
    )


def population(alpha, z):
    """A Poisson number of species whose counts have the generating function 1 - (1 - t)^alpha, given their total."""

    def law(n):
        def weight(size):
            return -z * prod(F(i - alpha, i + 1) for i in range(size)) * factorial(size)

        weights = {labels: prod(map(weight, sizes_of(labels))) for labels in restaurant(0, 1)(n)}
        return {labels: w / sum(weights.values()) for labels, w in weights.items()}

    return cache(law)


def cases():
    """Pairs of one of finetti's models and its story."""
    py, story = finetti.pitman_yor("1/3", 2), restaurant(F(1, 3), 2)
    other, other_story = finetti.pitman_yor("1/2", "-1/4"), restaurant(F(1, 2), F(-1, 4))
    halves = finetti.EPPF(
        "(Product(factorial(n[i] - 1), (i, 1, k))/factorial(N)"
        " + Product(factorial(n[i]), (i, 1, k))*ff(2, k)/rf(2, N))/2"
    )
    halves_story = mixed((F(1, 2), restaurant(0, 1)), (F(1, 2), restaurant(-1, 2)))
    return {
        "pitman-yor": (py, story),
        "negative theta": (other, other_story),
        "stable": (finetti.pitman_yor("1/4", 0), restaurant(F(1, 4), 0)),
        "negative discount": (finetti.pitman_yor("-1/2", "3/2"), restaurant(F(-1, 2), F(3, 2))),
        "fisher": (finetti.fisher(3, "5/2"), restaurant(F(-5, 2), F(15, 2))),
        "ewens": (finetti.ewens("3/2"), restaurant(0, F(3, 2))),
        "log-series": (finetti.log_series_compound(2), restaurant(0, 2)),
        "gnedin": (finetti.gnedin("1/3"), gnedin(F(1, 3))),
        "own weights": (finetti.gibbs("factorial(k - 1)/(2^(k - 1)*factorial(n - 1))", "1/2"), restaurant(F(1, 2), 0)),
        "own product": (
            finetti.EPPF("ff(3, k)/(2^N*rf(3/2, N))*Product(2^n[i]*rf(1/2, n[i]), (i, 1, k))"),
            restaurant(F(-1, 2), F(3, 2)),
        ),
        "own sum": (halves, halves_story),
        "own function": (finetti.EPPF(lambda sizes: py(*sizes)), story),
        "dirichlet mixture": (
            finetti.dirichlet_mixture({1: "1/4", 5: "3/4"}),
            mixed((F(1, 4), restaurant(0, 1)), (F(3, 4), restaurant(0, 5))),
        ),
        "negative binomial": (finetti.negative_binomial_compound("1/2", "3/2"), population(F(1, 2), F(3, 2))),
        "negative binomial below 0": (finetti.negative_binomial_compound(-2, "-1/2"), population(-2, F(-1, 2))),
        "hierarchical": (finetti.hierarchical(py, other), merged(story, other_story)),
        "finite over gnedin": (
            finetti.hierarchical(finetti.fisher(3, 1), finetti.gnedin("1/2")),
            merged(restaurant(-1, 3), gnedin(F(1, 2))),
        ),
        "three layers": (
            finetti.hierarchical(finetti.hierarchical(py, other), finetti.ewens(3)),
            merged(merged(story, other_story), restaurant(0, 3)),
        ),
        "own over gibbs": (finetti.hierarchical(halves, py), merged(halves_story, story)),
        "gibbs over own": (finetti.hierarchical(py, halves), merged(story, halves_story)),
        "paintbox": (finetti.paintbox(["1/2", "1/5"]), painted(F(1, 2), F(1, 5))),
        "paintbox over gibbs": (finetti.hierarchical(finetti.paintbox(["1/2"]), py), merged(painted(F(1, 2)), story)),
        "spike and slab": (finetti.spike_and_slab(py, "1/4"), merged(story, painted(F(1, 4)))),
        "two atoms": (finetti.with_atoms(py, ["1/4", "1/6"]), merged(story, painted(F(1, 4), F(1, 6)))),
        "only atoms": (finetti.with_atoms(other, ["1/3", "2/3"]), merged(other_story, painted(F(1, 3), F(2, 3)))),
    }


CASES = cases()


def new_after(story, sizes, further):
    seen = tuple(block for block, size in enumerate(sizes) for _ in range(size))
    n = len(seen)
    pairs = story(n + further).items()
    return pushed((max(x) + 1 - len(sizes), p / story(n)[seen]) for x, p in pairs if x[:n] == seen)

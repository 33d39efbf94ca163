"""The values and claims of tests/data under default settings, beside plain `lambdify` into mpmath."""

import json
import statistics
import time
from collections import Counter
from pathlib import Path

import mpmath
import sympy

import finetti
from finetti.numeric.isolation import last_within

DATA = Path(__file__).parent.parent / "tests" / "data"


def ours(backend):
    return lambda row: finetti.evaluate(row["expr"], row["at"], 40, backend=backend).value


def plain(row):
    symbols = {name: sympy.Symbol(name) for name in row["at"]}
    values = [sympy.sympify(value) for value in row["at"].values()]
    function = sympy.lambdify(list(symbols.values()), sympy.sympify(row["expr"], symbols, rational=True), "mpmath")
    return mpmath.mpmathify(function(*(int(x) if x.is_Integer else mpmath.mpf(x.p) / x.q for x in values)))


def outcome(method, row):
    try:
        value = last_within(20, lambda: [method(row)])
    except finetti.FinettiError:
        return "no answer"
    expected = mpmath.mpf(row["value"])
    return "right" if abs(value - expected) <= abs(expected) * 1e-40 else "wrong"


mpmath.mp.dps = 50
rows = json.loads((DATA / "values.json").read_text())
for name, method in {"finetti": ours("auto"), "finetti on mpmath": ours("mpmath"), "plain lambdify": plain}.items():
    start = time.perf_counter()
    print(f"{name:18}", dict(Counter(outcome(method, row) for row in rows)), f"{time.perf_counter() - start:.1f} s")

verdicts, times = Counter(), []
for row in json.loads((DATA / "claims.json").read_text()):
    start = time.perf_counter()
    result = finetti.check(row["claim"], row["given"])
    times.append(time.perf_counter() - start)
    verdicts[f"{'true' if row['true'] else 'false'} and {result.verdict}"] += 1
    verdicts["with a hint"] += result.hint is not None
print("claims", dict(verdicts), f"median {statistics.median(times):.2f} s, longest {max(times):.1f} s")

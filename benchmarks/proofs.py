"""The share of true claims that is proved, and the time, beside SymPy's `simplify` on the difference of the sides."""

import json
import statistics
import time
from pathlib import Path

import sympy

import finetti
from finetti.numeric.isolation import last_within

DATA = Path(__file__).parent.parent / "tests" / "data"
SECONDS = 20


def ours(claim):
    return finetti.check(claim, timeout=SECONDS).verdict == "proved"


def assumptions(symbol, domain):
    """As much of the domain as a SymPy symbol can carry."""

    def follows(relation):
        return finetti.check(f"{symbol} {relation} 0", domain.conditions).verdict == "proved"

    sign = "positive" if follows(">") else "nonnegative" if follows(">=") else "negative" if follows("<") else "real"
    return {sign: True, "integer" if symbol in domain.integers() else "real": True}


def for_sympy(claim):
    families = {entry.base.label for entry in claim.statement.doit().atoms(sympy.Indexed)}
    free = claim.statement.free_symbols - families
    symbols = {symbol: sympy.Symbol(symbol.name, **assumptions(symbol, claim.domain)) for symbol in free}
    return str(claim.relation), claim.lhs.doit().subs(symbols), claim.rhs.doit().subs(symbols)


def peer(relation, left, right):
    def work():
        difference = sympy.simplify(left - right)
        return [
            difference == 0 if relation == "=" else sympy.simplify(sympy.Rel(difference, 0, relation)) is sympy.true
        ]

    try:
        return last_within(SECONDS, work)
    except finetti.FinettiError:
        return False


def timed(method, *arguments):
    start = time.perf_counter()
    return method(*arguments), time.perf_counter() - start


for name in ("claims", "identities"):
    rows = [row for row in json.loads((DATA / f"{name}.json").read_text()) if row.get("true", True)]
    claims = [finetti.claim(row["claim"], row["given"]) for row in rows]
    runs = [(timed(ours, claim), timed(peer, *for_sympy(claim))) for claim in claims]
    medians = []
    for method, outcomes in zip(("finetti", "simplify"), zip(*runs, strict=True), strict=True):
        done, times = [seconds for settled, seconds in outcomes if settled], [seconds for _, seconds in outcomes]
        medians.append(statistics.median(times))
        print(
            f"{name:10} {method:8} {len(done)} of {len(rows)} ({len(done) / len(rows):.0%}), median of those "
            f"{statistics.median(done):.2f} s, longest {max(done):.1f} s, {sum(times):.0f} s for all"
        )
    print(f"{name:10} the median claim takes {medians[0] / medians[1]:.1f} times as long as with simplify")

"""`finetti check` on one-line claims, whole process, beside `python -c "import sympy"`."""

import statistics
import subprocess
import sys
import time

CLAIMS = {
    "proved: a product": ["rf(2*a, 2*n) = 4**n*rf(a, n)*rf(a + 1/2, n)", "--given", "n in Naturals0"],
    "refuted, with a hint": ["Sum(j, (j, 1, n)) = n*(n - 1)/2"],
    "proved: a finite sum": ["Sum(binomial(n, j)*rf(a, j)*rf(b, n - j), (j, 0, n)) = rf(a + b, n)"],
    "proved: 2F1": ["hyper([1, 1], [2], x) = -log(1 - x)/x", "--given", "0 < x < 1"],
    "proved: an integral": ["Integral(s**(a - 1)*exp(-s), (s, 0, oo)) = gamma(a)", "--given", "a > 0"],
    "verified": ["exp(x) >= 1 + x"],
    "proved: a series": ["Sum(x**j/factorial(j), (j, 0, oo)) = exp(x)"],
}


def seconds(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return time.perf_counter() - start


print("The target is twice the peer's time plus half a second. Medians of 9 runs, taking turns with the peer.")
for name, arguments in CLAIMS.items():
    runs = [(seconds("-c", "import sympy"), seconds("-m", "finetti", "check", *arguments)) for _ in range(9)]
    peer, taken = map(statistics.median, zip(*runs, strict=True))
    print(f"{name:24} {taken:5.2f} s, peer {peer:4.2f} s: {taken / (2 * peer + 0.5):4.2f} of the target")
